#pragma once

// The JSON form of a policy. docs/reference.md describes it. Each function throws InputError,
// naming the part, if the policy is not valid.

#include <string>

#include "base/json.hpp"
#include "cem/policy.hpp"

namespace cem::detail {

/// Reads only `input`, `layers` and `output`, and leaves their sizes unchecked.
Policy read_network(const Node& root, bool may_be_unclipped);

Policy read_policy(const Node& root);
std::string write_policy(const Policy& policy);

}  // namespace cem::detail
