#include "cem/path.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "base/number_table.hpp"
#include "base/require.hpp"

namespace cem {

using namespace detail;

/// Writes a path's table.
class PathBuilder {
 public:
  using Vertex = Path::Vertex;
  using Node = Path::Node;

  static std::size_t floats_for(std::size_t points) {
    return (points + 1) * Vertex::size + 2 * points * Node::size;
  }

  PathBuilder(std::span<const Path::Point> points, float* table)
      : count_(static_cast<int>(points.size())), table_(table) {
    std::fill_n(table, Vertex::size, 0.0F);
    if (points.empty()) return;
    write_vertices(points);
    write_stretch(0, 0, count_);
  }

 private:
  [[nodiscard]] float* vertex(std::ptrdiff_t index) const { return table_ + index * Vertex::size; }

  void write_vertices(std::span<const Path::Point> points) {
    double progress = 0;
    float heading = 0;
    int headed = 0;
    for (int i = 0; i <= count_; ++i) {
      const Path::Point& point = points[i % count_];
      const Path::Point& next = points[(i + 1) % count_];
      float* to = vertex(i);
      to[Vertex::x] = point.x;
      to[Vertex::y] = point.y;
      to[Vertex::progress] = static_cast<float>(progress);
      to[Vertex::time] = std::isnan(point.time) ? to[Vertex::progress] : point.time;
      const double dx = double{next.x} - point.x;
      const double dy = double{next.y} - point.y;
      progress += std::sqrt(dx * dx + dy * dy);
      // A pause keeps the heading from before it or, at the start, takes the first there is.
      if (dx != 0 || dy != 0) heading = std::atan2(static_cast<float>(dy), static_cast<float>(dx));
      if (progress > 0 || i == count_) {
        while (headed <= i) vertex(headed++)[Vertex::heading] = heading;
      }
    }
    // The way back is driven at the path's mean speed.
    const float* last = vertex(count_ - 1);
    const float stretch =
        last[Vertex::progress] > 0 ? vertex(count_)[Vertex::progress] / last[Vertex::progress] : 1;
    const float first_time = vertex(0)[Vertex::time];
    vertex(count_)[Vertex::time] =
        std::max(last[Vertex::time], first_time + (last[Vertex::time] - first_time) * stretch);
  }

  /// Writes the subtree for the segments from `begin` to `end`.
  void write_stretch(int index, int begin, int end) {
    float* node = vertex(count_ + 1) + static_cast<std::ptrdiff_t>(index) * Node::size;
    const float* from = vertex(begin);
    const auto offset = [&](int to, int axis) { return double{vertex(to)[axis]} - from[axis]; };
    const double chord = std::sqrt(square(offset(end, Vertex::x)) + square(offset(end, Vertex::y)));
    const double cos = chord > 0 ? offset(end, Vertex::x) / chord : std::cos(from[Vertex::heading]);
    const double sin = chord > 0 ? offset(end, Vertex::y) / chord : std::sin(from[Vertex::heading]);
    double stray = 0;
    for (int i = begin + 1; i < end; ++i) {
      const double ahead = offset(i, Vertex::x) * cos + offset(i, Vertex::y) * sin;
      const double left = offset(i, Vertex::y) * cos - offset(i, Vertex::x) * sin;
      stray = std::max(stray, square(ahead - std::clamp(ahead, 0.0, chord)) + square(left));
    }
    // Lookups round at the size of the progress, which is at least the size of the stretch.
    const double rounding = 1e-6 * vertex(end)[Vertex::progress];

    node[Node::x] = from[Vertex::x];
    node[Node::y] = from[Vertex::y];
    node[Node::cos] = static_cast<float>(cos);
    node[Node::sin] = static_cast<float>(sin);
    node[Node::chord] = static_cast<float>(chord);
    node[Node::slack] = static_cast<float>(std::sqrt(stray) + rounding);
    node[Node::heading] = from[Vertex::heading];
    node[Node::begin] = from[Vertex::progress];
    node[Node::end] = vertex(end)[Vertex::progress];
    node[Node::after] = static_cast<float>(index + 2 * (end - begin) - 1);
    if (end - begin == 1) return;
    // The way back is set apart at once, so that it widens no stretch of an open path.
    const int middle = end == count_ ? end - 1 : (begin + end) / 2;
    write_stretch(index + 1, begin, middle);
    write_stretch(index + 2 * (middle - begin), middle, end);
  }

  int count_;
  float* table_;
};

namespace {

void check_point(std::span<const Path::Point> points, std::size_t index) {
  const auto require = [&](bool holds, const char* part, float value, const auto&... rule) {
    if (!holds) refuse(concat(part, " of point ", index), value, rule...);
  };
  const auto [x, y, time] = points[index];
  require(std::abs(x) <= limit::magnitude, "x", x, "within ±", limit::magnitude);
  require(std::abs(y) <= limit::magnitude, "y", y, "within ±", limit::magnitude);
  require(std::isnan(time) == std::isnan(points[0].time), "the time", time,
          "given for every point or for none");
  if (std::isnan(time)) return;
  require(std::abs(time) <= limit::magnitude, "the time", time, "within ±", limit::magnitude);
  const float before = index > 0 ? points[index - 1].time : time;
  require(time >= before, "the time", time, "at least that of the point before, ", before);
}

/// UTM coordinates and Unix times are too large for a float to tell neighbouring points apart.
void require_precision(std::span<const Path::Point> points, const std::vector<double>& rounding) {
  double length = 0;
  for (std::size_t i = 1; i < points.size(); ++i)
    length += std::hypot(points[i].x - points[i - 1].x, points[i].y - points[i - 1].y);
  const std::array<double, 3> extents{length, length, points.back().time - points.front().time};
  for (std::size_t i = 0; i < rounding.size(); ++i) {
    if (rounding[i] <= std::max(0.02 * extents.at(i) / static_cast<double>(points.size()), 1e-4))
      continue;
    throw InputError(
        concat("as a float, ", std::array{"x", "y", "time"}.at(i), " would be off by up to ",
               with_digits(rounding[i], 2),
               ", which is too much for points this close; subtract an origin from it"));
  }
}

}  // namespace

void Path::reserve(int points) {
  require_between("the number of points", points, 0, limit::path_points);
  reserve_floats(PathBuilder::floats_for(points));
}

void Path::assign(const Point* points, std::size_t count) {
  require_between("the number of points", count, 0U, std::size_t{limit::path_points});
  for (std::size_t i = 0; i < count; ++i) check_point({points, count}, i);
  const PathBuilder builder({points, count}, rewrite(PathBuilder::floats_for(count)));
  size_ = static_cast<int>(count);
}

void Path::load(const char* file) {
  const NumberTable table = read_columns(
      file, {.needed = {"x", "y"}, .optional = {"time", "t"}, .most_rows = limit::path_points});
  with_context(file, [&] {
    if (table.columns > 3)
      throw InputError("the header has both 'time' and 't', but may have only one");
    std::vector<Point> points;
    for (auto row = table.numbers.begin(); row != table.numbers.end(); row += table.columns)
      points.push_back({row[0], row[1], table.columns == 3 ? row[2] : NAN});
    require_precision(points, table.rounding);
    assign(points);
  });
}

Path::Point Path::point(int index) const {
  require_between("the index of a point", index, 0, size_ - 1);
  const float* vertex = floats() + static_cast<std::ptrdiff_t>(index) * Vertex::size;
  return {vertex[Vertex::x], vertex[Vertex::y], vertex[Vertex::time]};
}

void Path::check() const {
  if (size_ == 0) throw InputError("the path is empty, but must have at least one point");
}

}  // namespace cem
