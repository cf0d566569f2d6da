#pragma once

// Runs a controller, trained or planning, through whole episodes of a model.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/mpc.hpp"
#include "cem/options.hpp"
#include "cem/policy.hpp"

namespace cem {

/// One finished episode. Numbers come in field-list order.
class Episode {
 public:
  Episode(int index, detail::RecordLayout layout, std::span<const float> record)
      : index_(index), layout_(layout), record_(record.begin(), record.end()) {}

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] int steps() const { return static_cast<int>(record_[Layout::steps]); }
  /// Of all steps, and the final cost.
  [[nodiscard]] float cost() const { return record_[Layout::cost]; }
  [[nodiscard]] float final_cost() const { return record_[Layout::final_cost]; }
  /// The model's `violation`, summed over the steps. An episode with any has no success.
  [[nodiscard]] float violation() const { return record_[Layout::violation]; }
  [[nodiscard]] bool success() const { return record_[Layout::success] != 0; }

  /// The state before a step. From `steps()` on it is the final state.
  [[nodiscard]] std::span<const float> state(int step) const {
    return part(step < steps() ? layout_.step(step) : Layout::final_state, layout_.state_size);
  }
  /// These need a step below `steps()`. There are no terms unless the model names them.
  [[nodiscard]] std::span<const float> control(int step) const {
    return part(layout_.control(step), layout_.control_size);
  }
  [[nodiscard]] float cost(int step) const { return record_[layout_.step_cost(step)]; }
  [[nodiscard]] std::span<const float> terms(int step) const {
    return part(layout_.terms(step), layout_.term_count);
  }

 private:
  using Layout = detail::RecordLayout;

  [[nodiscard]] std::span<const float> part(int first, int count) const {
    return std::span(record_).subspan(first, count);
  }

  int index_;
  Layout layout_;
  std::vector<float> record_;
};

struct EpisodeOptions {
  /// How many starts to draw from the model, if `starts` is empty.
  int episodes = 100;
  /// Start states, one after another, in field-list order.
  std::vector<float> starts;
  /// Called for each episode, in order.
  std::function<void(const Episode&)> on_episode;

  // The rest is for `run_closed_loop`. Controls are rows, as for AnyMpc.

  /// What is simulated, if it is not what the planner believes: the same type with other fields.
  std::optional<AnyModel> plant{};
  /// Where each episode's first search starts.
  std::vector<float> initial_plan{};
  /// Added to every call.
  std::vector<std::vector<float>> candidates{};
};

struct Score {
  Backend backend = Backend::cpu;
  int episodes = 0;
  /// The mean over episodes. It is finite only if every episode's cost is.
  double cost = 0;
  /// Present if the model defines `success`.
  std::optional<double> success_rate;
  /// The share of episodes that broke a constraint, if the model defines `violation`.
  std::optional<double> violation_rate{};
};

struct ClosedLoopScore : Score {
  /// The wall time of each planning call, in no order, and its summary.
  std::vector<float> times_ms;
  double median_ms = 0, p99_ms = 0, max_ms = 0;
  /// Steps at which planning failed, or at which the state was no longer finite.
  std::int64_t failed_plans = 0;
  /// These three are over the other plans.
  std::int64_t infeasible_plans = 0;
  double mean_iterations = 0;
  std::vector<CostTerm> plan_terms;
};

/// Drawn starts are never those that training used. One seed gives `evaluate` and
/// `run_closed_loop` the same starts and the same process noise.
Score evaluate(ModelRef model, const Policy& policy, const EpisodeOptions& episodes = {},
               const ComputeOptions& compute = {});

/// Sees each plan, outside the timing. It may ask the planner for its elites.
using PlanObserver = std::function<void(int step, const AnyPlan& plan, AnyMpc& planner)>;

/// Simulates the model under MPC, `options.batch` episodes at a time, with the options' delay. If
/// that or the control period is not a whole number of steps, the episode has more and shorter
/// steps.
ClosedLoopScore run_closed_loop(ModelRef model, const MpcOptions& options,
                                const EpisodeOptions& episodes = {},
                                const PlanObserver& on_plan = {});

/// Applies the same rows of controls, clipped to the bounds, in each episode. They set its length.
Score run_open_loop(ModelRef model, std::vector<float> controls,
                    const EpisodeOptions& episodes = {}, std::uint64_t seed = 0);

}  // namespace cem
