#pragma once

// Rollouts under a network. `T` decides how many candidates or episodes one call handles: one in a
// CUDA thread, one per lane on a CPU.

#include <cstddef>
#include <cstdint>

#include "cem/detail/network.hpp"
#include "cem/detail/pricing.hpp"

namespace cem::detail {

template <class Model, class T, class Shape, class Weights>
CEM_INLINE auto policy_controller(const Shape& shape, const Weights& weights, const float* scaling,
                                  T* scratch) {
  return [&shape, &weights, scaling, scratch](int /*step*/, const StateOf<Model, T>& /*state*/,
                                              const auto& observation) {
    constexpr int inputs = sizeof observation / sizeof(T);
    constexpr int outputs = has_choices<Model> ? choice_count<Model> : control_size<Model>;
    T input[inputs];
    T control[outputs];
    disassemble(observation, [&](int i, const T& number) { input[i] = number; });
    act(shape, weights, scaling, input, inputs, control, outputs, has_choices<Model>, scratch);
    return assemble<ControlOf<Model, T>>([&](int i) { return control[i]; });
  };
}

/// The candidate is a network's weights, run from the scenario's start.
template <class Model, class T, class Shape>
CEM_INLINE void price_policy(const PricingJob& job, const Shape& shape, T* scratch, int problem,
                             int candidate, int scenario) {
  const SearchView& search = job.search;
  const Model& model = *static_cast<const Model*>(search.model);
  const Stream starts =
      start_stream(search.given[problem].scenario_key, search.round(job.iteration));
  const auto start = call_start<T>(model, starts, {static_cast<std::uint32_t>(scenario), 0});
  const auto weights = shape.hold(row_loader<T>(search.candidates.column(problem, candidate)));
  price(job, begin_at<T>(model, start), {}, 1,
        policy_controller<Model>(shape, weights, search.inputs, scratch), problem, candidate,
        scenario);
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
      model, begin_at<T>(model, start), {job.steps, parameter_stream(job.key, 0), {members}},
      policy_controller<Model>(shape, weights, job.scaling, scratch),
      [&] { return noise.normal(); }, job.traced,
      [&](int row, const T& number) {
        number.store(record + static_cast<std::ptrdiff_t>(row) * tile_size);
      });
}

}  // namespace cem::detail
