#include "planning/plant.hpp"

#include <cmath>

#include "base/require.hpp"
#include "model/checks.hpp"
#include "planning/setup.hpp"
#include "planning/timing.hpp"

namespace cem::detail {

Plant::Plant(ModelRef planners, const MpcOptions& options, const EpisodeOptions& episodes)
    : model(episodes.plant ? *episodes.plant : AnyModel(planners)) {
  const ModelRef simulated = model;
  const ModelType& type = simulated.type();
  if (&type != &planners.type())
    refuse("the plant's type", type.name, planners.type().name, ", the model's");
  check(planners, options);
  with_context("the plant", [&] { read_bounds(simulated); });
  const Timing timing = timing_for(planners, options, {});
  const double dt = type.dt(simulated.data());
  if (dt == timing.dt && options.control_period == 0 && options.delay == 0) return;

  require_positive("the plant's dt", dt, limit::seconds);
  const double period = in_steps(timing.elapsed, dt);
  require_between("control_period, in the plant's steps,", period, 1e-4, limit::steps);
  // The fewest steps in a period that also give the delay, to a hundredth of the plant's own step.
  steps_per_call = static_cast<int>(std::ceil(period));
  const auto shorter = [&] { return period / steps_per_call; };
  while (std::abs(std::remainder(options.delay / dt, shorter())) > 0.01) ++steps_per_call;
  delay_steps =
      static_cast<int>(std::lround(std::min(options.delay / dt / shorter(), 1.0 * limit::steps)));
  if (shorter() == 1) return;
  with_context("to simulate a delay or a control period that is not a whole number of steps", [&] {
    model.set("steps", std::ceil(in_steps(episode_steps(simulated), shorter())));
    model.set("dt", dt * shorter());
  });
}

}  // namespace cem::detail
