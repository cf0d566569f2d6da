#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace cem {

enum class Status {
  iteration_limit,
  converged,
  /// No plan with a finite cost was found. If no candidate had one, the result holds the plan that
  /// the call started from.
  failed,
  /// The deadline left no time for more.
  deadline,
};

struct CostTerm {
  std::string_view name;
  float cost = 0;
};

struct PlanSummary {
  Status status = Status::failed;
  /// The cost of the returned plan. If the model has chance in it, this is the chosen risk over
  /// rollouts that played no part in choosing the plan.
  float cost = 0;
  int iterations = 0;
  /// Candidates whose cost was NaN or infinite.
  std::int64_t invalid = 0;
  /// Whether the plan keeps the model's constraints, in all of those rollouts and along `states`.
  /// If no candidate did, the plan is the one that broke them least.
  bool feasible = false;
  /// The model's `violation`, summed over the plan.
  float violation = 0;
  /// The model's named terms, or else one called `cost`, and then any `final_cost`. They add up to
  /// the plan's mean cost.
  std::vector<CostTerm> terms;
};

/// A plan as rows of floats, in field-list order.
struct AnyPlan : PlanSummary {
  std::vector<float> controls;  // [horizon][control]
  std::vector<float> states;    // [horizon + 1][state]
};

template <class Model>
struct Plan : PlanSummary {
  using State = typename Model::template State<float>;
  using Control = typename Model::template Control<float>;

  /// The control to send now. Like all of `controls`, it is finite and within bounds and rate
  /// limits.
  Control control{};
  /// Once the model is `done`, they go as near zero as they may.
  std::vector<Control> controls;
  /// The state in which the plan takes effect, then the state after each control, with every random
  /// number at its mean. With no delay, the first is the state that was given.
  std::vector<State> states;
};

}  // namespace cem
