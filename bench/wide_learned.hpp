#pragma once

#include <array>

#include "cem/tasks/learned.hpp"

/// The `learned` task, with room for layers of 512 units.
struct WideLearned {
  float dt = 0.02F;
  cem::Mlp<6, 4, 512> network;
  CEM_FIELDS(dt, network)

  template <class T>
  using State = cem::tasks::Learned::State<T>;
  template <class T>
  using Control = cem::tasks::Learned::Control<T>;

  Control<cem::Range> bounds() const { return {{{-1, 1}, {-1, 1}}}; }

  template <class T>
  State<T> step(State<T> now, Control<T> control, const auto& context) const {
    const auto& [s] = now;
    const auto change =
        network(std::array{s[0], s[1], s[2], s[3], control.u[0], control.u[1]}, context);
    for (int i = 0; i < 4; ++i) now.s[i] += dt * change[i];
    return now;
  }

  template <class T>
  T cost(State<T> now, Control<T> /*control*/) const {
    T total = 0;
    for (const T& number : now.s) total += cem::square(number - 1);
    return total;
  }
};
