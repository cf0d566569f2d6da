#pragma once

#include <array>

#include "cem/model.hpp"

namespace test {

/// An integrator that goes to a goal, perhaps a moving one, and may not pass a wall.
struct Slider {
  float dt = 1, goal = 0, goal_speed = 0, goal_weight = 1, effort_weight = 0, end_weight = 0,
        wall = 1e9F;
  cem::Range range{-1, 1};
  int steps = 10;
  CEM_FIELDS(dt, goal, goal_speed, goal_weight, effort_weight, end_weight, wall, range, steps)

  template <class T>
  struct State {
    T x;
    CEM_FIELDS(x)
  };
  template <class T>
  struct Control {
    T u;
    CEM_FIELDS(u)
  };
  template <class T>
  struct Cost {
    T goal, effort;
    CEM_FIELDS(goal, effort)
  };

  Control<cem::Range> bounds() const { return {range}; }

  template <class T>
  State<T> step(State<T> s, Control<T> c) const {
    return {s.x + c.u * dt};
  }

  template <class T>
  Cost<T> cost(State<T> /*s*/, Control<T> c, const auto& context) const {
    return {goal_weight * cem::square(context.next.x - goal - goal_speed * (context.time + dt)),
            effort_weight * c.u * c.u};
  }

  template <class T>
  T final_cost(State<T> s, Control<T> /*last*/) const {
    return end_weight * cem::square(s.x - goal);
  }

  template <class T>
  T violation(State<T> /*s*/, Control<T> /*c*/, const auto& context) const {
    return context.next.x - wall;
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return s.x > 0;
  }
};

/// Has every kind of table and of chance. The network gives its velocity.
struct Rover {
  float dt = 0.1F, gust = 0, lethal = 200, path_weight = 1;
  cem::Range luck{1, 1};
  float stake = 0;
  int steps = 5;
  cem::Grid map;
  cem::Path path;
  cem::Mlp<2, 2, 8> velocity;
  CEM_FIELDS(dt, gust, lethal, path_weight, luck, stake, steps, map, path, velocity)

  template <class T>
  struct State {
    T x, y, progress;
    CEM_FIELDS(x, y, progress)
  };
  template <class T>
  struct Control {
    T vx, vy;
    CEM_FIELDS(vx, vy)
  };
  template <class T>
  struct Noise {
    T gust;
    CEM_FIELDS(gust)
  };
  template <class T>
  struct Parameters {
    T luck;
  };

  Control<cem::Range> bounds() const { return {{-1, 1}, {-1, 1}}; }

  template <class T>
  Parameters<T> randomize(cem::Random<T>& random) const {
    return {random.uniform(luck)};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u, const auto& context) const {
    const auto [vx, vy] = velocity(std::array{u.vx, u.vy}, context);
    const T x = s.x + dt * vx, y = s.y + dt * vy + gust * context.noise.gust;
    return {x, y, path.nearest(x, y, s.progress, s.progress + 1).progress};
  }

  template <class T>
  T cost(State<T> /*s*/, Control<T> u, const auto& context) const {
    const State<T> s = context.next;
    const auto lead = path.at(s.progress + 0.5F);
    return path_weight * (cem::square(s.x - lead.x) + cem::square(s.y - lead.y) - s.progress) +
           map.bilinear(s.x, s.y) - stake * u.vx * context.parameters.luck;
  }

  template <class T>
  T violation(State<T> /*s*/, Control<T> /*u*/, const auto& context) const {
    return map.nearest(context.next.x, context.next.y) - lethal;
  }
};

/// One step makes every lookup, so that each back end's version can be read back.
struct Surveyor {
  int steps = 1;
  cem::Grid map;
  cem::Path path;
  cem::Mlp<3, 2, 40> network;
  CEM_FIELDS(steps, map, path, network)

  template <class T>
  struct State {
    T x, y, from, to;
    T cell, blend, anywhere, progress, offset, heading, at[3], at_time[2], mean[2], member[2];
    CEM_FIELDS(x, y, from, to, cell, blend, anywhere, progress, offset, heading, at, at_time, mean,
               member)
  };
  template <class T>
  struct Control {
    T unused;
    CEM_FIELDS(unused)
  };

  template <class T>
  Control<T> observe(State<T> /*s*/) const {
    return {0};
  }
  Control<cem::Range> bounds() const { return {{0, 0}}; }

  template <class T>
  State<T> step(State<T> s, Control<T> /*u*/, const auto& context) const {
    const auto near = path.nearest(s.x, s.y, s.from, s.to);
    const auto at = path.at(s.from), timed = path.at_time(s.from);
    const std::array input{s.x, s.y, s.from};
    const auto mean = network(input), member = network(input, context);
    return {s.x,
            s.y,
            s.from,
            s.to,
            map.nearest(s.x, s.y),
            map.bilinear(s.x, s.y),
            path.nearest(s.x, s.y).distance,
            near.progress,
            near.offset,
            near.heading,
            {at.x, at.y, at.heading},
            {timed.x, timed.y},
            {mean[0], mean[1]},
            {member[0], member[1]}};
  }

  template <class T>
  T cost(State<T> /*s*/, Control<T> /*u*/) const {
    return 0;
  }
};

}  // namespace test
