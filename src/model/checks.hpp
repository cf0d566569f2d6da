#pragma once

// Reads from a model what can be wrong at run time. Each throws InputError, and allocates only
// then.

#include <span>

#include "cem/any_model.hpp"
#include "cem/random.hpp"

namespace cem::detail {

void read_bounds(ModelRef model, std::span<Range> bounds);
std::vector<Range> read_bounds(ModelRef model);

int episode_steps(ModelRef model);

void require_start(const ModelType& type);

void check_state(const ModelType& type, std::span<const float> state);

}  // namespace cem::detail
