#pragma once

// Prices the candidates of a search. `T` decides how many one call handles: one in a CUDA thread,
// one per lane on a CPU.

#include <cstddef>
#include <cstdint>

#include "cem/detail/job_arguments.hpp"
#include "cem/detail/rollout.hpp"

namespace cem::detail {

/// Returns a function that loads a row of a tile.
template <class T>
CEM_INLINE auto row_loader(const float* column) {
  return
      [column](int row) { return T::load(column + static_cast<std::ptrdiff_t>(row) * tile_size); };
}

/// Rolls out one scenario, which is alike in all lanes, and stores its cost and violation.
template <class Model, class T, class Controller>
CEM_INLINE void price(const PricingJob& job, const Progression<Model, T>& start, Moment moment,
                      float discount, const Controller& controller, int problem, int candidate,
                      int scenario) {
  const SearchView& search = job.search;
  const Course course{
      search.steps,
      parameter_stream(search.given[problem].scenario_key, search.round(job.iteration)),
      {{static_cast<std::uint32_t>(scenario), 0}},
      moment,
      discount};
  const float* noise = search.noise.column(problem, scenario);
  const auto end =
      roll_out(*static_cast<const Model*>(search.model), start, course, controller, [&] {
        const float value = *noise;
        noise += tile_size;
        return value;
      });
  end.cost.store(&search.costs.at(problem, candidate, scenario));
  if constexpr (has_violation<Model>)
    end.violation.store(&search.violations.at(problem, candidate, scenario));
}

/// The candidate is a sequence of controls, applied from the problem's current state.
template <class Model, class T>
CEM_INLINE void price_plan(const PricingJob& job, int problem, int candidate, int scenario) {
  const SearchView& search = job.search;
  const float* state = search.start_state(problem);
  const float* previous = search.previous_control(problem);
  const Progression<Model, T> start{
      assemble<StateOf<Model, T>>([&](int i) { return state[i]; }),
      assemble<ControlOf<Model, T>>([&](int i) { return previous[i]; })};
  const auto plan = row_loader<T>(search.controls.column(problem, candidate));
  const auto control_at = [&](int step) {
    return assemble<ControlOf<Model, T>>(
        [&](int i) { return plan(step * control_size<Model> + i); });
  };
  // A GPU thread runs in order, so it asks for each control a step before it needs it.
  ControlOf<Model, T> ahead = control_at(0);
  const auto controller = [&](int step, const auto&... /*state and observation*/) {
    if constexpr (lanes_of<T> != 1) return control_at(step);
    const ControlOf<Model, T> now = ahead;
    ahead = control_at(cem::min(step + 1, search.steps - 1));
    return now;
  };
  price(job, start, search.given[problem].start, search.settings->discount, controller, problem,
        candidate, scenario);
}

}  // namespace cem::detail
