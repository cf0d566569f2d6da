#include "model/checks.hpp"

#include <algorithm>
#include <cmath>

#include "base/require.hpp"
#include "model/choices.hpp"
#include "model/table_access.hpp"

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

void check_tables(ModelRef model) {
  for (const TableField& field : model.type().tables) {
    try {
      field.check(TableAccess::in(model.data(), field));
    } catch (const InputError& error) {
      throw InputError(concat("field '", field.name, "': ", error.what()));
    }
  }
}

int ensemble_size(ModelRef model) {
  int size = 1;
  for (const TableField& field : model.type().tables) {
    if (field.members != nullptr)
      size = std::max(size, field.members(TableAccess::in(model.data(), field)));
  }
  return size;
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

void check_controls(const ModelType& type, std::string_view name, std::span<const float> controls,
                    int most_rows) {
  const std::size_t size = type.control_size();
  if (controls.empty() || controls.size() % size != 0 || controls.size() > most_rows * size) {
    refuse(concat("the length of ", name), controls.size(),
           most_rows > 1 ? concat("1 to ", most_rows, " times ") : "", size, " (",
           join(type.control_names), ")");
  }
  for (std::size_t i = 0; i < controls.size(); ++i) {
    if (std::abs(controls[i]) <= limit::magnitude) continue;
    refuse(concat("'", type.control_names[i % size], "' of ", name,
                  most_rows > 1 ? concat(" at step ", i / size) : ""),
           controls[i], "within ±", limit::magnitude);
  }
}

void clip_controls(ModelRef model, std::span<const Range> bounds, std::span<float> controls) {
  const ModelType& type = model.type();
  std::array<float, most_choices> choices{};
  if (type.choice_count > 0) type.choices(model.data(), choices.data());
  for (std::size_t i = 0; i < controls.size(); ++i) {
    const auto [low, high] = bounds[i % bounds.size()];
    controls[i] =
        nearest_choice(choices.data(), type.choice_count, cem::clamp(controls[i], low, high));
  }
}

}  // namespace cem::detail
