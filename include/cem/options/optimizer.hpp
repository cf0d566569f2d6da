#pragma once

#include <vector>

#include "cem/options/search.hpp"

namespace cem {

struct OptimizerOptions : SearchOptions {
  // The caller prices candidates on the host, where a GPU would only add copies.
  OptimizerOptions() { backend = Backend::cpu; }

  /// Bounds on each coordinate. Either may be empty, and an entry may be infinite.
  std::vector<float> lower;
  std::vector<float> upper;
};

}  // namespace cem
