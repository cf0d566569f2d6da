#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/fields.hpp"
#include "cem/options.hpp"

namespace cem {

enum class Status {
  iteration_limit,
  converged,
  /// No plan with a finite cost was found. If no candidate had one, the result holds the plan that
  /// the call started from.
  failed,
};

struct PlanSummary {
  Status status = Status::failed;
  /// The cost of the returned plan. Under process noise it is the mean over noise that played no
  /// part in choosing the plan.
  float cost = 0;
  int iterations = 0;
  /// Candidates whose cost was NaN or infinite.
  std::int64_t invalid = 0;
};

/// A plan as rows of floats, in field-list order.
struct AnyPlan : PlanSummary {
  std::vector<float> controls;  // [horizon][control]
  std::vector<float> states;    // [horizon + 1][state]
};

/// `Mpc` for a model whose type is known only at run time.
class AnyMpc {
 public:
  AnyMpc(ModelRef model, const MpcOptions& options);
  AnyMpc(AnyMpc&& other) noexcept;
  AnyMpc& operator=(AnyMpc&& other) noexcept;
  ~AnyMpc();

  const AnyPlan& plan(ModelRef model, std::span<const float> state);
  /// The predicted states of evenly spaced elites of the last call, best first, each like
  /// AnyPlan::states. It allocates.
  std::vector<std::vector<float>> elite_states(int most);
  void reset();
  [[nodiscard]] Backend backend() const;

 private:
  class Planner;
  std::unique_ptr<Planner> planner_;
};

template <class Model>
struct Plan : PlanSummary {
  using State = typename Model::template State<float>;
  using Control = typename Model::template Control<float>;

  /// The control to apply now. Like all of `controls`, it is finite and within bounds.
  Control control{};
  /// Once the model is `done`, they are as near zero as the bounds allow.
  std::vector<Control> controls;
  /// The given state, then the state after each control, with no process noise.
  std::vector<State> states;
};

/// Receding-horizon control. Construction does all allocation and compilation.
/// One thread at a time may use a planner.
template <class Model>
class Mpc {
 public:
  using State = typename Plan<Model>::State;
  using Control = typename Plan<Model>::Control;

  explicit Mpc(const Model& model = {}) : Mpc(model, plan_defaults(model)) {}
  Mpc(const Model& model, const MpcOptions& options) : planner_(model, options) {
    plan_.controls.resize(options.horizon);
    plan_.states.resize(options.horizon + 1);
  }

  /// Plans from `state`, on the understanding that the last call's control was applied for one
  /// step. The model's fields may differ from call to call. The result is valid until the next.
  ///
  /// Throws InputError, and changes nothing, if the state or the bounds are not valid.
  const Plan<Model>& plan(const Model& model, const State& state) {
    float numbers[sizeof(State) / sizeof(float)];
    detail::disassemble(state, [&](int i, float number) { numbers[i] = number; });
    const AnyPlan& flat = planner_.plan(model, numbers);
    static_cast<PlanSummary&>(plan_) = flat;
    unflatten(flat.controls.data(), plan_.controls);
    unflatten(flat.states.data(), plan_.states);
    plan_.control = plan_.controls.front();
    return plan_;
  }

  /// Forgets everything: the next call gives what a new planner's would.
  void reset() { planner_.reset(); }

  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const { return planner_.backend(); }

 private:
  template <class Struct>
  static void unflatten(const float* numbers, std::vector<Struct>& rows) {
    for (Struct& row : rows)
      detail::for_each_number(row, [&](float& number) { number = *numbers++; });
  }

  AnyMpc planner_;
  Plan<Model> plan_;
};

}  // namespace cem
