#pragma once

#include <cem/model.hpp>

/// Brings a rocket to a hover at a chosen height.
struct Rocket {
  float gravity = 9.8F, max_thrust = 20, target = 10, dt = 0.05F;
  int steps = 100;
  CEM_FIELDS(gravity, max_thrust, target, dt, steps)

  template <class T>
  struct State {
    T height, speed;
    CEM_FIELDS(height, speed)
  };
  template <class T>
  struct Control {
    T thrust;
    CEM_FIELDS(thrust)
  };

  Control<cem::Range> bounds() const { return {{0, max_thrust}}; }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    return {s.height + s.speed * dt, s.speed + (u.thrust - gravity) * dt};
  }

  template <class T>
  T cost(State<T> s, Control<T> u) const {
    return cem::square(s.height - target) + 0.1 * cem::square(s.speed) +
           0.01 * cem::square(u.thrust - gravity);
  }

  void draw(State<float> s, cem::Canvas& canvas) const {
    canvas.view({-12, 12}, {-2, 22});
    canvas.line(-4, target, 4, target, cem::Tone::goal);
    canvas.box(0, s.height, 1, 2, 0, cem::Tone::body);
    canvas.marker(0, s.height);
    canvas.goal(0, target);
  }

  // Only training needs this, and `steps`.
  template <class T>
  State<T> start(cem::Random<T>& random) const {
    return {random.uniform(0, 20), 0};
  }
};
