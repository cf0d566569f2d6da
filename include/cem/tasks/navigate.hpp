#pragma once

#include "cem/model.hpp"

namespace cem::tasks {

/// Drive a car to a goal and stop there. The car senses how far and in which direction the goal is.
struct Navigate {
  float speed_limit = 80, turn_limit = 2 * pi, dt = 0.1F;
  int steps = 80;
  float distance_weight = 2, turn_weight = 0.3F, astray_speed_weight = 0.3F, heading_weight = 0.3F;
  float speed_weight = 0;
  float near_distance = 20, near_reward = 1000;
  float success_distance = 10, success_speed = 5, success_reward = 10000;
  Range start_x{-200, 200}, start_y{-200, 200}, start_heading{-pi, pi};
  Range goal_x{-200, 200}, goal_y{-200, 200};
  CEM_FIELDS(speed_limit, turn_limit, dt, steps, distance_weight, turn_weight, astray_speed_weight,
             heading_weight, speed_weight, near_distance, near_reward, success_distance,
             success_speed, success_reward, start_x, start_y, start_heading, goal_x, goal_y)

  template <class T>
  struct State {
    T x, y, heading, goal_x, goal_y;
    CEM_FIELDS(x, y, heading, goal_x, goal_y)
  };
  template <class T>
  struct Control {
    T speed, turn;
    CEM_FIELDS(speed, turn)
  };
  template <class T>
  struct Observation {
    T distance, bearing;
    CEM_FIELDS(distance, bearing)
  };

  template <class T>
  struct Cost {
    T distance, turn, astray_speed, heading, speed;
    CEM_FIELDS(distance, turn, astray_speed, heading, speed)
  };

  Control<Range> bounds() const { return {{0, speed_limit}, {-turn_limit, turn_limit}}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    return {random.uniform(start_x), random.uniform(start_y), random.uniform(start_heading),
            random.uniform(goal_x), random.uniform(goal_y)};
  }

  template <class T>
  Observation<T> observe(State<T> s) const {
    const T dx = s.goal_x - s.x, dy = s.goal_y - s.y;
    return {sqrt(dx * dx + dy * dy), wrap_angle(atan2(dy, dx) - s.heading)};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const T travel = u.speed * dt;
    return {s.x + travel * cos(s.heading), s.y + travel * sin(s.heading), s.heading + u.turn * dt,
            s.goal_x, s.goal_y};
  }

  template <class T>
  Cost<T> cost(State<T> /*before*/, Control<T> u, const auto& context) const {
    const Observation<T> goal = observe(context.next);
    return {distance_weight * goal.distance, turn_weight * abs(u.turn),
            astray_speed_weight * u.speed * abs(goal.bearing), heading_weight * abs(goal.bearing),
            speed_weight * u.speed};
  }

  template <class T>
  auto success(State<T> s, Control<T> last) const {
    return observe(s).distance < success_distance && last.speed < success_speed;
  }

  template <class T>
  T final_cost(State<T> s, Control<T> last) const {
    return -where(observe(s).distance < near_distance, near_reward, 0) -
           where(success(s, last), success_reward, 0);
  }

  void draw(State<float> s, Canvas& canvas) const {
    const auto around = [&](Range a, Range b) {
      return Range{min(a.low, b.low) - 2 * near_distance, max(a.high, b.high) + 2 * near_distance};
    };
    canvas.view(around(start_x, goal_x), around(start_y, goal_y));
    canvas.circle(s.goal_x, s.goal_y, near_distance, Tone::guide);
    canvas.circle(s.goal_x, s.goal_y, success_distance, Tone::goal);
    const float c = success_distance * cos(s.heading), n = success_distance * sin(s.heading);
    canvas.polygon({s.x + 1.4F * c, s.y + 1.4F * n, s.x - c - 0.8F * n, s.y - n + 0.8F * c,
                    s.x - 0.5F * c, s.y - 0.5F * n, s.x - c + 0.8F * n, s.y - n - 0.8F * c},
                   Tone::body);
    canvas.marker(s.x, s.y);
    canvas.goal(s.goal_x, s.goal_y);
  }

  static void plan_defaults(auto& options) {
    options.horizon = 8;
    options.iterations = 8;
  }
};

/// The same car in the set-up of a student study (github.com/CyberHolmes/CSCI8980-3): it senses
/// its raw state, and starts and goals lie in two small squares.
struct NavigateClassic : Navigate {
  NavigateClassic() {
    start_x = {-150, -100};
    start_y = {100, 150};
    start_heading = {0, 0};
    goal_x = {100, 150};
    goal_y = {-100, -50};
  }

  template <class T>
  State<T> observe(State<T> s) const {
    return s;
  }

  static void train_defaults(auto& options) { options.hidden = {5}; }
};

}  // namespace cem::tasks
