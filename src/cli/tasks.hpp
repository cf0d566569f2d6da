#pragma once

#include <string_view>

#include "cem/any_model.hpp"
#include "cem/policy.hpp"

namespace cem::cli {

/// Throws InputError for an unknown name.
AnyModel find_task(std::string_view name);

/// The task that the policy in `file` was trained on, with its fields as they were then.
AnyModel task_of(const Policy& policy, std::string_view file);

}  // namespace cem::cli
