#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cem/any_mpc.hpp"
#include "cem/fields.hpp"

namespace cem {

/// Receding-horizon control. Construction does all allocation and compilation.
///
/// A call that throws InputError changes nothing. One thread at a time may use a planner.
/// `problem` picks one of a batch.
template <class Model>
class Mpc {
 public:
  using State = typename Plan<Model>::State;
  using Control = typename Plan<Model>::Control;

  explicit Mpc(const Model& model = {}) : Mpc(model, plan_defaults(model)) {}
  Mpc(const Model& model, const MpcOptions& options)
      : planner_(model, options), terms_(ModelRef(model).type().term_names.size() + 2) {
    make_room();
  }

  /// Plans from `state`, on the understanding that the last call's control was sent and that one
  /// control period has passed. The model's fields may differ from call to call. The result is
  /// valid until the next call.
  const Plan<Model>& plan(const Model& model, const State& state) {
    return unflatten(planner_.plan(model, flatten(std::span(&state, 1))), plans_.front());
  }

  /// The same for each problem of `options.batch`.
  std::span<const Plan<Model>> plan_batch(const Model& model, std::span<const State> states) {
    const std::span<const AnyPlan> flat = planner_.plan_batch(model, flatten(states));
    for (std::size_t i = 0; i < flat.size(); ++i) unflatten(flat[i], plans_[i]);
    return plans_;
  }

  // These four are for the next call only. A sequence shorter than the horizon holds its last
  // control, and all are brought within the bounds and rate limits.

  /// The time since the last call, if it is not the control period.
  void set_elapsed(double seconds) { planner_.set_elapsed(seconds); }
  /// What was really sent last: before the first call, or in place of the last call's control.
  void set_applied_control(const Control& control, int problem = 0) {
    planner_.set_applied_control(flatten(std::span(&control, 1)), problem);
  }
  /// Starts the search here, in place of the warm start.
  void set_initial_plan(std::span<const Control> controls, int problem = 0) {
    planner_.set_initial_plan(flatten(controls), problem);
  }
  /// Competes with the sampled candidates, as a braking plan or a policy's proposal might.
  void add_candidate(std::span<const Control> controls, int problem = 0) {
    planner_.add_candidate(flatten(controls), problem);
  }

  /// Prices the controls as the last call priced its plan, and changes nothing. They are clipped to
  /// the bounds, but meet no delay or rate limit. The result is valid until the next `roll_out`.
  const Plan<Model>& roll_out(const Model& model, const State& state,
                              std::span<const Control> controls, int problem = 0) {
    float start[sizeof(State) / sizeof(float)];
    detail::disassemble(state, [&](int i, float number) { start[i] = number; });
    return unflatten(planner_.roll_out(model, start, flatten(controls), problem), rolled_out_);
  }

  /// The predicted states of evenly spaced elites of the last call, best first. It allocates.
  std::vector<std::vector<State>> elite_states(int most, int problem = 0) {
    std::vector<std::vector<State>> result;
    for (const std::vector<float>& states : planner_.elite_states(most, problem))
      unflatten(states, result.emplace_back());
    return result;
  }

  /// Forgets all but the options: the next call gives what a new planner's would.
  void reset() { planner_.reset(); }
  void reset(int problem) { planner_.reset(problem); }

  /// Keeps the warm start. New values allocate nothing, unless they change a size, the method or
  /// where the work runs, lengthen the delay, or turn a deadline, a period or a rate limit on or
  /// off.
  void set_options(const MpcOptions& options) {
    planner_.set_options(options);
    make_room();
  }
  [[nodiscard]] const MpcOptions& options() const { return planner_.options(); }

  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const { return planner_.backend(); }

 private:
  void make_room() {
    const std::size_t horizon = options().horizon;
    const auto reserve = [&](Plan<Model>& plan) {
      plan.controls.reserve(horizon);
      plan.states.reserve(horizon + 1);
      plan.terms.reserve(terms_);
    };
    plans_.resize(options().batch);
    for (Plan<Model>& plan : plans_) reserve(plan);
    reserve(rolled_out_);
    numbers_.reserve((plans_.size() * sizeof(State) + horizon * sizeof(Control)) / sizeof(float));
  }

  template <class Struct>
  std::span<const float> flatten(std::span<const Struct> rows) {
    numbers_.clear();
    for (const Struct& row : rows)
      detail::for_each_number(row, [&](float number) { numbers_.push_back(number); });
    return numbers_;
  }

  template <class Struct>
  static void unflatten(const std::vector<float>& numbers, std::vector<Struct>& rows) {
    rows.resize(numbers.size() * sizeof(float) / sizeof(Struct));
    const float* next = numbers.data();
    for (Struct& row : rows) detail::for_each_number(row, [&](float& number) { number = *next++; });
  }

  static const Plan<Model>& unflatten(const AnyPlan& flat, Plan<Model>& plan) {
    static_cast<PlanSummary&>(plan) = flat;
    unflatten(flat.controls, plan.controls);
    unflatten(flat.states, plan.states);
    plan.control = plan.controls.front();
    return plan;
  }

  AnyMpc planner_;
  std::size_t terms_;
  std::vector<Plan<Model>> plans_;
  Plan<Model> rolled_out_;
  std::vector<float> numbers_;
};

}  // namespace cem
