#pragma once

#include <cstdint>

#include "cem/detail/parts.hpp"

namespace cem::detail {

/// Where a rollout stands.
template <class Model, class T>
struct Progression {
  StateOf<Model, T> state;
  ControlOf<Model, T> last_control;
  T cost = 0;
  T final_cost = 0;  // the part of `cost` charged at the end
  T steps = 0;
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
/// noise, and `record(step, state, control, cost, terms)` sees each step.
template <class Model, class T, class Controller, class Normal, class Recorder = RecordNothing>
CEM_INLINE Progression<Model, T> roll_out(const Model& model, Progression<Model, T> run,
                                          std::int64_t first_step, int steps,
                                          const Controller& controller, const Normal& normal,
                                          const Recorder& record = {}) {
  auto observation = call_observe(model, run.state);
  for (int step = 0; step < steps; ++step) {
    typename T::Flag running = true;
    if constexpr (has_done<Model>) {
      running = !model.done(run.state);
      if (!running.any()) break;
    }
    const ControlOf<Model, T> control = controller(step, run.state, observation);
    const StepContext<Model, T> context{
        first_step + step, run.last_control,
        assemble<NoiseOf<Model, T>>([&](int /*index*/) { return normal(); })};
    const StateOf<Model, T> next = call_step(model, run.state, control, context);
    const auto terms = call_cost(model, run.state, control, CostContext<Model, T>{context, next});
    // Adding to minus zero changes no number, so the compiler drops that first addition.
    T cost = -0.0F;
    for_each_number(terms, [&](const T& term) { cost += term; });
    record(step, run.state, control, cost, terms);
    // Observing here, and not at the top, lets the compiler reuse what `cost` worked out.
    observation = call_observe(model, next);

    if constexpr (has_done<Model>) {
      run.state = where_fields(running, next, run.state);
      run.last_control = where_fields(running, control, run.last_control);
      run.cost += cem::where(running, cost, 0);
      run.steps += cem::where(running, 1, 0);
    } else {
      run.state = next;
      run.last_control = control;
      run.cost += cost;
      run.steps = step + 1;
    }
  }
  if constexpr (has_final_cost<Model>) {
    run.final_cost = model.final_cost(run.state, run.last_control);
    run.cost += run.final_cost;
  }
  return run;
}

}  // namespace cem::detail
