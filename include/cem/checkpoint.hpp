#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cem/options/trainer.hpp"
#include "cem/policy.hpp"

namespace cem {

/// How a policy does on the validation episodes, which are the same throughout a run.
struct Validation {
  double cost = 0;
  /// Present if the model defines `success`.
  std::optional<double> success_rate;
  /// The mean over episodes, if the model defines `violation`.
  std::optional<double> violation{};
};

/// All that a trainer needs to go on exactly where another left off. Weights lie layer by layer and
/// unit by unit: a unit's bias, then a weight for each of its inputs.
struct Checkpoint {
  struct Gaussian {
    std::vector<float> mean, stddev;
    /// Lower triangles, column by column. Empty for a diagonal covariance.
    std::vector<double> covariance;
    std::vector<float> factor;
  };
  struct Champion {
    std::vector<float> weights;
    Validation validation;
  };
  /// `exploring` has `options.searches` searches, and the others have one.
  enum class Phase { exploring, refining, converged };

  TrainerOptions options;
  /// The policy that the run began from, which fixes its task, fields, shape and scaling.
  Policy start;
  /// Iterations between validations, after exploring.
  int validation_interval = 0;

  int iteration = 0;
  Phase phase = Phase::exploring;
  std::vector<Gaussian> searches;
  /// The best policy so far, if any has been validated.
  std::optional<Champion> champion;

  /// Throws InputError, naming the file and the cause, if it is damaged or is not a checkpoint.
  static Checkpoint load(const std::filesystem::path& file);
  /// Replaces the file whole or not at all.
  void save(const std::filesystem::path& file) const;
};

}  // namespace cem
