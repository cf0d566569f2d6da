#pragma once

#include <cem/model.hpp>

/// A rectangular robot that follows a path, and keeps off the lethal cells of a costmap.
struct Robot {
  float length = 0.6F, width = 0.4F, padding = 0.1F, dt = 0.1F;
  cem::Path path;
  cem::Grid costmap;
  CEM_FIELDS(length, width, padding, dt, path, costmap)

  template <class T>
  struct State {
    T x, y, heading, progress;
    CEM_FIELDS(x, y, heading, progress)
  };
  template <class T>
  struct Control {
    T speed, turn;
    CEM_FIELDS(speed, turn)
  };

  Control<cem::Range> bounds() const { return {{-0.3F, 1}, {-1.5F, 1.5F}}; }

  template <class T>
  State<T> step(State<T> s, Control<T> u) const {
    const T x = s.x + u.speed * cem::cos(s.heading) * dt;
    const T y = s.y + u.speed * cem::sin(s.heading) * dt;
    return {x, y, s.heading + u.turn * dt, path.nearest(x, y, s.progress, s.progress + 1).progress};
  }

  template <class T>
  T cost(State<T> s, Control<T> u) const {
    const auto on_path = path.at(s.progress);
    const T astray = cem::square(s.x - on_path.x) + cem::square(s.y - on_path.y);
    return path.length() - s.progress + 0.5F * astray + 0.05F * cem::square(u.turn);
  }

  /// Any plan with none outranks every plan with some.
  template <class T>
  T violation(State<T> /*before*/, Control<T> /*u*/, const auto& context) const {
    return overlap(context.next, padding);
  }

  /// How many of 9 × 7 points, spread over the footprint and a margin, lie on lethal cells.
  template <class T>
  T overlap(const State<T>& s, float margin) const {
    const T cos = cem::cos(s.heading), sin = cem::sin(s.heading);
    T count = 0;
    for (int i = -4; i <= 4; ++i) {
      for (int j = -3; j <= 3; ++j) {
        const T ahead = T(length / 2 + margin) * i / 4, left = T(width / 2 + margin) * j / 3;
        const T cell =
            costmap.nearest(s.x + ahead * cos - left * sin, s.y + ahead * sin + left * cos);
        count += cem::where(cell >= 254, 1, 0);
      }
    }
    return count;
  }
};
