#pragma once

#include <array>

#include "cem/model.hpp"

namespace cem::tasks {

/// Swing the tip of two hanging links above a line, with a torque of -1, 0 or 1 (actions 0 to 2) at
/// the joint between them, as in Gymnasium's Acrobot-v1.
struct Acrobot {
  float mass = 1, length = 1, centre = 0.5F, inertia = 1, gravity = 9.8F, torque = 1;
  float max_rate1 = 4 * pi, max_rate2 = 9 * pi, goal_height = 1, start_spread = 0.1F, dt = 0.2F;
  int steps = 500;
  CEM_FIELDS(mass, length, centre, inertia, gravity, torque, max_rate1, max_rate2, goal_height,
             start_spread, dt, steps)

  /// The first angle is 0 when hanging, and the second is relative to the first.
  template <class T>
  struct State {
    T angle1, angle2, rate1, rate2;
    CEM_FIELDS(angle1, angle2, rate1, rate2)
  };
  template <class T>
  struct Control {
    T action;
    CEM_FIELDS(action)
  };
  template <class T>
  struct Observation {
    T cos1, sin1, cos2, sin2, rate1, rate2;
    CEM_FIELDS(cos1, sin1, cos2, sin2, rate1, rate2)
  };

  std::array<float, 3> choices() const { return {0, 1, 2}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    const Range near{-start_spread, start_spread};
    return {random.uniform(near), random.uniform(near), random.uniform(near), random.uniform(near)};
  }

  template <class T>
  Observation<T> observe(State<T> s) const {
    return {cos(s.angle1), sin(s.angle1), cos(s.angle2), sin(s.angle2), s.rate1, s.rate2};
  }

  /// One Runge-Kutta step.
  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const auto moved = [](State<T> from, State<T> by, float time) -> State<T> {
      return {from.angle1 + time * by.angle1, from.angle2 + time * by.angle2,
              from.rate1 + time * by.rate1, from.rate2 + time * by.rate2};
    };
    State<T> next = s, probe = s;
    for (int stage = 0; stage < 4; ++stage) {
      const State<T> change = slope(probe, torque * (u.action - 1));
      next = moved(next, change, stage % 3 == 0 ? dt / 6 : dt / 3);
      probe = moved(s, change, stage < 2 ? dt / 2 : dt);
    }
    return {wrap_angle(next.angle1), wrap_angle(next.angle2),
            clamp(next.rate1, -max_rate1, max_rate1), clamp(next.rate2, -max_rate2, max_rate2)};
  }

  template <class T>
  T cost(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    return where(done(context.next), 0, 1);
  }

  template <class T>
  auto done(State<T> s) const {
    return -length * (cos(s.angle1) + cos(s.angle1 + s.angle2)) > goal_height;
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return done(s);
  }

  void draw(State<float> s, Canvas& canvas) const {
    canvas.view({-2.2F * length, 2.2F * length}, {-2.2F * length, 2.2F * length});
    canvas.line(-2 * length, goal_height, 2 * length, goal_height, Tone::goal);
    float x = 0, y = 0;
    const auto link = [&](float angle, Tone tone) {
      const float dx = length * sin(angle), dy = -length * cos(angle);
      canvas.box(x + dx / 2, y + dy / 2, length, 0.1F * length, angle - pi / 2, tone);
      x += dx;
      y += dy;
    };
    link(s.angle1, Tone::body);
    link(s.angle1 + s.angle2, Tone::accent);
    canvas.marker(x, y);
  }

  /// All plans that miss the line cost the same, so some must swing long and hard enough to reach
  /// it.
  static void plan_defaults(auto& options) {
    options.horizon = 120;
    options.knots = 30;
    options.spread = 2;
  }

  /// Solves M q'' = f for the two links.
  template <class T>
  State<T> slope(State<T> s, T joint_torque) const {
    const float own = mass * square(centre) + inertia, coupling = mass * length * centre;
    const T shared = own + coupling * cos(s.angle2), whole = 2 * shared + mass * square(length);
    const T swing = coupling * sin(s.angle2);
    const T outer_weight = mass * gravity * centre * sin(s.angle1 + s.angle2);
    const T first = swing * s.rate2 * (s.rate2 + 2 * s.rate1) -
                    mass * gravity * (centre + length) * sin(s.angle1) - outer_weight;
    const T second = joint_torque - swing * square(s.rate1) - outer_weight;
    const T per_determinant = 1 / (whole * own - square(shared));
    return {s.rate1, s.rate2, (own * first - shared * second) * per_determinant,
            (whole * second - shared * first) * per_determinant};
  }
};

}  // namespace cem::tasks
