#pragma once

// Runs a controller, trained or planning, through whole episodes of a model.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/options.hpp"
#include "cem/policy.hpp"

namespace cem {

/// One finished episode. Its spans are valid during the callback that receives it.
struct Episode {
  int index = 0;
  int steps = 0;
  float cost = 0;  // of all steps, and the final cost
  float final_cost = 0;
  bool success = false;
  std::span<const float> final_state;
  /// For each step: the state before it, the control applied, and its cost.
  std::span<const float> trace;
};

struct EpisodeOptions {
  /// How many starts to draw from the model, if `starts` is empty.
  int episodes = 100;
  /// Start states, one after another, in field-list order.
  std::vector<float> starts;
  /// Called for each episode, in order.
  std::function<void(const Episode&)> on_episode;
};

struct Score {
  Backend backend = Backend::cpu;
  int episodes = 0;
  /// The mean over episodes. It is finite only if every episode's cost is.
  double cost = 0;
  /// Present if the model defines `success`.
  std::optional<double> success_rate;
};

struct ClosedLoopScore : Score {
  /// The wall time of one planning call.
  double median_ms = 0, p99_ms = 0, max_ms = 0;
  /// Calls whose status was `failed`.
  std::int64_t failed_plans = 0;
};

/// Drawn starts are never those that training used. One seed gives `evaluate` and
/// `run_closed_loop` the same starts and the same process noise.
Score evaluate(ModelRef model, const Policy& policy, const EpisodeOptions& episodes = {},
               const ComputeOptions& compute = {});

/// Simulates the model under MPC, planning afresh at every step.
ClosedLoopScore run_closed_loop(ModelRef model, const MpcOptions& options,
                                const EpisodeOptions& episodes = {});

}  // namespace cem
