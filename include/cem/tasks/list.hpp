#pragma once

#include <string_view>
#include <vector>

#include "cem/any_model.hpp"

namespace cem::tasks {

struct Task {
  AnyModel model;
  std::string_view summary;
};

/// Every built-in task, under the name that the command line and policy files use.
std::vector<Task> all();

}  // namespace cem::tasks
