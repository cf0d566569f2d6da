// Swings a pole on a cart up, and holds it: `cem plan cartpole.hpp`, `cem train cartpole.hpp`.
// clang-format off
#pragma once
#include <cem/model.hpp>

struct CartPole {
  float cart_mass = 1, pole_mass = 0.1F, half_length = 0.5F, gravity = 9.8F, dt = 0.02F;
  int steps = 400;
  CEM_FIELDS(cart_mass, pole_mass, half_length, gravity, dt, steps)

  template <class T> struct State { T x, velocity, angle, rate; CEM_FIELDS(x, velocity, angle, rate) };
  template <class T> struct Control { T force; CEM_FIELDS(force) };
  template <class T> struct Seen { T x, velocity, cos, sin, rate; CEM_FIELDS(x, velocity, cos, sin, rate) };

  Control<cem::Range> bounds() const { return {{-10, 10}}; }
  template <class T> State<T> start(cem::Random<T>& random) const {
    const auto nudge = [&] { return random.uniform(-0.1F, 0.1F); };
    return {nudge(), nudge(), cem::pi + nudge(), nudge()};  // hanging: an angle of 0 is upright
  }
  template <class T> State<T> step(State<T> s, Control<T> u) const {
    const float per_mass = 1 / (cart_mass + pole_mass), arm = pole_mass * half_length * per_mass;
    const T sine = cem::sin(s.angle), cosine = cem::cos(s.angle);
    const T push = per_mass * u.force + arm * cem::square(s.rate) * sine;
    const T spin = (gravity * sine - cosine * push) / (half_length * 4 / 3 - arm * cem::square(cosine));
    return {s.x + s.velocity * dt, s.velocity + (push - arm * spin * cosine) * dt,
            s.angle + s.rate * dt, s.rate + spin * dt};
  }
  template <class T> T cost(State<T> s, Control<T> u) const {
    return 10 * (1 - cem::cos(s.angle)) + cem::square(s.x) + 0.1 * cem::square(s.velocity) +
           0.1 * cem::square(s.rate) + 0.001 * cem::square(u.force);
  }
  template <class T> auto success(State<T> s, Control<T> /*last*/) const {
    return cem::abs(cem::wrap_angle(s.angle)) < 0.1 && cem::abs(s.x) < 0.5;
  }
  template <class T> Seen<T> observe(State<T> s) const {
    return {s.x, s.velocity, cem::cos(s.angle), cem::sin(s.angle), s.rate};
  }
  static void plan_defaults(auto& options) { options.horizon = 60; }
};
