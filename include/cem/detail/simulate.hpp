#pragma once

#include <cstddef>

#include "cem/detail/rollout.hpp"
#include "cem/detail/search_view.hpp"

namespace cem::detail {

template <class Struct>
Struct load_struct(const float* from) {
  return assemble<Struct>([&](int i) { return from[i]; });
}

/// A controller that takes each control from a list of them.
template <class Model, class T>
auto following(const float* controls) {
  return [controls](int step, const auto&... /*state and observation*/) {
    return load_struct<ControlOf<Model, T>>(controls + std::ptrdiff_t{step} * control_size<Model>);
  };
}

/// Runs a Simulation in each lane, and writes row `i` of its record at `record[i * stride]`.
template <class T, class Model, class Controller>
void simulate(const Model& model, const Simulation& simulation, Members members,
              const Controller& controller, float* record, std::ptrdiff_t stride) {
  auto start =
      begin_at<T>(model, simulation.start != nullptr
                             ? load_struct<StateOf<Model, T>>(simulation.start)
                             : call_start<T>(model, start_stream(simulation.key, 0), members));
  if (simulation.previous != nullptr)
    start.last_control = load_struct<ControlOf<Model, T>>(simulation.previous);
  Random<T> noise(noise_stream(simulation.key, 0), members, simulation.nominal);
  noise.skip_normals(simulation.normals_used);
  const Course course{simulation.steps,
                      parameter_stream(simulation.key, 0),
                      {members, simulation.nominal},
                      simulation.moment,
                      simulation.discount};
  const auto write = [&](int row, const T& number) { number.store(record + row * stride); };
  T sums[number_count<CostOf<Model>>] = {};
  record_episode(
      model, start, course, controller, [&] { return noise.normal(); }, simulation.traced, write,
      [&](int term, const T& cost) { sums[term] += cost; });
  if (!simulation.summed) return;
  int row = record_layout<Model>.step(simulation.traced ? simulation.steps : 0);
  for (const T& sum : sums) write(row++, sum);
}

}  // namespace cem::detail
