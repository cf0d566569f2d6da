#pragma once

#include <span>
#include <vector>

#include "cem/policy.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// A policy in the flat form that network.hpp evaluates.
struct PackedPolicy {
  NetworkShape network;
  std::vector<float> weights;
  std::vector<float> scaling;
};

/// Throws InputError, naming the part, if the policy's sizes disagree or a number is not finite.
PackedPolicy pack(const Policy& policy);

std::vector<Policy::Layer> unpack_layers(const NetworkShape& network,
                                         std::span<const float> weights);

}  // namespace cem::detail
