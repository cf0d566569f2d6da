#pragma once

// Reads from a model what can be wrong at run time. Each throws InputError, and allocates only
// then.

#include <span>
#include <string_view>

#include "cem/any_model.hpp"
#include "cem/random.hpp"

namespace cem::detail {

void read_bounds(ModelRef model, std::span<Range> bounds);
std::vector<Range> read_bounds(ModelRef model);

void check_tables(ModelRef model);
/// The size of the model's largest ensemble, or 1.
int ensemble_size(ModelRef model);

int episode_steps(ModelRef model);

void require_start(const ModelType& type);

void check_state(const ModelType& type, std::span<const float> state);

/// `name` is what the rows of controls are to the caller.
void check_controls(const ModelType& type, std::string_view name, std::span<const float> controls,
                    int most_rows);

/// Moves each control to the nearest that the model may be given. A NaN stays.
void clip_controls(ModelRef model, std::span<const Range> bounds, std::span<float> controls);

}  // namespace cem::detail
