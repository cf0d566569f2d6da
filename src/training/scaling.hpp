#pragma once

// A search over weights near 1 works only if a network's inputs and outputs are near 1 too.

#include <cstdint>
#include <span>

#include "cem/any_model.hpp"
#include "cem/policy.hpp"

namespace cem::detail {

/// Scales each observation by what it does in pilot episodes under random controls.
Policy::Input input_scaling(ModelRef model, std::uint64_t seed);
/// The same from given observations, as rows of `size` numbers.
Policy::Input input_scaling(std::span<const float> observations, std::size_t size);

/// Makes outputs from -1 to 1 span each control's bounds, or gives each choice an output.
Policy::Output output_scaling(ModelRef model);

}  // namespace cem::detail
