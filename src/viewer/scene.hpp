#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cem/any_model.hpp"

namespace cem::detail {

using Position = std::array<double, 2>;

/// What a model draws for one state. It is empty if the model has no `draw`.
struct Scene {
  struct Shape {
    const char* kind;
    Tone tone;
    std::vector<double> numbers;
  };

  /// A grid or a path, thinned to what a screen can show. page/types.d.ts names the parts.
  struct Scenery : Shape {
    std::string shades;
  };

  /// Scenery takes time in proportion to its size, so it is left out unless asked for.
  enum class Extent { shapes, with_scenery };

  Scene(ModelRef model, std::span<const float> state, Extent extent = Extent::shapes);

  std::vector<Scenery> scenery;
  std::vector<Shape> shapes;
  std::optional<std::array<double, 4>> view;
  std::optional<Position> marker;
  std::optional<Position> goal;
};

}  // namespace cem::detail
