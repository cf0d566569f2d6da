#pragma once

#include <string_view>
#include <vector>

#include "cem/any_model.hpp"

namespace cem::cli {

struct Task {
  AnyModel model;
  std::string_view summary;
};

std::vector<Task> built_in_tasks();

/// Throws InputError for an unknown name.
AnyModel find_task(std::string_view name);

}  // namespace cem::cli
