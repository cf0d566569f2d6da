#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/policy.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// A policy in the flat form that network.hpp evaluates.
struct PackedPolicy {
  NetworkShape network;
  std::vector<float> weights;
  std::vector<float> scaling;
};

/// Throws InputError unless there are `length` finite numbers, and allocates only then.
void check_numbers(std::string_view name, std::span<const float> numbers, std::size_t length,
                   std::string_view one_for);

/// Throws InputError, naming the part, if the policy's sizes disagree or a number is not finite.
PackedPolicy pack(const Policy& policy);

/// The policy, clipped to the model's bounds as well as its own, or with each choice moved to the
/// model's nearest. Throws InputError if it is not valid, or has other numbers of inputs, outputs
/// or choices than the model.
Policy fit_to(ModelRef model, Policy policy);

std::vector<Policy::Layer> unpack_layers(const NetworkShape& network,
                                         std::span<const float> weights);

}  // namespace cem::detail
