#pragma once

// Finds the parts of a model, and gives the optional ones their defaults.

#include <cstdint>

#include "cem/model.hpp"

namespace cem::detail {

// A part counts as present if its name exists at all, so a wrong signature is a compile error and
// is never ignored. The name exists if inheriting it a second time makes it ambiguous.
#define CEM_OPTIONAL_PART(name)                    \
  struct Declares_##name {                         \
    int name;                                      \
  };                                               \
  template <class Model>                           \
  struct Probe_##name : Model, Declares_##name {}; \
  template <class Model>                           \
  inline constexpr bool has_##name = !requires {   \
    &Probe_##name<Model>::name;                    \
  };
CEM_OPTIONAL_PART(final_cost)
CEM_OPTIONAL_PART(success)
CEM_OPTIONAL_PART(done)
CEM_OPTIONAL_PART(start)
CEM_OPTIONAL_PART(observe)
CEM_OPTIONAL_PART(steps)
CEM_OPTIONAL_PART(draw)
CEM_OPTIONAL_PART(plan_defaults)
CEM_OPTIONAL_PART(train_defaults)
CEM_OPTIONAL_PART(Noise)
CEM_OPTIONAL_PART(violation)
CEM_OPTIONAL_PART(choices)
CEM_OPTIONAL_PART(randomize)
#undef CEM_OPTIONAL_PART

template <class Model, class T>
using StateOf = typename Model::template State<T>;
template <class Model, class T>
using ControlOf = typename Model::template Control<T>;

struct Nothing {
  static constexpr const char* cem_field_names = "";
  template <class Visitor>
  constexpr void cem_visit_fields(Visitor&& /*visit*/) const {}
};

template <class Model, class T>
struct NoiseType {
  using Type = Nothing;
};
template <class Model, class T>
requires has_Noise<Model>
struct NoiseType<Model, T> {
  using Type = typename Model::template Noise<T>;
};
template <class Model, class T>
using NoiseOf = typename NoiseType<Model, T>::Type;

/// How many numbers a struct of `T`s holds.
template <class Struct, class T = float>
inline constexpr int number_count = static_cast<int>(sizeof(Struct) / sizeof(T));
template <class Model>
inline constexpr int state_size = number_count<StateOf<Model, float>>;
template <class Model>
inline constexpr int control_size = number_count<ControlOf<Model, float>>;

/// The values that a discrete control may take, or 0.
template <class Model>
inline constexpr int choice_count = [] {
  if constexpr (has_choices<Model>) {
    static_assert(control_size<Model> == 1, "a model with `choices` must have a single control");
    return static_cast<int>(array_length<decltype(Model{}.choices())>);
  }
  return 0;
}();

/// The bounds of a discrete control are its least and greatest choice.
template <class Model>
CEM_INLINE ControlOf<Model, Range> call_bounds(const Model& model) {
  if constexpr (has_choices<Model>) {
    Range range{INFINITY, -INFINITY};
    for (const float choice : model.choices())
      range = {cem::min(choice, range.low), cem::max(choice, range.high)};
    return assemble<ControlOf<Model, Range>>(
        [&](int i) { return i == 0 ? range.low : range.high; });
  } else {
    return model.bounds();
  }
}

/// Seconds in a step. A model with no `dt` counts time in steps.
template <class Model>
CEM_INLINE double step_seconds(const Model& model) {
  if constexpr (requires { static_cast<double>(model.dt); }) {
    return model.dt;
  } else {
    return 1;
  }
}

template <class T, class Model>
CEM_INLINE auto call_randomize(const Model& model, const Stream& stream, RolloutId rollout) {
  if constexpr (has_randomize<Model>) {
    Random<T> random(stream, rollout.lanes, rollout.nominal);
    return model.randomize(random);
  } else {
    return Nothing{};
  }
}

/// The optional third argument of `step`.
template <class Model, class T>
struct StepContext {
  std::int64_t step;                                        // counted from the start of the episode
  double time;                                              // the same, in seconds
  ControlOf<Model, T> previous;                             // the control of the step before
  NoiseOf<Model, T> noise;                                  // independent standard normal numbers
  decltype(call_randomize<T>(Model{}, {}, {})) parameters;  // drawn once for the rollout
  RolloutId rollout;
};

/// The optional third argument of `cost` and `violation`.
template <class Model, class T>
struct CostContext : StepContext<Model, T> {
  StateOf<Model, T> next;
};

template <class Model, class T>
CEM_INLINE StateOf<Model, T> call_step(const Model& model, const StateOf<Model, T>& state,
                                       const ControlOf<Model, T>& control,
                                       const StepContext<Model, T>& context) {
  if constexpr (requires { model.step(state, control, context); }) {
    return model.step(state, control, context);
  } else {
    static_assert(
        requires { model.step(state, control); },
        "a model needs: State<T> step(State<T>, Control<T>) const");
    return model.step(state, control);
  }
}

template <class T, class Cost>
CEM_INLINE auto as_cost(const Cost& cost) {
  if constexpr (HasFields<Cost>) {
    return cost;
  } else {
    return T(cost);
  }
}

/// Returns a `T`, or a struct of named terms.
template <class Model, class T>
CEM_INLINE auto call_cost(const Model& model, const StateOf<Model, T>& state,
                          const ControlOf<Model, T>& control,
                          const CostContext<Model, T>& context) {
  if constexpr (requires { model.cost(state, control, context); }) {
    return as_cost<T>(model.cost(state, control, context));
  } else {
    static_assert(
        requires { model.cost(state, control); },
        "a model needs: T cost(State<T>, Control<T>) const");
    return as_cost<T>(model.cost(state, control));
  }
}

/// By how much a step breaks the model's constraints. It is 0 if it keeps them.
template <class Model, class T>
CEM_INLINE T call_violation(const Model& model, const StateOf<Model, T>& state,
                            const ControlOf<Model, T>& control,
                            const CostContext<Model, T>& context) {
  if constexpr (requires { model.violation(state, control, context); }) {
    return cem::max(T(model.violation(state, control, context)), 0);
  } else {
    static_assert(
        requires { model.violation(state, control); },
        "a constraint must be: T violation(State<T>, Control<T>) const");
    return cem::max(T(model.violation(state, control)), 0);
  }
}

template <class Model>
using CostOf = decltype(call_cost<Model, Single>(Model{}, {}, {}, {}));
template <class Model>
inline constexpr int term_count = HasFields<CostOf<Model>> ? number_count<CostOf<Model>> : 0;

template <class Model, class State>
CEM_INLINE auto call_observe(const Model& model, const State& state) {
  if constexpr (has_observe<Model>) {
    return model.observe(state);
  } else {
    return state;
  }
}

/// The fronts refuse to draw a start from a model that has none, so the zeros are never used.
template <class T, class Model>
CEM_INLINE StateOf<Model, T> call_start(const Model& model, const Stream& stream, Members members) {
  if constexpr (has_start<Model>) {
    Random<T> random(stream, members);
    return model.start(random);
  } else {
    return {};
  }
}

}  // namespace cem::detail
