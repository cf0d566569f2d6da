#pragma once

#include <array>

#include "cem/model.hpp"

namespace cem::tasks {

/// Lap a closed track in a car whose tyres slip: a dynamic bicycle with a saturating side force.
struct RaceCar {
  float mass = 1200, inertia = 1800, front = 1.2F, rear = 1.4F, gravity = 9.8F;
  float grip = 1, tyre_stiffness = 8, tyre_shape = 1.4F, drag = 4;
  float max_steer = 0.4F, max_force = 6000, slide_noise = 0.1F, yaw_noise = 0.03F, dt = 0.05F;
  int steps = 900;
  float half_width = 4, margin = 1.5F, progress_weight = 1, edge_weight = 5, slide_weight = 0.1F;
  Path track = circuit();
  CEM_FIELDS(mass, inertia, front, rear, gravity, grip, tyre_stiffness, tyre_shape, drag, max_steer,
             max_force, slide_noise, yaw_noise, dt, steps, half_width, margin, progress_weight,
             edge_weight, slide_weight, track)

  template <class T>
  struct State {
    T x, y, heading, speed, slide, yaw_rate, progress, offset;
    CEM_FIELDS(x, y, heading, speed, slide, yaw_rate, progress, offset)
  };
  template <class T>
  struct Control {
    T steer, force;
    CEM_FIELDS(steer, force)
  };
  template <class T>
  struct Noise {
    T slide, yaw;
    CEM_FIELDS(slide, yaw)
  };
  template <class T>
  struct Cost {
    T time, progress, edge, slide;
    CEM_FIELDS(time, progress, edge, slide)
  };
  template <class T>
  struct Observation {
    T speed, slide, yaw_rate, offset, bearings[3];
    CEM_FIELDS(speed, slide, yaw_rate, offset, bearings)
  };

  Control<Range> bounds() const { return {{-max_steer, max_steer}, {-max_force, max_force}}; }

  template <class T>
  State<T> start(Random<T>& random) const {
    const Path::Pose<float> line = track.at(0.0F);
    const T offset = random.uniform(-half_width / 4, half_width / 4);
    return {line.x - offset * sin(line.heading),
            line.y + offset * cos(line.heading),
            line.heading,
            random.uniform(5, 10),
            0,
            0,
            0,
            offset};
  }

  template <class T>
  Observation<T> observe(State<T> s) const {
    const auto bearing = [&](float ahead) {
      const Path::Pose<T> point = track.at(s.progress + ahead * half_width);
      return wrap_angle(atan2(point.y - s.y, point.x - s.x) - s.heading);
    };
    return {s.speed, s.slide, s.yaw_rate, s.offset, {bearing(2), bearing(5), bearing(10)}};
  }

  template <class T>
  State<T> step(State<T> s, Control<T> u, const auto& context) const {
    // Slip is measured against at least this speed, or a standing car's tyres would be rigid.
    const T rolling = max(s.speed, 5);
    const auto side_force = [&](const T& sideways, float lever) {
      const float load = mass * gravity * lever / (front + rear);
      return -grip * load * sin(tyre_shape * atan(tyre_stiffness * sideways / rolling));
    };
    const T at_front = side_force(s.slide + front * s.yaw_rate - u.steer * s.speed, rear);
    const T at_rear = side_force(s.slide - rear * s.yaw_rate, front);
    const T push = u.force - drag * square(s.speed) - at_front * sin(u.steer);
    const T turning = at_front * cos(u.steer);

    const T c = cos(s.heading), n = sin(s.heading);
    const T x = s.x + (s.speed * c - s.slide * n) * dt, y = s.y + (s.speed * n + s.slide * c) * dt;
    const T reach = 2 * s.speed * dt + 1;
    const Path::Nearest<T> place = track.nearest(x, y, s.progress - reach, s.progress + reach);
    return {x,
            y,
            s.heading + s.yaw_rate * dt,
            max(s.speed + (push / mass + s.slide * s.yaw_rate) * dt, 0),
            s.slide + ((turning + at_rear) / mass - s.speed * s.yaw_rate) * dt +
                slide_noise * sqrt(dt) * context.noise.slide,
            s.yaw_rate + (front * turning - rear * at_rear) / inertia * dt +
                yaw_noise * sqrt(dt) * context.noise.yaw,
            place.progress,
            place.offset};
  }

  template <class T>
  Cost<T> cost(State<T> s, Control<T> /*u*/, const auto& context) const {
    const State<T> next = context.next;
    return {dt, progress_weight * (s.progress - next.progress),
            edge_weight * square(max(abs(next.offset) + margin - half_width, 0)),
            slide_weight * square(next.slide)};
  }

  template <class T>
  T violation(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    return abs(context.next.offset) - half_width;
  }

  template <class T>
  auto done(State<T> s) const {
    return s.progress >= track.length();
  }

  template <class T>
  auto success(State<T> s, Control<T> /*last*/) const {
    return done(s);
  }

  void draw(State<float> s, Canvas& canvas) const {
    canvas.box(s.x, s.y, 4.2, 1.8, s.heading, Tone::body);
    canvas.marker(s.x, s.y);
  }

  static void plan_defaults(auto& options) {
    options.horizon = 40;
    options.rollouts = 2;
  }

  static Path circuit() {
    std::array<Path::Point, 160> points{};
    double angle = 0;
    for (Path::Point& point : points) {
      const double radius = 48 + 9 * cos(3 * angle) + 7 * sin(2 * angle);
      point = {static_cast<float>(1.3 * radius * cos(angle)),
               static_cast<float>(radius * sin(angle))};
      angle += 2 * pi / static_cast<double>(points.size());
    }
    Path path;
    path.closed = true;
    path.assign(points);
    return path;
  }
};

}  // namespace cem::tasks
