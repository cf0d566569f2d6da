#pragma once

#include <array>

#include "cem/model.hpp"

namespace cem::tasks {

/// Fly to a goal among pillars and stop there. The controls are those of a usual flight controller:
/// thrust above `hover_thrust`, and body rates that the airframe follows with a lag.
struct Quadrotor {
  struct Pillar {
    float x, y, radius;
    CEM_FIELDS(x, y, radius)
  };

  float mass = 1, gravity = 9.8F, drag = 0.1F, radius = 0.2F, gust_noise = 0.1F, dt = 0.05F;
  float hover_thrust = 9.8F, max_thrust = 6, max_rate = 2, rate_lag = 0.1F;
  int steps = 160;
  float goal[3] = {8, 0, 1.5F};
  Pillar pillars[5] = {{2.5F, 0.2F, 0.5F},
                       {4, -1.4F, 0.5F},
                       {4.2F, 1.6F, 0.5F},
                       {5.8F, -0.1F, 0.5F},
                       {2.2F, -2.2F, 0.4F}};
  float distance_weight = 4, speed_weight = 0.3F, tilt_weight = 5, rate_weight = 0.1F;
  float margin = 0.4F, clearance_weight = 200, success_distance = 0.4F, success_speed = 0.6F;
  CEM_FIELDS(mass, gravity, drag, radius, gust_noise, dt, hover_thrust, max_thrust, max_rate,
             rate_lag, steps, goal, pillars, distance_weight, speed_weight, tilt_weight,
             rate_weight, margin, clearance_weight, success_distance, success_speed)

  /// The attitude is a unit quaternion, and the rates are about the body's axes.
  template <class T>
  struct State {
    T x, y, z, vx, vy, vz, qw, qx, qy, qz, wx, wy, wz;
    CEM_FIELDS(x, y, z, vx, vy, vz, qw, qx, qy, qz, wx, wy, wz)
  };
  template <class T>
  struct Control {
    T thrust, roll, pitch, yaw;
    CEM_FIELDS(thrust, roll, pitch, yaw)
  };
  template <class T>
  struct Noise {
    T x, y, z;
    CEM_FIELDS(x, y, z)
  };
  template <class T>
  struct Cost {
    T distance, speed, tilt, rate, clearance;
    CEM_FIELDS(distance, speed, tilt, rate, clearance)
  };

  Control<Range> bounds() const {
    const Range rate{-max_rate, max_rate};
    return {{-max_thrust, max_thrust}, rate, rate, rate};
  }

  template <class T>
  State<T> start(Random<T>& random) const {
    State<T> s{};
    s.x = random.uniform(-0.5F, 0.5F);
    s.y = random.uniform(-2, 2);
    s.z = random.uniform(1, 2);
    s.qw = 1;
    return s;
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u, const auto& context) const {
    const float follow = 1 - exp(-dt / rate_lag), gust = gust_noise * sqrt(dt);
    s.wx += follow * (u.roll - s.wx);
    s.wy += follow * (u.pitch - s.wy);
    s.wz += follow * (u.yaw - s.wz);
    const T a = s.wx * (dt / 2), b = s.wy * (dt / 2), c = s.wz * (dt / 2);
    const T w = s.qw - s.qx * a - s.qy * b - s.qz * c, x = s.qx + s.qw * a + s.qy * c - s.qz * b;
    const T y = s.qy + s.qw * b + s.qz * a - s.qx * c, z = s.qz + s.qw * c + s.qx * b - s.qy * a;
    const T unit = 1 / sqrt(w * w + x * x + y * y + z * z);
    s.qw = w * unit;
    s.qx = x * unit;
    s.qy = y * unit;
    s.qz = z * unit;

    const T lift = (hover_thrust + u.thrust) * (1 / mass);
    const float slowing = drag / mass;
    const auto [up_x, up_y, up_z] = up(s);
    s.vx += (lift * up_x - slowing * s.vx) * dt + gust * context.noise.x;
    s.vy += (lift * up_y - slowing * s.vy) * dt + gust * context.noise.y;
    s.vz += (lift * up_z - slowing * s.vz - gravity) * dt + gust * context.noise.z;
    s.x += s.vx * dt;
    s.y += s.vy * dt;
    s.z += s.vz * dt;
    return s;
  }

  template <class T>
  Cost<T> cost(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    const State<T> s = context.next;
    return {distance_weight * distance(s), speed_weight * square_speed(s),
            tilt_weight * (1 - up(s)[2]),
            rate_weight * (square(s.wx) + square(s.wy) + square(s.wz)),
            clearance_weight * square(max(margin - clearance(s), 0))};
  }

  template <class T>
  T violation(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    return -clearance(context.next);
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return distance(s) < success_distance && square_speed(s) < square(success_speed);
  }

  /// The view from above and, with its ground at y = 4, the view from the side.
  void draw(State<float> s, Canvas& canvas) const {
    const float ground = 4;
    canvas.view({-1, 9}, {-3, ground + 3});
    canvas.line(-1, ground, 9, ground, Tone::obstacle);
    for (const Pillar& pillar : pillars) {
      canvas.circle(pillar.x, pillar.y, pillar.radius, Tone::obstacle);
      canvas.box(pillar.x, ground + 1.5, 2 * pillar.radius, 3, 0, Tone::guide);
    }
    canvas.circle(goal[0], goal[1], success_distance, Tone::goal);
    canvas.circle(goal[0], ground + goal[2], success_distance, Tone::goal);

    const auto [up_x, up_y, up_z] = up(s);
    canvas.line(s.x, s.y, s.x + up_x / 2, s.y + up_y / 2, Tone::accent);
    canvas.circle(s.x, s.y, radius, Tone::body);
    const float height = ground + s.z;
    canvas.line(s.x, height, s.x + up_x / 2, height + up_z / 2, Tone::accent);
    canvas.box(s.x, height, 2 * radius, radius / 3, atan2(-up_x, up_z), Tone::body);
    canvas.marker(s.x, s.y);
    canvas.goal(goal[0], goal[1]);
  }

  static void plan_defaults(auto& options) {
    options.horizon = 30;
    options.samples = 256;
    options.iterations = 2;
    options.elite_fraction = 0.05;
    options.spread = 0.25;
    options.rollouts = 1;
  }

  /// The direction of thrust.
  template <class T>
  static std::array<T, 3> up(const State<T>& s) {
    return {2 * (s.qx * s.qz + s.qw * s.qy), 2 * (s.qy * s.qz - s.qw * s.qx),
            1 - 2 * (square(s.qx) + square(s.qy))};
  }
  template <class T>
  static T square_speed(const State<T>& s) {
    return square(s.vx) + square(s.vy) + square(s.vz);
  }
  template <class T>
  T distance(const State<T>& s) const {
    return sqrt(square(s.x - goal[0]) + square(s.y - goal[1]) + square(s.z - goal[2]));
  }
  /// From the ground or the nearest pillar.
  template <class T>
  T clearance(const State<T>& s) const {
    T nearest = s.z;
    for (const Pillar& pillar : pillars)
      nearest = min(nearest, sqrt(square(s.x - pillar.x) + square(s.y - pillar.y)) - pillar.radius);
    return nearest - radius;
  }
};

}  // namespace cem::tasks
