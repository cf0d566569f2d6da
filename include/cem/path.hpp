#pragma once

#include <cmath>
#include <cstddef>

#include "cem/detail/table.hpp"
#include "cem/fields.hpp"

namespace cem {

/// A line through points on a plane, to be a field of a model. *Progress* is the length along it.
///
/// It may change between calls. A planner copies it only when it has changed, and allocates only if
/// there are more points than the path had room for at set-up.
class Path : public detail::Table {
 public:
  struct Point {
    float x, y;
    /// When to be there. Give it for every point or for none; with none, time is progress.
    float time = NAN;
  };

  template <class T>
  struct Pose {
    T x, y, heading;
  };

  /// The point of a path that is nearest to a position.
  template <class T>
  struct Nearest {
    T progress, heading, distance;
    /// The distance, but negative to the right of the path.
    T offset;
  };

  /// Whether the last point leads back to the first. Progress then grows from lap to lap.
  bool closed = false;
  CEM_FIELDS(closed)

  void reserve(int points);

  /// Throws InputError, and changes nothing, if a number is not finite or time runs backward.
  void assign(const Point* points, std::size_t count);
  /// The same from a vector, an array or a span.
  template <class Points>
  void assign(const Points& points) {
    assign(points.data(), points.size());
  }
  /// The same from a CSV file with the columns x, y and perhaps time.
  void load(const char* file);

  [[nodiscard]] CEM_INLINE int size() const { return size_; }
  [[nodiscard]] Point point(int index) const;
  /// Of one lap, if it is closed.
  [[nodiscard]] CEM_INLINE float length() const { return at_end(Vertex::progress); }

  /// Looks only between two values of progress. Keep the progress in the state and look a little
  /// way on from it: then it never jumps where the path crosses or passes near itself.
  template <class X, class Y, class From, class To, class T = detail::Common<X, Y, From, To, float>>
  CEM_INLINE Nearest<T> nearest(const X& x, const Y& y, const From& from, const To& to) const {
    const T lap = whole_laps(T(from), length());
    const T low = cem::clamp(from - lap, 0, length());
    const T high = cem::clamp(to - lap, low, closed ? low + length() : T(length()));
    Lookout<T> lookout{T(x), T(y)};
    // A stretch that passes the end of a lap goes on in the next.
    for (float shift = 0;; shift = length()) {
      lookout.search(nodes(), node_count(), low - shift, high - shift, lap + shift);
      if (shift > 0 || !detail::any(high > length())) return lookout.result();
    }
  }

  /// Looks along the whole path.
  template <class X, class Y>
  CEM_INLINE auto nearest(const X& x, const Y& y) const {
    return nearest(x, y, 0, length());
  }

  /// Past the ends of an open path, these stay at the end.
  template <class Progress>
  CEM_INLINE auto at(const Progress& progress) const {
    return interpolate<detail::Common<Progress, float>>(Vertex::progress, progress);
  }
  template <class Time>
  CEM_INLINE auto at_time(const Time& time) const {
    return interpolate<detail::Common<Time, float>>(Vertex::time, time);
  }

  /// Throws InputError if the path has no points.
  void check() const;

 private:
  friend class PathBuilder;

  // The table holds a vertex for each point and one for the way back, and then a tree of stretches
  // in depth-first order. A stretch strays from its chord by at most `slack`; a leaf is a segment.
  struct Vertex {
    enum : int { x, y, heading, progress, time, size };
  };
  struct Node {
    enum : int { x, y, cos, sin, chord, slack, heading, begin, end, after, size };
  };

  template <class T>
  struct Lookout {
    T x, y;
    T bound = INFINITY;  // the nearest point is no farther
    T least_square = INFINITY;
    T progress = NAN, heading = NAN, side = NAN;

    /// All lanes walk the tree together, and skip a stretch that can help none of them.
    CEM_INLINE void search(const float* nodes, int count, const T& low, const T& high,
                           const T& lap) {
      for (int index = 0; index < count;) {
        const float* node = nodes + static_cast<std::ptrdiff_t>(index) * Node::size;
        const auto after = static_cast<int>(node[Node::after]);
        const auto overlaps = low <= node[Node::end] && high >= node[Node::begin];
        const bool leaf = after == ++index;
        if (!detail::any(overlaps)) {
          index = after;
          continue;
        }
        const T dx = x - node[Node::x], dy = y - node[Node::y];
        const T ahead = dx * node[Node::cos] + dy * node[Node::sin];
        const T left = dy * node[Node::cos] - dx * node[Node::sin];
        T along = cem::clamp(ahead, 0, node[Node::chord]);
        if (leaf) along = cem::clamp(along, low - node[Node::begin], high - node[Node::begin]);
        const T square = cem::square(ahead - along) + left * left;
        if (leaf) {
          const auto nearer = overlaps && square < least_square;
          least_square = cem::where(nearer, square, least_square);
          progress = cem::where(nearer, lap + (node[Node::begin] + along), progress);
          heading = cem::where(nearer, node[Node::heading], heading);
          side = cem::where(nearer, left, side);
          continue;
        }
        const T to_chord = cem::sqrt(square);
        const auto whole = low <= node[Node::begin] && high >= node[Node::end];
        // The factor keeps rounding from cutting off the very stretch that set the bound.
        bound =
            cem::where(whole, cem::min(bound, (to_chord + node[Node::slack]) * 1.000002F), bound);
        const T least = cem::max(to_chord - node[Node::slack], 0);
        if (!detail::any(overlaps && least <= bound && least * least < least_square)) index = after;
      }
    }

    CEM_INLINE Nearest<T> result() const {
      const T distance = cem::sqrt(least_square) + 0 * side;
      return {progress, heading, distance, cem::where(side < 0, -distance, distance)};
    }
  };

  [[nodiscard]] CEM_INLINE int segments() const { return closed || size_ <= 1 ? size_ : size_ - 1; }
  [[nodiscard]] CEM_INLINE float at_end(int part) const {
    return floats()[segments() * Vertex::size + part];
  }
  [[nodiscard]] CEM_INLINE const float* nodes() const {
    return floats() + static_cast<std::ptrdiff_t>(size_ + 1) * Vertex::size;
  }
  /// The way back is the last leaf.
  [[nodiscard]] CEM_INLINE int node_count() const { return size_ - 1 + segments(); }

  template <class T>
  CEM_INLINE T whole_laps(const T& value, float lap) const {
    return closed && lap > 0 ? lap * cem::floor(value / lap) : T(0);
  }

  template <class T>
  CEM_INLINE Pose<T> interpolate(int key, T value) const {
    const float first = floats()[key];
    value = cem::clamp(value - whole_laps(value - first, at_end(key) - first), first, at_end(key));
    const auto read = [&](const T& vertex, int part) {
      return detail::fetch(floats() + part, vertex, Vertex::size, T(0));
    };
    T from = 0;
    for (int count = segments(); count > 1; count -= count / 2) {
      const T middle = from + (count >> 1);
      from = cem::where(read(middle, key) <= value, middle, from);
    }
    const T begin = read(from, key), span = read(from + 1, key) - begin;
    const T share = cem::where(span > 0, (value - begin) / span, 1 + 0 * value);
    const T x = read(from, Vertex::x), y = read(from, Vertex::y);
    return {x + share * (read(from + 1, Vertex::x) - x),
            y + share * (read(from + 1, Vertex::y) - y), read(from, Vertex::heading) + 0 * value};
  }

  int size_ = 0;
};

}  // namespace cem
