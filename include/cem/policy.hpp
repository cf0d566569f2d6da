#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "cem/choices.hpp"

namespace cem {

/// A trained controller, with all that is needed to act:
///
///     y = layers((observation - input.offset) * input.scale)
///     control = clip(output.offset + output.scale * y, output.low, output.high)
struct Policy {
  struct Layer {
    std::vector<std::vector<float>> weight;  // a row per output
    std::vector<float> bias;
    Activation activation = Activation::linear;
    bool operator==(const Layer&) const = default;
  };
  struct Input {
    std::vector<float> offset, scale;
    bool operator==(const Input&) const = default;
  };
  struct Output {
    std::vector<float> offset, scale, low, high;
    bool operator==(const Output&) const = default;
  };

  /// The model it was trained on, and that model's fields.
  std::string task;
  std::map<std::string, double> fields;

  Input input;
  std::vector<Layer> layers;
  Output output;

  /// Throws InputError, naming the file and the cause, if it is not a valid policy.
  static Policy load(const std::filesystem::path& file);
  /// Replaces the file whole or not at all.
  void save(const std::filesystem::path& file) const;

  /// Throws InputError if the observation has the wrong length or is not finite.
  [[nodiscard]] std::vector<float> act(std::span<const float> observation) const;

  bool operator==(const Policy&) const = default;
};

}  // namespace cem
