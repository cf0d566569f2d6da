#pragma once

#include <array>

#include "cem/model.hpp"

namespace test {

/// A point on a line that takes one of three strides, in a wind that differs between episodes. Its
/// choices are neither in order nor their own indices.
struct Shuttle {
  float stride = 0.5F, most_wind = 0.05F, goal = 0, wall = 1e9F;
  int steps = 12;
  CEM_FIELDS(stride, most_wind, goal, wall, steps)

  template <class T>
  struct State {
    T x;
    CEM_FIELDS(x)
  };
  template <class T>
  struct Control {
    T move;
    CEM_FIELDS(move)
  };

  std::array<float, 3> choices() const { return {stride, -stride, 0}; }

  template <class T>
  State<T> start(cem::Random<T>& random) const {
    return {random.uniform(-2, 2)};
  }

  template <class T>
  T randomize(cem::Random<T>& random) const {
    return random.uniform(-most_wind, most_wind);
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u, const auto& context) const {
    return {s.x + u.move + context.parameters};
  }

  template <class T>
  T cost(State<T> s, Control<T> /*u*/) const {
    return cem::square(s.x - goal);
  }

  template <class T>
  T violation(State<T> s, Control<T> /*u*/) const {
    return s.x - wall;
  }
};

}  // namespace test
