#pragma once

#include "cem/model.hpp"

namespace cem::tasks {

/// Drive a differential-drive robot to a pose across a cost map.
struct DiffDrive {
  float max_speed = 0.5F, max_turn = 0.5F, dt = 0.02F;
  int steps = 1000;
  float goal_x = 4, goal_y = 4, goal_heading = 1;
  float position_weight = 5, heading_weight = 5, map_weight = 20;
  float start_spread = 0.5F, success_distance = 0.3F, success_heading = 0.3F;
  Grid map = posts();
  CEM_FIELDS(max_speed, max_turn, dt, steps, goal_x, goal_y, goal_heading, position_weight,
             heading_weight, map_weight, start_spread, success_distance, success_heading, map)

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
  auto success(State<T> s, Control<T> /*last*/) const {
    return square(s.x - goal_x) + square(s.y - goal_y) < square(success_distance) &&
           abs(wrap_angle(s.heading - goal_heading)) < success_heading;
  }

  void draw(State<float> s, Canvas& canvas) const {
    canvas.view({-1.5F, 5.5F}, {-1.5F, 5.5F});
    canvas.circle(goal_x, goal_y, success_distance, Tone::goal);
    canvas.box(s.x, s.y, 0.2, 0.15, s.heading, Tone::body);
    canvas.marker(s.x, s.y);
    canvas.goal(goal_x, goal_y);
  }

  static void plan_defaults(auto& options) { options.horizon = 100; }

  static Grid posts() {
    Grid grid(110, 110, 0.1F);
    grid.outside = 100;
    const int centres[][2] = {{66, 68}, {79, 75}, {74, 85}, {86, 88}};
    for (const auto& centre : centres) {
      for (int row = -2; row <= 2; ++row) {
        for (int column = -2; column <= 2; ++column) {
          if (row * row + column * column <= 5) grid.set(centre[0] + column, centre[1] + row, 100);
        }
      }
    }
    return grid;
  }
};

}  // namespace cem::tasks
