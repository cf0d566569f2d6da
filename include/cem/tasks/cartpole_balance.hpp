#pragma once

#include <array>

#include "cem/tasks/cartpole.hpp"

namespace cem::tasks {

/// Keep a pole upright by pushing its cart left (action 0) or right (1), as in Gymnasium's
/// CartPole-v1.
struct CartPoleBalance {
  float cart_mass = 1, pole_mass = 0.1F, half_length = 0.5F, gravity = 9.8F, force = 10;
  float max_x = 2.4F, max_angle = pi / 15, start_spread = 0.05F, dt = 0.02F;
  int steps = 500;
  CEM_FIELDS(cart_mass, pole_mass, half_length, gravity, force, max_x, max_angle, start_spread, dt,
             steps)

  template <class T>
  using State = CartPole::State<T>;
  template <class T>
  struct Control {
    T action;
    CEM_FIELDS(action)
  };

  std::array<float, 2> choices() const { return {0, 1}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    const Range near{-start_spread, start_spread};
    return {random.uniform(near), random.uniform(near), random.uniform(near), random.uniform(near)};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    return cart().step(s, {force * (2 * u.action - 1)});
  }

  template <class T>
  T cost(State<T> /*s*/, Control<T> /*u*/) const {
    return -1;
  }

  template <class T>
  auto done(State<T> s) const {
    return abs(s.x) > max_x || abs(s.angle) > max_angle;
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return !done(s);
  }

  void draw(State<float> s, Canvas& canvas) const {
    cart().draw(s, canvas);
    canvas.line(-max_x, -half_length, -max_x, half_length, Tone::obstacle);
    canvas.line(max_x, -half_length, max_x, half_length, Tone::obstacle);
  }

  /// Only a fall costs anything, so a plan must be long enough to see one coming.
  static void plan_defaults(auto& options) {
    options.horizon = 100;
    options.spread = 2;
  }

  CartPole cart() const {
    return {.cart_mass = cart_mass,
            .pole_mass = pole_mass,
            .half_length = half_length,
            .gravity = gravity,
            .dt = dt};
  }
};

}  // namespace cem::tasks
