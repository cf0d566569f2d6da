#pragma once

#include <vector>

#include "cem/options/search.hpp"

namespace cem {

struct MpcOptions : SearchOptions {
  MpcOptions() { iterations = 4; }

  /// Steps in a plan.
  int horizon = 25;
  /// Each call's initial standard deviation, as a share of half a control's range.
  double spread = 0.5;
  /// Rollouts averaged for each candidate. A model without `Noise` needs and gets only one.
  int rollouts = 16;
  /// Start each call from the last plan, shifted by a step, rather than from zero.
  bool warm_start = true;
};

}  // namespace cem
