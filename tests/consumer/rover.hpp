#pragma once

#include <array>

#include "parts/geometry.hpp"

#ifndef TARGET
#define TARGET 0
#endif

/// Written as users write: doubles, whole numbers, std::array, a nested header and a macro.
struct Rover {
  double dt = 0.5;
  std::array<float, 2> offset{0, 1};
  CEM_FIELDS(dt, offset)

  template <class T>
  struct State {
    Vector<T> at;
    CEM_FIELDS(at)
  };
  template <class T>
  struct Control {
    T speed, heading;
    CEM_FIELDS(speed, heading)
  };

  Control<cem::Range> bounds() const { return {{0, 1}, {-M_PI, M_PI}}; }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    return {{s.at.x + dt * u.speed * cos(u.heading), s.at.y + dt * u.speed * sin(u.heading)}};
  }

  template <class T>
  T cost(State<T> s, Control<T> /*u*/) const {
    const auto [x, y] = offset;
    const std::array miss{s.at.x - TARGET - x, s.at.y - y};
    return cem::sqrt(2) * cem::pow(2, 1) * norm(Vector<T>{miss.at(0), miss.back()});
  }

  static void plan_defaults(auto& options) {
    options.horizon = 4;
    options.covariance = cem::Covariance::full;
  }
};
