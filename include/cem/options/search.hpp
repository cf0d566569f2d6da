#pragma once

#include <cstdint>
#include <string>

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
  /// The cudaStream_t for all GPU work. Null makes a private one.
  void* cuda_stream = nullptr;
  /// The folder of compiled GPU rollouts, which may be read-only. Empty is the user's cache.
  std::string kernel_cache{};

  bool operator==(const ComputeOptions&) const = default;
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

}  // namespace cem
