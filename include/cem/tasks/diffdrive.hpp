#pragma once

#include "cem/model.hpp"

namespace cem::tasks {

/// Drive a differential-drive robot to a pose across a cost map.
struct DiffDrive {
  float max_speed = 0.5F, max_turn = 0.5F, dt = 0.02F;
  int steps = 1000;
  float goal_x = 4, goal_y = 4, goal_heading = 1;
  float position_weight = 5, heading_weight = 5, map_weight = 20;
  float start_spread = 0.5F, success_distance = 0.4F, success_heading = 0.3F;
  /// The value from which a cell is an obstacle.
  float lethal = 1;
  Grid map = posts();
  CEM_FIELDS(max_speed, max_turn, dt, steps, goal_x, goal_y, goal_heading, position_weight,
             heading_weight, map_weight, start_spread, success_distance, success_heading, lethal,
             map)

  template <class T>
  struct State {
    T x, y, heading;
    CEM_FIELDS(x, y, heading)
  };
  template <class T>
  struct Control {
    T speed, turn;
    CEM_FIELDS(speed, turn)
  };
  template <class T>
  struct Cost {
    T position, heading, map;
    CEM_FIELDS(position, heading, map)
  };

  Control<Range> bounds() const { return {{-max_speed, max_speed}, {-max_turn, max_turn}}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    const Range near{-start_spread, start_spread};
    return {random.uniform(near), random.uniform(near), random.uniform(near)};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const T travel = u.speed * dt;
    return {s.x + travel * cos(s.heading), s.y + travel * sin(s.heading), s.heading + u.turn * dt};
  }

  template <class T>
  Cost<T> cost(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    const State<T> s = context.next;
    return {position_weight * (square(s.x - goal_x) + square(s.y - goal_y)),
            heading_weight * square(wrap_angle(s.heading - goal_heading)),
            map_weight * map.nearest(s.x, s.y)};
  }

  template <class T>
  T violation(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    return where(map.nearest(context.next.x, context.next.y) >= lethal, 1, 0);
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return square(s.x - goal_x) + square(s.y - goal_y) < square(success_distance) &&
           abs(wrap_angle(s.heading - goal_heading)) < success_heading;
  }

  void draw(State<float> s, Canvas& canvas) const {
    const auto pose = [&](float x, float y, float heading, float radius, Tone tone) {
      canvas.circle(x, y, radius, tone);
      canvas.line(x, y, x + 0.3 * cos(heading), y + 0.3 * sin(heading), tone);
    };
    canvas.grid(map, Tone::obstacle);
    pose(goal_x, goal_y, goal_heading, success_distance, Tone::goal);
    pose(s.x, s.y, s.heading, 0.1F, Tone::body);
    canvas.marker(s.x, s.y);
    canvas.goal(goal_x, goal_y);
  }

  static void plan_defaults(auto& options) {
    options.method = Method::icem;
    options.horizon = 200;
    options.knots = 8;
    options.samples = 64;
    options.iterations = 2;
    options.elite_fraction = 0.05;
    options.spread = 1;
    options.colour = 3;
  }

  /// Each is 1 within 0.3 m of its centre, and fades to 0 at 0.6 m.
  static Grid posts() {
    const float centres[][2] = {{1.2F, 1.1F}, {2.9F, 1.5F}, {1.1F, 2.7F}, {2.5F, 2.7F}, {-2, 3},
                                {-3, 0},      {-2, -2},     {1, -3},      {3.5F, -1.5F}};
    Grid grid(110, 110, 0.1F);
    const auto middle = [&](int cell) {
      return grid.origin_x + (static_cast<float>(cell) + 0.5F) * grid.resolution;
    };
    for (int row = 0; row < grid.rows(); ++row) {
      for (int column = 0; column < grid.columns(); ++column) {
        float nearest = INFINITY;
        for (const auto& [x, y] : centres)
          nearest = min(nearest, square(middle(column) - x) + square(middle(row) - y));
        grid.set(column, row, clamp(2 - sqrt(nearest) / 0.3F, 0, 1));
      }
    }
    return grid;
  }
};

}  // namespace cem::tasks
