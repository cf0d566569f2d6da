#pragma once

#include <cem/model.hpp>

/// Pushes a cart to a goal, and stops it there.
struct Cart {
  float goal = 1, dt = 0.05F;
  CEM_FIELDS(goal, dt)

  template <class T>
  struct State {
    T x, speed;
    CEM_FIELDS(x, speed)
  };
  template <class T>
  struct Control {
    T push;
    CEM_FIELDS(push)
  };

  Control<cem::Range> bounds() const { return {{-2, 2}}; }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    return {s.x + s.speed * dt, s.speed + u.push * dt};
  }

  template <class T>
  T cost(State<T> s, Control<T> u) const {
    return cem::square(s.x - goal) + 0.1 * cem::square(s.speed) + 0.01 * cem::square(u.push);
  }
};
