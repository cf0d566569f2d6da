#pragma once

#include <cstdint>
#include <vector>

#include "cem/choices.hpp"

namespace cem {

/// Where the work runs. With one build, back end and instruction set, a seed gives the same bytes
/// for any number of threads.
struct ComputeOptions {
  /// `automatic` uses a GPU if there is one.
  Backend backend = Backend::automatic;
  /// `automatic` uses the widest that the CPU has.
  InstructionSet instruction_set = InstructionSet::automatic;
  /// CPU threads; 0 uses every core that the process may run on.
  int threads = 0;
  std::uint64_t seed = 0;
};

/// The search that all three fronts share.
struct SearchOptions : ComputeOptions {
  /// Candidates in each iteration.
  int samples = 512;
  /// The share of candidates that the Gaussian is refitted to; rounded down, to at least one.
  double elite_fraction = 0.1;
  int iterations = 100;
  /// Stop once an iteration moves no mean or standard deviation by more than this share of the
  /// initial spread. 0 never stops early.
  double tolerance = 0;
  Covariance covariance = Covariance::diagonal;
  /// The weight of the refit: new = smoothing * refit + (1 - smoothing) * old.
  double smoothing = 1;
  /// Added to each standard deviation after a refit, as a share of the initial spread. 0 is none.
  double noise = 0;
  /// `decreasing` adds noise / (iteration + 1).
  NoiseSchedule noise_schedule = NoiseSchedule::decreasing;
  /// The floor under each standard deviation, as a share of the initial spread.
  double min_spread = 0.01;
};

struct MpcOptions : SearchOptions {
  MpcOptions() { iterations = 4; }

  /// Steps in a plan.
  int horizon = 25;
  /// Each call's initial standard deviation, as a share of half a control's range.
  double spread = 0.5;
  /// Rollouts averaged for each candidate. A model without `Noise` needs and gets only one.
  int rollouts = 16;
  /// Start each call from the last plan, shifted by a step, rather than from zero.
  bool warm_start = true;
};

struct TrainerOptions : SearchOptions {
  TrainerOptions() {
    iterations = 300;
    noise = 0.7;
  }

  /// The width of each hidden layer. None gives a linear policy.
  std::vector<int> hidden{16};
  Activation activation = Activation::leaky_relu;
  /// The weights' initial standard deviation.
  double spread = 1;
  /// Episodes that price each candidate, drawn afresh in each iteration.
  int scenarios = 16;
  /// Searches run side by side for the first 15% of the iterations. The best one continues.
  int searches = 16;
  /// Episodes that choose among policies. As many again give the reported score.
  int validation_episodes = 8192;
};

struct OptimizerOptions : SearchOptions {
  // The caller prices candidates on the host, where a GPU would only add copies.
  OptimizerOptions() { backend = Backend::cpu; }

  /// Bounds on each coordinate. Either may be empty, and an entry may be infinite.
  std::vector<float> lower;
  std::vector<float> upper;
};

}  // namespace cem
