#pragma once

#include <string>
#include <type_traits>

#include "base/text.hpp"
#include "cem/options/trainer.hpp"
#include "cem/system.hpp"

namespace cem::detail {

// The options that a checkpoint stores. Each calls `visit(name, member)`. A new option's absence
// from a stored checkpoint must give the behaviour from before it existed.

/// Those that decide the course of a run, and so cannot change when it is resumed.
template <class Visit>
void for_each_fixed_option(const Visit& visit) {
  visit("seed", &TrainerOptions::seed);
  visit("samples", &TrainerOptions::samples);
  visit("elite_fraction", &TrainerOptions::elite_fraction);
  visit("tolerance", &TrainerOptions::tolerance);
  visit("covariance", &TrainerOptions::covariance);
  visit("smoothing", &TrainerOptions::smoothing);
  visit("noise", &TrainerOptions::noise);
  visit("noise_schedule", &TrainerOptions::noise_schedule);
  visit("min_spread", &TrainerOptions::min_spread);
  visit("hidden", &TrainerOptions::hidden);
  visit("activation", &TrainerOptions::activation);
  visit("spread", &TrainerOptions::spread);
  visit("scenarios", &TrainerOptions::scenarios);
  visit("searches", &TrainerOptions::searches);
  visit("exploring_iterations", &TrainerOptions::exploring_iterations);
  visit("validation_episodes", &TrainerOptions::validation_episodes);
}

/// Those too that say where it runs and when it stops. `threads` belongs to a machine, not a run.
template <class Visit>
void for_each_stored_option(const Visit& visit) {
  for_each_fixed_option(visit);
  visit("backend", &TrainerOptions::backend);
  visit("instruction_set", &TrainerOptions::instruction_set);
  visit("iterations", &TrainerOptions::iterations);
  visit("time_budget", &TrainerOptions::time_budget);
  visit("target_cost", &TrainerOptions::target_cost);
  visit("target_success", &TrainerOptions::target_success);
}

/// An option's value, for a message.
template <class Value>
std::string as_text(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return std::string(name_of(value));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return quote(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return concat(value);
  } else if constexpr (std::is_same_v<Value, std::optional<double>>) {
    return value ? concat(*value) : "none";
  } else {
    return value.empty() ? "none" : join(value, ",");
  }
}

}  // namespace cem::detail
