#pragma once

#include "cem/model.hpp"

namespace cem::tasks {

/// Swing a weakly driven pendulum up and hold it, by the equations of Gymnasium's Pendulum-v1.
/// The angle is 0 when upright.
struct Pendulum {
  float gravity = 10, mass = 1, length = 1, max_torque = 2, max_rate = 8, dt = 0.05F;
  float rate_weight = 0.1F, torque_weight = 0.001F, start_rate = 1;
  int steps = 200;
  CEM_FIELDS(gravity, mass, length, max_torque, max_rate, dt, rate_weight, torque_weight,
             start_rate, steps)

  template <class T>
  struct State {
    T angle, rate;
    CEM_FIELDS(angle, rate)
  };
  template <class T>
  struct Control {
    T torque;
    CEM_FIELDS(torque)
  };
  template <class T>
  struct Observation {
    T cos, sin, rate;
    CEM_FIELDS(cos, sin, rate)
  };

  template <class T>
  struct Cost {
    T angle, rate, torque;
    CEM_FIELDS(angle, rate, torque)
  };

  Control<Range> bounds() const { return {{-max_torque, max_torque}}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    return {random.uniform(-pi, pi), random.uniform(-start_rate, start_rate)};
  }

  template <class T>
  Observation<T> observe(State<T> s) const {
    return {cos(s.angle), sin(s.angle), s.rate};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const T acceleration =
        1.5F * gravity / length * sin(s.angle) + 3 / (mass * length * length) * u.torque;
    const T rate = clamp(s.rate + acceleration * dt, -max_rate, max_rate);
    return {s.angle + rate * dt, rate};
  }

  template <class T>
  Cost<T> cost(State<T> s, Control<T> u) const {
    return {square(wrap_angle(s.angle)), rate_weight * square(s.rate),
            torque_weight * square(u.torque)};
  }

  void draw(State<float> s, Canvas& canvas) const {
    const float x = -length * sin(s.angle), y = length * cos(s.angle), reach = 1.25F * length;
    canvas.view({-reach, reach}, {-reach, reach});
    canvas.line(0, 0, 0, reach, Tone::guide);
    canvas.box(x / 2, y / 2, length, 0.08F * length, pi / 2 + s.angle, Tone::body);
    canvas.circle(0, 0, 0.06F * length, Tone::accent);
    canvas.marker(x, y);
  }
};

}  // namespace cem::tasks
