#pragma once

#include <cem/model.hpp>

/// Carries a hanging load to x = 0 and stills it. The cable's length and the load's drag differ
/// from one episode to the next, and the controller is told neither.
struct Crane {
  float gravity = 9.8F, max_acceleration = 2, dt = 0.1F;
  cem::Range cable{2, 6}, drag{0, 0.1F};
  int steps = 120;
  CEM_FIELDS(gravity, max_acceleration, dt, cable, drag, steps)

  template <class T>
  struct State {
    T x, speed, sway, sway_rate;
    CEM_FIELDS(x, speed, sway, sway_rate)
  };
  template <class T>
  struct Control {
    T acceleration;
    CEM_FIELDS(acceleration)
  };
  template <class T>
  struct Load {
    T cable, drag;
  };

  Control<cem::Range> bounds() const { return {{-max_acceleration, max_acceleration}}; }

  template <class T>
  State<T> start(cem::Random<T>& random) const {
    return {random.uniform(-10, 10), 0, random.uniform(-0.2, 0.2), 0};
  }

  template <class T>
  Load<T> randomize(cem::Random<T>& random) const {
    return {random.uniform(cable), random.uniform(drag)};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u, const auto& context) const {
    const Load<T> load = context.parameters;
    const T pull = gravity * cem::sin(s.sway) + u.acceleration * cem::cos(s.sway);
    const T sway_rate = s.sway_rate - (pull / load.cable + load.drag * s.sway_rate) * dt;
    const T speed = s.speed + u.acceleration * dt;
    return {s.x + speed * dt, speed, s.sway + sway_rate * dt, sway_rate};
  }

  template <class T>
  T cost(State<T> s, Control<T> u) const {
    return cem::abs(s.x) + 50 * cem::square(s.sway) + 0.1 * cem::square(u.acceleration);
  }

  // A plan must see the load arrive.
  static void plan_defaults(auto& options) {
    options.horizon = 50;
    options.knots = 12;
    options.spread = 0.2;
  }
};
