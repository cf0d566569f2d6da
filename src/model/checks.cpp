#include "model/checks.hpp"

#include <cmath>

#include "base/require.hpp"

namespace cem::detail {

void read_bounds(ModelRef model, std::span<Range> bounds) {
  model.type().bounds(model.data(), bounds.data());
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    const auto [low, high] = bounds[i];
    if (-limit::magnitude <= low && low <= high && high <= limit::magnitude) continue;
    refuse(concat("the range of control '", model.type().control_names[i], "'"),
           concat("[", low, ", ", high, "]"), "in order, and within ±", limit::magnitude);
  }
}

std::vector<Range> read_bounds(ModelRef model) {
  std::vector<Range> bounds(model.type().control_size());
  read_bounds(model, bounds);
  return bounds;
}

int episode_steps(ModelRef model) {
  const ModelType& type = model.type();
  if (type.steps == nullptr) {
    throw InputError(concat(type.name, " has no member `steps`, but episodes need a length"));
  }
  const std::int64_t steps = type.steps(model.data());
  require_between("steps", steps, 1, limit::steps);
  require_between("steps times the numbers in a step",
                  steps * (type.record().step(1) - type.record().step(0)), 1,
                  limit::floats_per_episode);
  return static_cast<int>(steps);
}

void require_start(const ModelType& type) {
  if (!type.has_start)
    throw InputError(concat(type.name, " has no `start`, but episodes need one"));
}

void check_state(const ModelType& type, std::span<const float> state) {
  if (state.size() != type.state_names.size()) {
    refuse("the state's length", state.size(), type.state_size(), " (", join(type.state_names),
           ")");
  }
  for (std::size_t i = 0; i < state.size(); ++i) {
    if (!std::isfinite(state[i]))
      refuse(concat("state '", type.state_names[i], "'"), state[i], "finite");
  }
}

}  // namespace cem::detail
