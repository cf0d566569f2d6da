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
#undef CEM_OPTIONAL_PART

template <class Model, class T>
using StateOf = typename Model::template State<T>;
template <class Model, class T>
using ControlOf = typename Model::template Control<T>;

struct NoNoise {
  static constexpr const char* cem_field_names = "";
  template <class Visitor>
  constexpr void cem_visit_fields(Visitor&& /*visit*/) const {}
};

template <class Model, class T>
struct NoiseType {
  using Type = NoNoise;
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

/// The optional third argument of `step`.
template <class Model, class T>
struct StepContext {
  std::int64_t step;             // counted from the start of the episode
  ControlOf<Model, T> previous;  // the control of the step before
  NoiseOf<Model, T> noise;       // independent standard normal numbers
};

/// The optional third argument of `cost`.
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
