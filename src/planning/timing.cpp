#include "planning/timing.hpp"

#include <algorithm>
#include <cmath>

#include "base/require.hpp"

namespace cem::detail {

double in_steps(double seconds, double dt) {
  const double steps = seconds / dt;
  const double whole = std::round(steps);
  return std::abs(steps - whole) < 1e-5 * (1 + whole) ? whole : steps;
}

const Field* dt_field(const ModelType& type) {
  const auto field = std::ranges::find(type.fields, "dt", &Field::name);
  return field != type.fields.end() && !field->whole ? &*field : nullptr;
}

Timing timing_for(ModelRef model, const MpcOptions& options, std::optional<double> elapsed) {
  const double dt = model.type().dt(model.data());
  const double period = options.control_period > 0 ? options.control_period : dt;
  Timing timing{dt, elapsed.value_or(period), options.delay};
  if (!elapsed && options.control_period == 0 && options.delay == 0 && options.rate_limit.empty())
    return timing;

  require_positive("the model's dt", dt, limit::seconds);
  timing.elapsed_steps = in_steps(timing.elapsed, dt);
  timing.period_steps = in_steps(period, dt);
  timing.delay_steps = in_steps(options.delay, dt);
  require_between("control_period, in the model's steps,", timing.period_steps, 1e-4,
                  options.horizon);
  require_between("delay, in steps or control periods,",
                  timing.delay_steps / std::min(timing.period_steps, 1.0), 0, limit::delayed_calls);
  if (timing.delay_steps != std::floor(timing.delay_steps) && dt_field(model.type()) == nullptr)
    refuse("delay", options.delay, "a whole number of steps, as the model has no field `dt`");
  return timing;
}

}  // namespace cem::detail
