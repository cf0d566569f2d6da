#pragma once

// From a planner's options to those of its search.

#include <cstddef>
#include <vector>

#include "cem/any_model.hpp"
#include "search/search.hpp"

namespace cem::detail {

/// All that a planner's memory and graphs depend on.
struct Layout {
  ComputeOptions compute;
  int samples;
  double elite_fraction;
  Covariance covariance;

  bool timed;
  SearchSpec spec;
  /// That price a plan on the host. 0 if the model has no chance in it.
  int fresh_rollouts;
  bool fresh_in_lanes;

  bool operator==(const Layout&) const = default;
};

/// Throws InputError if an option is out of range or does not suit the model.
void check(ModelRef model, const MpcOptions& options);

/// Its `compute` leaves out `kernel_cache`, which would allocate, and the seed.
Layout layout_for(ModelRef model, const MpcOptions& options);

Variation variation_for(const MpcOptions& options);

inline double for_control(const std::vector<double>& list, std::size_t control, double otherwise) {
  return list.empty() ? otherwise : list[control % list.size()];
}

}  // namespace cem::detail
