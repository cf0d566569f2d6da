#pragma once

// A policy crosses as a dict, with the names of the Python class's attributes.

#include "binding/common.hpp"
#include "cem/policy.hpp"

namespace cem::python {

Policy policy_from(const Record& record);
Record record_of(const Policy& policy);

}  // namespace cem::python
