#pragma once

#include <array>

#include "cem/model.hpp"

namespace cem::tasks {

/// Lap a closed track in a car whose tyres slip: a dynamic bicycle, driven on both axles.
struct RaceCar {
  float mass = 1200, inertia = 1800, front = 1.2F, rear = 1.4F, gravity = 9.8F;
  float grip = 1, tyre_stiffness = 8, tyre_shape = 1.4F, drag = 4;
  float max_steer = 0.4F, max_force = 6000, slide_noise = 0.1F, yaw_noise = 0.03F, dt = 0.05F;
  int steps = 900;
  float half_width = 4, margin = 1.5F;
  float time_weight = 10, progress_weight = 1, edge_weight = 5, slide_weight = 0.02F;
  Path track = circuit();
  CEM_FIELDS(mass, inertia, front, rear, gravity, grip, tyre_stiffness, tyre_shape, drag, max_steer,
             max_force, slide_noise, yaw_noise, dt, steps, half_width, margin, time_weight,
             progress_weight, edge_weight, slide_weight, track)

  /// `speed` and `slide` are forward and to the left. The last two are its place on the track.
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
    const T offset = random.uniform(-half_width / 4, half_width / 4);
    return on_track<T>(0, offset, random.uniform(5, 10));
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
    if (context.step == 0) s = lined_up(s);

    // Grip that goes into driving or braking is lost to cornering.
    const float most_force = grip * mass * gravity;
    const T force = clamp(u.force, -most_force, most_force);
    const T spare = sqrt(max(square(most_force) - square(force), 0)) * (1 / (front + rear));
    // Slip is measured against at least 5 m/s, or a standing car's tyres would be rigid.
    const T stiffness = tyre_stiffness / max(s.speed, 5);
    const auto side_force = [&](const T& sideways, float other_axle) {
      return -spare * other_axle * sin(tyre_shape * atan(stiffness * sideways));
    };
    const T at_front = side_force(s.slide + front * s.yaw_rate - u.steer * s.speed, rear);
    const T at_rear = side_force(s.slide - rear * s.yaw_rate, front);
    const T push = force - drag * square(s.speed) - at_front * sin(u.steer);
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

  /// Progress hurries the car until its plans reach the finish. Then only time does.
  template <class T>
  Cost<T> cost(State<T> s, Control<T> /*u*/, const auto& context) const {
    const State<T> next = context.next;
    return {time_weight * dt, progress_weight * (s.progress - next.progress),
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
    canvas.path(track, 2 * half_width, Tone::guide);
    const Path::Pose<float> finish = track.at(track.length());
    canvas.box(finish.x, finish.y, half_width / 4, 2 * half_width, finish.heading, Tone::goal);
    canvas.box(s.x, s.y, 1.6 * (front + rear), 0.7 * (front + rear), s.heading, Tone::body);
    canvas.marker(s.x, s.y);
  }

  static void plan_defaults(auto& options) {
    options.method = Method::icem;
    options.horizon = 40;
    options.samples = 64;
    options.iterations = 2;
    options.spread = 0.25;
    options.rollouts = 1;
  }

  template <class T>
  State<T> on_track(const T& progress, const T& offset, const T& speed) const {
    const auto [x, y, heading] = track.at(progress);
    const T left_x = -sin(heading), left_y = cos(heading);
    return {x + offset * left_x, y + offset * left_y, heading, speed, 0, 0, progress, offset};
  }

  /// A car that is not where its `progress` says, as after a click, goes to the nearest point of
  /// the centre line.
  template <class T>
  State<T> lined_up(State<T> s) const {
    const Path::Pose<T> said = track.at(s.progress);
    const auto astray = square(s.x - said.x) + square(s.y - said.y) > square(half_width);
    const State<T> there = on_track<T>(track.nearest(s.x, s.y).progress, 0, s.speed);
    s.x = where(astray, there.x, s.x);
    s.y = where(astray, there.y, s.y);
    s.heading = where(astray, there.heading, s.heading);
    s.progress = where(astray, there.progress, s.progress);
    return s;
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
