#pragma once

// Compiled ahead of a model's other code, so that a mistake gives one short error that names the
// part, and not a trace through the rollout.

#include <cstdint>
#include <type_traits>
#include <utility>

#include "cem/detail/parts.hpp"

namespace cem::detail::required {

template <class X, class Wanted>
concept Exactly = std::is_same_v<std::remove_cvref_t<X>, Wanted>;
template <class X>
concept Scalar = std::is_convertible_v<X, Single>;
template <class X>
concept Condition = std::is_convertible_v<X, Single::Flag>;
template <class X>
concept Listed = HasFields<std::remove_cvref_t<X>>;
template <class X>
concept Cost = Scalar<X> || Listed<X>;

/// Numbers of another type would not shrink with T.
template <class OfFloat, class OfChar>
inline constexpr bool made_of_t = sizeof(OfFloat) == sizeof(OfChar) * sizeof(float);

template <class Model>
constexpr bool structs() {
  static_assert(!std::is_final_v<Model> && std::is_default_constructible_v<Model>,
                "a model must be a plain struct, with a default value for each field");
  static_assert(HasFields<Model> || std::is_empty_v<Model>,
                "a model needs CEM_FIELDS(...) that lists its fields");
  static_assert(
      requires { typename StateOf<Model, Single>; },
      "a model needs: template <class T> struct State");
  static_assert(
      requires { typename ControlOf<Model, Single>; },
      "a model needs: template <class T> struct Control");
  static_assert(HasFields<StateOf<Model, Single>>, "State needs CEM_FIELDS(...)");
  static_assert(HasFields<ControlOf<Model, Single>>, "Control needs CEM_FIELDS(...)");
  static_assert(made_of_t<StateOf<Model, float>, StateOf<Model, char>>, "State must be made of T");
  static_assert(made_of_t<ControlOf<Model, float>, ControlOf<Model, char>>,
                "Control must be made of T");
  return true;
}

template <class Struct>
void full_list(const Struct& value) {
  if constexpr (HasFields<Struct>) Struct::cem_fields_must_list_every_member(value);
}

// Whether a call is valid, and its result is of that kind.
#define CEM_GIVES(call, ...) \
  (requires {                \
    { call } -> __VA_ARGS__; \
  })

/// Never called. Compiling it also compiles the bodies of the model's functions.
template <class Model, class State = StateOf<Model, Single>,
          class Control = ControlOf<Model, Single>>
auto functions(const Model& model, const State& state = {}, const Control& control = {},
               [[maybe_unused]] Random<Single>* random = nullptr,
               [[maybe_unused]] Canvas* canvas = nullptr) {
  using Bounds = ControlOf<Model, Range>;
  static_assert(has_choices<Model> || CEM_GIVES(model.bounds(), Exactly<Bounds>),
                "a model needs: Control<cem::Range> bounds() const");
  static_assert(
      !has_choices<Model> || requires { model.choices()[0]; },
      "choices must be: std::array<float, N> choices() const");
  static_assert(
      !has_randomize<Model> || requires { model.randomize(*random); },
      "randomize must be: template <class T> auto randomize(cem::Random<T>&) const");

  const CostContext<Model, Single> outcome{};
  const StepContext<Model, Single>& context = outcome;
  static_assert(CEM_GIVES(model.step(state, control, context), Exactly<State>) ||
                    CEM_GIVES(model.step(state, control), Exactly<State>),
                "a model needs: State<T> step(State<T>, Control<T>) const, a template on T");
  static_assert(CEM_GIVES(model.cost(state, control, outcome), Cost) ||
                    CEM_GIVES(model.cost(state, control), Cost),
                "a model needs: T cost(State<T>, Control<T>) const, a template on T");

  static_assert(!has_violation<Model> ||
                    CEM_GIVES(model.violation(state, control, outcome), Scalar) ||
                    CEM_GIVES(model.violation(state, control), Scalar),
                "violation must be: T violation(State<T>, Control<T>) const");
  static_assert(!has_final_cost<Model> || CEM_GIVES(model.final_cost(state, control), Scalar),
                "final_cost must be: T final_cost(State<T>, Control<T>) const");
  static_assert(!has_success<Model> || CEM_GIVES(model.success(state, control), Condition),
                "success must be: auto success(State<T>, Control<T>) const, a comparison");
  static_assert(!has_done<Model> || CEM_GIVES(model.done(state), Condition),
                "done must be: auto done(State<T>) const, a comparison");
  static_assert(!has_start<Model> || CEM_GIVES(model.start(*random), Exactly<State>),
                "start must be: State<T> start(cem::Random<T>&) const");
  static_assert(!has_observe<Model> || CEM_GIVES(model.observe(state), Listed),
                "observe must be: auto observe(State<T>) const, a struct of T with CEM_FIELDS");
  static_assert(
      !has_draw<Model> || requires { model.draw(StateOf<Model, float>{}, *canvas); },
      "draw must be: void draw(State<float>, cem::Canvas&) const");
  static_assert(
      !has_steps<Model> || requires { std::int64_t{model.steps}; },
      "steps must be a whole number, as in: int steps = 100;");

  full_list(model);
  full_list(state);
  full_list(control);
  call_step(model, state, control, context);
  call_cost(model, state, control, outcome);
  call_observe(model, state);
  call_start<Single>(model, {}, {});
  if constexpr (has_violation<Model>) call_violation(model, state, control, outcome);
  if constexpr (has_final_cost<Model>) model.final_cost(state, control);
  if constexpr (has_success<Model>) model.success(state, control);
  if constexpr (has_done<Model>) model.done(state);
}

#undef CEM_GIVES

template <class Model>
constexpr bool parts() {
  static_assert(structs<Model>());
  // Deducing the result's type is what compiles the function.
  return std::is_void_v<decltype(functions(std::declval<const Model&>()))>;
}

}  // namespace cem::detail::required
