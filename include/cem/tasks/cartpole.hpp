#pragma once

#include "cem/model.hpp"

namespace cem::tasks {

/// Swing a pole on a cart up from hanging and hold it. The angle is 0 when upright.
struct CartPole {
  float cart_mass = 1, pole_mass = 0.1F, half_length = 0.5F, gravity = 9.8F, max_force = 10;
  float angle_weight = 10, x_weight = 1, velocity_weight = 0.1F, rate_weight = 0.1F;
  float force_weight = 0.001F, start_spread = 0.1F, success_angle = 0.1F, success_x = 0.5F;
  float dt = 0.02F;
  int steps = 400;
  CEM_FIELDS(cart_mass, pole_mass, half_length, gravity, max_force, angle_weight, x_weight,
             velocity_weight, rate_weight, force_weight, start_spread, success_angle, success_x, dt,
             steps)

  template <class T>
  struct State {
    T x, velocity, angle, rate;
    CEM_FIELDS(x, velocity, angle, rate)
  };
  template <class T>
  struct Control {
    T force;
    CEM_FIELDS(force)
  };
  template <class T>
  struct Observation {
    T x, velocity, cos, sin, rate;
    CEM_FIELDS(x, velocity, cos, sin, rate)
  };

  template <class T>
  struct Cost {
    T angle, x, velocity, rate, force;
    CEM_FIELDS(angle, x, velocity, rate, force)
  };

  Control<Range> bounds() const { return {{-max_force, max_force}}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    const Range near{-start_spread, start_spread};
    return {random.uniform(near), random.uniform(near), pi + random.uniform(near),
            random.uniform(near)};
  }

  template <class T>
  Observation<T> observe(State<T> s) const {
    return {s.x, s.velocity, cos(s.angle), sin(s.angle), s.rate};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const float per_mass = 1 / (cart_mass + pole_mass), arm = pole_mass * half_length * per_mass;
    const T sine = sin(s.angle), cosine = cos(s.angle);
    const T push = per_mass * u.force + arm * square(s.rate) * sine;
    const T spin = (gravity * sine - cosine * push) / (half_length * 4 / 3 - arm * square(cosine));
    return {s.x + s.velocity * dt, s.velocity + (push - arm * spin * cosine) * dt,
            s.angle + s.rate * dt, s.rate + spin * dt};
  }

  template <class T>
  Cost<T> cost(State<T> s, Control<T> u) const {
    return {angle_weight * (1 - cos(s.angle)), x_weight * square(s.x),
            velocity_weight * square(s.velocity), rate_weight * square(s.rate),
            force_weight * square(u.force)};
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return abs(wrap_angle(s.angle)) < success_angle && abs(s.x) < success_x;
  }

  void draw(State<float> s, Canvas& canvas) const {
    const float length = 2 * half_length, x = length * sin(s.angle), y = length * cos(s.angle);
    canvas.view({-2.4F * length, 2.4F * length}, {-1.2F * length, 1.2F * length});
    canvas.line(-100, 0, 100, 0, Tone::guide);
    canvas.box(s.x, 0, 0.5F * length, 0.25F * length, 0, Tone::body);
    canvas.box(s.x + x / 2, y / 2, length, 0.05F * length, pi / 2 - s.angle, Tone::accent);
    canvas.marker(s.x + x, y);
  }

  static void plan_defaults(auto& options) { options.horizon = 60; }
};

}  // namespace cem::tasks
