#pragma once

#include "cem/model.hpp"

namespace cem::tasks {

/// Rock a weak car out of a valley, as in Gymnasium's MountainCarContinuous-v0.
struct MountainCar {
  float power = 0.0015F, gravity = 0.0025F, max_speed = 0.07F, goal = 0.45F;
  float force_weight = 0.1F, goal_reward = 100;
  Range road{-1.2F, 0.6F}, start_position{-0.6F, -0.4F};
  int steps = 999;
  CEM_FIELDS(power, gravity, max_speed, goal, force_weight, goal_reward, road, start_position,
             steps)

  template <class T>
  struct State {
    T position, velocity;
    CEM_FIELDS(position, velocity)
  };
  template <class T>
  struct Control {
    T force;
    CEM_FIELDS(force)
  };
  template <class T>
  struct Cost {
    T force, goal;
    CEM_FIELDS(force, goal)
  };

  Control<Range> bounds() const { return {{-1, 1}}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    return {random.uniform(start_position), 0};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const T velocity =
        clamp(s.velocity + power * u.force - gravity * cos(3 * s.position), -max_speed, max_speed);
    const T position = clamp(s.position + velocity, road.low, road.high);
    return {position, where(position == road.low, max(velocity, 0), velocity)};
  }

  template <class T>
  Cost<T> cost(State<T> /*before*/, Control<T> u, const auto& context) const {
    return {force_weight * square(u.force), where(done(context.next), -goal_reward, 0)};
  }

  template <class T>
  auto done(State<T> s) const {
    return s.position >= goal && s.velocity >= 0;
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return done(s);
  }

  void draw(State<float> s, Canvas& canvas) const {
    constexpr float hill = 0.3F;
    const auto height = [](float x) { return hill * sin(3 * x); };
    canvas.view({road.low - 0.1F, road.high + 0.1F}, {-0.45F, 0.55F});
    const float piece = (road.high - road.low) / 24;
    for (int i = 0; i < 24; ++i) {
      const float x = road.low + piece * static_cast<float>(i);
      canvas.line(x, height(x), x + piece, height(x + piece), Tone::guide);
    }
    canvas.line(goal, height(goal), goal, height(goal) + 0.15F, Tone::goal);
    canvas.box(s.position, height(s.position) + 0.03F, 0.12, 0.05,
               atan(3 * hill * cos(3 * s.position)), Tone::body);
    canvas.marker(s.position, height(s.position));
    canvas.goal(goal, height(goal));
  }

  static void plan_defaults(auto& options) {
    options.horizon = 150;
    options.knots = 8;
  }
};

}  // namespace cem::tasks
