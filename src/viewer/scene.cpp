#include "viewer/scene.hpp"

#include <algorithm>
#include <cmath>

#include "cem/detail/tiles.hpp"
#include "cem/grid.hpp"
#include "cem/path.hpp"
#include "model/table_access.hpp"

namespace cem::detail {
namespace {

constexpr std::size_t most_cells_a_side = 256;
constexpr int most_path_points = 2000;

/// Cells that are merged take the darkest shade among them, so that no thin wall is lost.
Scene::Scenery shade(const Grid& grid, Tone tone) {
  const std::span<const float> cells = TableAccess::contents(grid);
  const auto [low, high] = std::ranges::minmax(cells);
  const double shades_per_unit = high > low ? 9 / (double{high} - low) : 0;
  const std::size_t columns = grid.columns(), rows = grid.rows();
  const std::size_t across = std::min(columns, most_cells_a_side);
  const std::size_t up = std::min(rows, most_cells_a_side);
  std::string shades(across * up, '0');
  for (std::size_t row = 0; row < rows; ++row) {
    char* merged_row = &shades[row * up / rows * across];
    for (std::size_t column = 0; column < columns; ++column) {
      const double level = (double{cells[row * columns + column]} - low) * shades_per_unit;
      char& merged = merged_row[column * across / columns];
      merged = std::max(merged, static_cast<char>('0' + std::min(std::ceil(level), 9.0)));
    }
  }
  const double side = grid.resolution;
  return {{"grid",
           tone,
           {grid.origin_x, grid.origin_y, grid.origin_x + side * grid.columns(),
            grid.origin_y + side * grid.rows(), static_cast<double>(across)}},
          shades};
}

Scene::Scenery trace(const Path& path, double width, Tone tone) {
  std::vector<double> numbers{width};
  const auto add = [&](int index) {
    const Path::Point point = path.point(index);
    numbers.insert(numbers.end(), {point.x, point.y});
  };
  const int last = path.size() - 1;
  for (int index = 0; index < last; index += divide_up(last, most_path_points)) add(index);
  add(last);
  if (path.closed) add(0);
  return {{"path", tone, numbers}, {}};
}

class SceneCanvas final : public Canvas {
 public:
  SceneCanvas(Scene& scene, Scene::Extent extent)
      : scene_(scene), wants_scenery_(extent == Scene::Extent::with_scenery) {}

  void line(double x1, double y1, double x2, double y2, Tone tone) override {
    scene_.shapes.push_back({"line", tone, {x1, y1, x2, y2}});
  }
  void circle(double x, double y, double radius, Tone tone) override {
    scene_.shapes.push_back({"circle", tone, {x, y, radius}});
  }
  void box(double x, double y, double length, double width, double angle, Tone tone) override {
    scene_.shapes.push_back({"box", tone, {x, y, length, width, angle}});
  }
  void grid(const Grid& grid, Tone tone) override {
    if (wants_scenery_ && grid.columns() > 0) scene_.scenery.push_back(shade(grid, tone));
  }
  void path(const Path& path, double width, Tone tone) override {
    if (wants_scenery_ && path.size() > 0) scene_.scenery.push_back(trace(path, width, tone));
  }
  void view(Range x, Range y) override { scene_.view = {x.low, x.high, y.low, y.high}; }
  void marker(double x, double y) override { scene_.marker = {x, y}; }
  void goal(double x, double y) override { scene_.goal = {x, y}; }

 private:
  void any_polygon(const double* corners, int count, Tone tone) override {
    scene_.shapes.push_back({"polygon", tone, {corners, corners + count}});
  }

  Scene& scene_;
  bool wants_scenery_;
};

}  // namespace

Scene::Scene(ModelRef model, std::span<const float> state, Extent extent) {
  SceneCanvas canvas(*this, extent);
  if (model.type().draw != nullptr) model.type().draw(model.data(), state.data(), canvas);
}

}  // namespace cem::detail
