#pragma once

#include <array>
#include <cmath>

#include "cem/model.hpp"

namespace test {

/// A mass on a line with a quadratic cost, for which the best controller is known.
struct DoubleIntegrator {
  float dt = 0.1F, velocity_noise = 0.1F, limit = 5;
  int steps = 100;
  CEM_FIELDS(dt, velocity_noise, limit, steps)

  template <class T>
  struct State {
    T x, v;
    CEM_FIELDS(x, v)
  };
  template <class T>
  struct Control {
    T u;
    CEM_FIELDS(u)
  };
  template <class T>
  struct Noise {
    T v;
    CEM_FIELDS(v)
  };

  Control<cem::Range> bounds() const { return {{-limit, limit}}; }

  template <class T>
  State<T> start(cem::Random<T>& /*random*/) const {
    return {1, 0};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> c, const auto& context) const {
    return {s.x + dt * s.v, s.v + dt * c.u + velocity_noise * context.noise.v};
  }

  template <class T>
  T cost(State<T> s, Control<T> c) const {
    return s.x * s.x + 0.1 * s.v * s.v + 0.1 * c.u * c.u;
  }
};

/// A point on a plane, with a switch for each awkward thing that a model can do.
struct Point {
  std::array<float, 2> goal{0, 0};
  float origin = 0;
  cem::Range range{-1, 1};
  float goal_weight = 1, goal_speed = 0, jerk_weight = 0, obstacle_weight = 0, end_cost = 0;
  float tolls[3] = {0, 0, 0};
  float end_time = 1e9F, end_x = 1e9F, nan_above = 1e9F;
  bool broken = false;
  int steps = 10;
  CEM_FIELDS(goal, origin, range, goal_weight, goal_speed, jerk_weight, obstacle_weight, end_cost,
             tolls, end_time, end_x, nan_above, broken, steps)

  template <class T>
  struct State {
    std::array<T, 2> at;
    T time;
    CEM_FIELDS(at, time)
  };
  template <class T>
  struct Control {
    T move[2];
    CEM_FIELDS(move)
  };

  Control<cem::Range> bounds() const { return {{range, range}}; }

  template <class T>
  State<T> start(cem::Random<T>& random) const {
    return {{origin + random.uniform(-2, 2), origin + random.normal()}, 0};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    for (int i = 0; i < 2; ++i) s.at[i] += u.move[i];
    s.time += 1;
    return s;
  }

  template <class T>
  T cost(State<T> s, Control<T> u, const auto& context) const {
    const auto& at = context.next.at;
    T total = cem::where(cem::square(at[0] - 3) + cem::square(at[1]) < 2.25, obstacle_weight, 0);
    auto invalid = broken || u.move[0] > nan_above;
    for (int i = 0; i < 2; ++i) {
      total += goal_weight *
                   cem::square(at[i] - goal[i] - goal_speed * static_cast<float>(context.step)) +
               jerk_weight * cem::square(u.move[i] - context.previous.move[i]);
      invalid = invalid || u.move[i] < range.low || u.move[i] > range.high;
    }
    for (int i = 0; i < 3; ++i) total += cem::where(s.time == i, tolls[i], 0);
    return cem::where(invalid, NAN, total);
  }

  template <class T>
  auto done(State<T> s) const {
    return s.time >= end_time || s.at[0] > end_x;
  }

  template <class T>
  T final_cost(State<T> s, Control<T> /*last*/) const {
    return end_cost * s.time;
  }

  void draw(State<float> s, cem::Canvas& canvas) const {
    canvas.polygon({2, -1, 4, -1, 3, 1.5}, cem::Tone::obstacle);
    canvas.marker(s.at[0], s.at[1]);
    canvas.goal(goal[0], goal[1]);
  }
};

/// One step applies every maths function, so that each back end's version can be read back.
struct Calculator {
  int steps = 1;
  CEM_FIELDS(steps)

  template <class T>
  struct State {
    T x, y, divisor, sin, cos, wrap, atan2, tan, atan, tanh, exp, log, sqrt, pow, asin, acos, floor,
        clamp, arm;
    CEM_FIELDS(x, y, divisor, sin, cos, wrap, atan2, tan, atan, tanh, exp, log, sqrt, pow, asin,
               acos, floor, clamp, arm)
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

  // A start must be finite, so a divisor of 0 is how infinity and NaN get in.
  template <class T>
  State<T> step(State<T> s, Control<T> /*u*/) const {
    const T x = cem::where(s.divisor == 0, s.x / s.divisor, s.x);
    return {x,
            s.y,
            s.divisor,
            cem::sin(x),
            cem::cos(x),
            cem::wrap_angle(x),
            cem::atan2(s.y, x),
            cem::tan(x),
            cem::atan(x),
            cem::tanh(x),
            cem::exp(x),
            cem::log(x),
            cem::sqrt(x),
            cem::pow(x, s.y),
            cem::asin(x),
            cem::acos(x),
            cem::floor(x),
            cem::clamp(x, -1, M_PI),
            cem::where(x >= 0 && x != 7, 0.5 * cem::sqrt(x), x)};
  }

  template <class T>
  T cost(State<T> /*s*/, Control<T> /*u*/) const {
    return 0;
  }
};

}  // namespace test
