#pragma once

// The three uses of a rollout. `T` decides how many candidates or episodes one call handles: one
// in a CUDA thread, one per lane on a CPU.

#include <cstddef>
#include <cstdint>

#include "cem/detail/job_arguments.hpp"
#include "cem/detail/network.hpp"
#include "cem/detail/record.hpp"
#include "cem/detail/rollout.hpp"

namespace cem::detail {

/// Returns a function that loads a row of a tile.
template <class T>
CEM_INLINE auto row_loader(const float* column) {
  return
      [column](int row) { return T::load(column + static_cast<std::ptrdiff_t>(row) * tile_size); };
}

/// Returns a function that gives the scenario's next number of process noise, alike in all lanes.
CEM_INLINE auto noise_reader(const float*& cursor) {
  return [&cursor] {
    const float value = *cursor;
    cursor += tile_size;
    return value;
  };
}

/// An episode's beginning. No control came before it, so the one nearest zero stands in.
template <class T, class Model>
CEM_INLINE Progression<Model, T> begin_at(const Model& model, const StateOf<Model, T>& state) {
  float ranges[2 * control_size<Model>];
  disassemble(model.bounds(), [&](int i, float limit) { ranges[i] = limit; });
  return {state, assemble<ControlOf<Model, T>>(
                     [&](int i) { return cem::clamp(0, ranges[2 * i], ranges[2 * i + 1]); })};
}

template <class Model, class T, class Shape, class Weights>
CEM_INLINE auto policy_controller(const Shape& shape, const Weights& weights, const float* scaling,
                                  T* scratch) {
  return [&shape, &weights, scaling, scratch](int /*step*/, const StateOf<Model, T>& /*state*/,
                                              const auto& observation) {
    constexpr int inputs = sizeof observation / sizeof(T);
    T input[inputs];
    T control[control_size<Model>];
    disassemble(observation, [&](int i, const T& number) { input[i] = number; });
    act(shape, weights, scaling, input, inputs, control, control_size<Model>, scratch);
    return assemble<ControlOf<Model, T>>([&](int i) { return control[i]; });
  };
}

/// Rolls out an episode and writes it as RecordLayout says, through `write(index, number)`.
template <class Model, class T, class Controller, class Normal, class Writer>
CEM_INLINE void record_episode(const Model& model, const Progression<Model, T>& start,
                               std::int64_t first_step, int steps, const Controller& controller,
                               const Normal& normal, bool traced, const Writer& write) {
  constexpr RecordLayout layout{state_size<Model>, control_size<Model>, term_count<Model>};
  const auto write_all = [&](int first, const auto& values) {
    disassemble(values, [&](int i, const T& number) { write(first + i, number); });
  };
  const auto end = roll_out(model, start, first_step, steps, controller, normal,
                            [&](int step, const auto& state, const auto& control, const T& cost,
                                [[maybe_unused]] const auto& terms) {
                              if (!traced) return;
                              write_all(layout.step(step), state);
                              write_all(layout.control(step), control);
                              write(layout.step_cost(step), cost);
                              if constexpr (term_count < Model >> 0)
                                write_all(layout.terms(step), terms);
                            });
  T success = 0;
  if constexpr (has_success<Model>) {
    success = cem::where(model.success(end.state, end.last_control), 1, 0);
  }
  write(RecordLayout::cost, end.cost);
  write(RecordLayout::final_cost, end.final_cost);
  write(RecordLayout::success, success);
  write(RecordLayout::steps, end.steps);
  write_all(RecordLayout::final_state, end.state);
}

/// The candidate is a sequence of controls, applied from the problem's current state.
template <class Model, class T>
CEM_INLINE void price_plan(const PricingJob& job, int problem, int candidate, int scenario) {
  constexpr int controls = control_size<Model>;
  const SearchView& search = job.search;
  const float* inputs =
      search.inputs + static_cast<std::ptrdiff_t>(problem) * (state_size<Model> + controls);
  const Progression<Model, T> start{
      assemble<StateOf<Model, T>>([&](int i) { return inputs[i]; }),
      assemble<ControlOf<Model, T>>([&](int i) { return inputs[state_size<Model> + i]; })};
  const auto plan = row_loader<T>(search.candidates.column(problem, candidate));
  const auto controller = [&](int step, const auto&... /*state and observation*/) {
    return assemble<ControlOf<Model, T>>([&](int i) { return plan(step * controls + i); });
  };
  const float* noise = search.noise.column(0, scenario);
  roll_out(*static_cast<const Model*>(search.model), start, search.settings->first_step,
           search.steps, controller, noise_reader(noise))
      .cost.store(&search.costs.at(problem, candidate, scenario));
}

/// The candidate is a network's weights, run from the scenario's start.
template <class Model, class T, class Shape>
CEM_INLINE void price_policy(const PricingJob& job, const Shape& shape, T* scratch, int problem,
                             int candidate, int scenario) {
  const SearchView& search = job.search;
  const Model& model = *static_cast<const Model*>(search.model);
  const Stream starts = start_stream(search.settings->scenario_key, search.round(job.iteration));
  const auto start = call_start<T>(model, starts, {static_cast<std::uint32_t>(scenario), 0});
  const auto weights = shape.hold(row_loader<T>(search.candidates.column(problem, candidate)));
  const float* noise = search.noise.column(0, scenario);
  roll_out(model, begin_at<T>(model, start), 0, search.steps,
           policy_controller<Model>(shape, weights, search.inputs, scratch), noise_reader(noise))
      .cost.store(&search.costs.at(problem, candidate, scenario));
}

/// One policy; each lane has its own start and its own noise.
template <class Model, class T, class Shape>
CEM_INLINE void run_episode(const EpisodeJob& job, const Shape& shape, T* scratch, int episode) {
  const Model& model = *static_cast<const Model*>(job.model);
  const Members members{static_cast<std::uint32_t>(job.first_episode + episode), 1};
  const auto start = job.starts.data != nullptr
                         ? assemble<StateOf<Model, T>>(row_loader<T>(job.starts.column(0, episode)))
                         : call_start<T>(model, start_stream(job.key, 0), members);
  const auto weights = shape.hold([from = job.weights](int i) { return T(from[i]); });
  Random<T> noise(noise_stream(job.key, 0), members);
  float* record = job.records.column(0, episode);
  record_episode(
      model, begin_at<T>(model, start), 0, job.steps,
      policy_controller<Model>(shape, weights, job.scaling, scratch),
      [&] { return noise.normal(); }, job.traced,
      [&](int row, const T& number) {
        number.store(record + static_cast<std::ptrdiff_t>(row) * tile_size);
      });
}

}  // namespace cem::detail
