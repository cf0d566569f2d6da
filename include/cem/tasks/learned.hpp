#pragma once

#include <array>

#include "cem/model.hpp"

namespace cem::tasks {

/// Steer four numbers to a goal through dynamics that are a network: s += dt * network(s, u).
/// Load your own into `network`. In the default, (s0, s1) chases (s2, s3), which chases 2 u.
struct Learned {
  float max_control = 1, goal = 1, start_spread = 0.5F, success_distance = 0.1F, dt = 0.02F;
  int steps = 200;
  Mlp<6, 4> network = lags();
  CEM_FIELDS(max_control, goal, start_spread, success_distance, dt, steps, network)

  template <class T>
  struct State {
    T s[4];
    CEM_FIELDS(s)
  };
  template <class T>
  struct Control {
    T u[2];
    CEM_FIELDS(u)
  };

  Control<Range> bounds() const {
    return {{{-max_control, max_control}, {-max_control, max_control}}};
  }

  template <class T>
  State<T> start(Random<T>& random) const {
    State<T> state;
    for (T& number : state.s) number = random.uniform(-start_spread, start_spread);
    return state;
  }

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
    for (const T& number : now.s) total += square(number - goal);
    return total;
  }

  template <class T>
  auto success(State<T> now, Control<T> last) const {
    return cost(now, last) < square(success_distance);
  }

  void draw(State<float> now, Canvas& canvas) const {
    canvas.view({-1, 2}, {-1, 2});
    canvas.circle(goal, goal, success_distance, Tone::goal);
    canvas.line(now.s[0], now.s[1], now.s[2], now.s[3], Tone::guide);
    canvas.circle(now.s[2], now.s[3], 0.03, Tone::accent);
    canvas.circle(now.s[0], now.s[1], 0.05, Tone::body);
    canvas.marker(now.s[0], now.s[1]);
    canvas.goal(goal, goal);
  }

  static void plan_defaults(auto& options) {
    options.method = Method::icem;
    options.knots = 4;
    options.samples = 64;
    options.iterations = 2;
    options.spread = 0.25;
  }

  /// Compiled with the tasks, as a Policy is host code.
  static Mlp<6, 4> lags();
};

}  // namespace cem::tasks
