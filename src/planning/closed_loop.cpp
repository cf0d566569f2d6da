#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "base/require.hpp"
#include "cem/episodes.hpp"
#include "cem/mpc.hpp"
#include "fronts/tally.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"

namespace cem {
namespace {

using namespace detail;

/// The nearest-rank percentile.
double percentile(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(values.size()))) - 1;
  std::ranges::nth_element(values, values.begin() + rank);
  return as_written(values[rank]);
}

}  // namespace

ClosedLoopScore run_closed_loop(ModelRef model, const MpcOptions& options,
                                const EpisodeOptions& episodes, const PlanObserver& on_plan) {
  const ModelType& type = model.type();
  Tally tally(type, episodes);
  Simulation simulation{.steps = episode_steps(model),
                        .key = stream_key(options.seed, Purpose::episodes),
                        .traced = tally.traced()};
  AnyMpc mpc(model, options);

  ClosedLoopScore result;
  std::vector<float>& times_ms = result.times_ms;
  const auto plan = [&](int step, const float* numbers, float* control) {
    const std::span state(numbers, type.state_size());
    if (!std::ranges::all_of(state, [](float number) { return std::isfinite(number); })) {
      // The episode runs out with NaN controls, so that the record shows where it diverged.
      std::fill_n(control, type.control_size(), std::numeric_limits<float>::quiet_NaN());
      ++result.failed_plans;
      return;
    }
    const auto start = std::chrono::steady_clock::now();
    const AnyPlan& planned = mpc.plan(model, state);
    times_ms.push_back(
        std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count());
    result.failed_plans += planned.status == Status::failed ? 1 : 0;
    std::copy_n(planned.controls.begin(), type.control_size(), control);
    if (on_plan) on_plan(step, planned, mpc);
  };

  std::vector<float> record(type.record().step(simulation.steps));
  for (; simulation.episode < tally.episodes(); ++simulation.episode) {
    mpc.reset();
    simulation.start = tally.start(simulation.episode);
    type.simulate(model.data(), simulation, plan, record.data());
    tally.add(record);
  }
  static_cast<Score&>(result) = tally.score(mpc.backend());
  result.median_ms = percentile(times_ms, 0.5);
  result.p99_ms = percentile(times_ms, 0.99);
  result.max_ms = percentile(times_ms, 1);
  return result;
}

}  // namespace cem
