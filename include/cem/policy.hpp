#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cem/choices.hpp"

namespace cem {

/// A trained controller, with all that is needed to act:
///
///     y = layers((observation - input.offset) * input.scale)
///     control = clip(output.offset + output.scale * y, output.low, output.high)
///
/// or, for a discrete control, `output.choices[i]` for the first `i` at which `y` is largest.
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
    std::vector<float> offset{}, scale{}, low{}, high{};
    /// Empty unless the control is discrete, and then the four above play no part.
    std::vector<float> choices{};
    bool operator==(const Output&) const = default;
  };

  /// The model it was trained on, and that model's fields.
  std::string task;
  std::map<std::string, double> fields;

  Input input;
  std::vector<Layer> layers;
  Output output;

  /// The checksum of each Grid, Path and Mlp that it was trained with, as `AnyModel::tables` gives.
  std::map<std::string, std::string> tables{};

  [[nodiscard]] bool discrete() const { return !output.choices.empty(); }
  /// The length of what `act` returns.
  [[nodiscard]] std::size_t control_size() const { return discrete() ? 1 : output.low.size(); }

  /// Throws InputError, naming the file and the cause, if it is not a valid policy.
  static Policy load(const std::filesystem::path& file);
  /// Replaces the file whole or not at all.
  void save(const std::filesystem::path& file) const;

  /// Throws InputError if the observation has the wrong length or is not finite. Each call checks
  /// and copies the policy: in a control loop, use an `Actor`.
  [[nodiscard]] std::vector<float> act(std::span<const float> observation) const;

  bool operator==(const Policy&) const = default;
};

/// A copy of a policy, made ready to act with no allocation. It serves one thread at a time.
class Actor {
 public:
  /// Throws InputError if the policy's sizes disagree or a number is not finite.
  explicit Actor(const Policy& policy);
  Actor(Actor&& other) noexcept;
  Actor& operator=(Actor&& other) noexcept;
  ~Actor();

  /// Returns the control, which stays valid until the next call. Throws as `Policy::act` does.
  [[nodiscard]] std::span<const float> act(std::span<const float> observation);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

/// The names in an exported C header.
struct CNames {
  /// Begins each identifier, as in `policy_act` and `POLICY_INPUTS`. Empty takes the file's name.
  std::string prefix{};
  /// For its comments, as from `AnyModel::observation_names` and `control_names`. May be empty.
  std::vector<std::string> inputs{}, outputs{};
};

/// Writes the policy as a C99 header that needs no heap, and no library but the standard one.
/// Replaces the file whole or not at all.
void export_c(const Policy& policy, const std::filesystem::path& file, const CNames& names = {});

}  // namespace cem
