#pragma once

#include <array>
#include <optional>
#include <span>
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

  Scene(ModelRef model, std::span<const float> state);

  std::vector<Shape> shapes;
  std::optional<std::array<double, 4>> view;
  std::optional<Position> marker;
  std::optional<Position> goal;
};

}  // namespace cem::detail
