#pragma once

#include <cstdint>

#include "cem/detail/parts.hpp"
#include "cem/detail/record.hpp"

namespace cem::detail {

/// Where a rollout stands.
template <class Model, class T>
struct Progression {
  StateOf<Model, T> state;
  ControlOf<Model, T> last_control;
  T cost = 0;
  T final_cost = 0;  // the part of `cost` charged at the end
  T violation = 0;
  T steps = 0;
};

/// An episode's beginning. No control came before it, so the one nearest zero stands in.
template <class T, class Model>
CEM_INLINE Progression<Model, T> begin_at(const Model& model, const StateOf<Model, T>& state) {
  float ranges[2 * control_size<Model>];
  disassemble(call_bounds(model), [&](int i, float limit) { ranges[i] = limit; });
  return {state, assemble<ControlOf<Model, T>>(
                     [&](int i) { return cem::clamp(0, ranges[2 * i], ranges[2 * i + 1]); })};
}

/// What a rollout is given besides its start and its controls.
struct Course {
  int steps;
  Stream parameters;
  RolloutId rollout;
  Moment start{};
  float discount = 1;
};

template <class Struct, class Flag>
CEM_INLINE Struct where_fields(const Flag& condition, const Struct& yes, const Struct& no) {
  using T = decltype(cem::where(condition, 0, 0));
  T kept[number_count<Struct, T>];
  disassemble(no, [&](int i, const T& number) { kept[i] = number; });
  disassemble(yes,
              [&](int i, const T& number) { kept[i] = cem::where(condition, number, kept[i]); });
  return assemble<Struct>([&](int i) { return kept[i]; });
}

struct RecordNothing {
  template <class... Anything>
  CEM_INLINE void operator()(const Anything&... /*ignored*/) const {}
};

/// The one definition of an episode, for every back end and every job.
///
/// `controller(step, state, observation)` gives each control, `normal()` each number of process
/// noise, and `record(step, state, control, cost, terms, weigh)` sees each step. `weigh(cost)` is
/// what a cost of that step adds to the episode's.
template <class Model, class T, class Controller, class Normal, class Recorder = RecordNothing>
CEM_INLINE Progression<Model, T> roll_out(const Model& model, Progression<Model, T> run,
                                          const Course& course, const Controller& controller,
                                          const Normal& normal, const Recorder& record = {}) {
  const auto parameters = call_randomize<T>(model, course.parameters, course.rollout);
  auto observation = call_observe(model, run.state);
  // Lanes differ in their discount only if they can end at different steps.
  std::conditional_t<has_done<Model>, T, float> weight = 1;
  for (int step = 0; step < course.steps; ++step) {
    typename T::Flag running = true;
    if constexpr (has_done<Model>) {
      running = !model.done(run.state);
      if (!running.any()) break;
    }
    const ControlOf<Model, T> control = controller(step, run.state, observation);
    const StepContext<Model, T> context{
        course.start.step + step,
        course.start.time + step * step_seconds(model),
        run.last_control,
        assemble<NoiseOf<Model, T>>([&](int /*index*/) { return normal(); }),
        parameters,
        course.rollout};
    const StateOf<Model, T> next = call_step(model, run.state, control, context);
    const CostContext<Model, T> outcome{context, next};
    const auto terms = call_cost(model, run.state, control, outcome);
    if constexpr (has_violation<Model>) {
      run.violation += cem::where(running, call_violation(model, run.state, control, outcome), 0);
    }
    // Adding to minus zero changes no number, so the compiler drops that first addition.
    T cost = -0.0F;
    for_each_number(terms, [&](const T& term) { cost += term; });
    const auto weigh = [&](const T& part) -> T {
      if constexpr (has_done<Model>) return cem::where(running, weight * part, 0);
      return weight * part;
    };
    record(step, run.state, control, cost, terms, weigh);
    run.cost += weigh(cost);
    // Observing here, and not at the top, lets the compiler reuse what `cost` worked out.
    observation = call_observe(model, next);

    if constexpr (has_done<Model>) {
      run.state = where_fields(running, next, run.state);
      run.last_control = where_fields(running, control, run.last_control);
      weight = cem::where(running, weight * course.discount, weight);
      run.steps += cem::where(running, 1, 0);
    } else {
      run.state = next;
      run.last_control = control;
      weight *= course.discount;
      run.steps = step + 1;
    }
  }
  if constexpr (has_final_cost<Model>) {
    run.final_cost = weight * T(model.final_cost(run.state, run.last_control));
    run.cost += run.final_cost;
  }
  return run;
}

template <class Model>
inline constexpr RecordLayout record_layout{state_size<Model>, control_size<Model>,
                                            term_count<Model>};

/// Rolls out an episode and writes it as RecordLayout says, through `write(index, number)`.
/// `add_term(index, number)` gets what each term of each step adds to the cost.
template <class Model, class T, class Controller, class Normal, class Writer,
          class Adder = RecordNothing>
CEM_INLINE void record_episode(const Model& model, const Progression<Model, T>& start,
                               const Course& course, const Controller& controller,
                               const Normal& normal, bool traced, const Writer& write,
                               const Adder& add_term = {}) {
  constexpr RecordLayout layout = record_layout<Model>;
  const auto write_all = [&](int first, const auto& values) {
    disassemble(values, [&](int i, const T& number) { write(first + i, number); });
  };
  const auto record = [&](int step, const auto& state, const auto& control, const T& cost,
                          const auto& terms, const auto& weigh) {
    disassemble(terms, [&](int i, const T& term) { add_term(i, weigh(term)); });
    if (!traced) return;
    write_all(layout.step(step), state);
    write_all(layout.control(step), control);
    write(layout.step_cost(step), cost);
    if constexpr (term_count<Model> != 0) write_all(layout.terms(step), terms);
  };
  const auto end = roll_out(model, start, course, controller, normal, record);
  T success = 0;
  if constexpr (has_success<Model>) {
    success = cem::where(model.success(end.state, end.last_control) && end.violation == 0, 1, 0);
  }
  write(RecordLayout::cost, end.cost);
  write(RecordLayout::final_cost, end.final_cost);
  write(RecordLayout::violation, end.violation);
  write(RecordLayout::success, success);
  write(RecordLayout::steps, end.steps);
  write_all(RecordLayout::final_state, end.state);
}

}  // namespace cem::detail
