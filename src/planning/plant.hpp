#pragma once

#include "cem/episodes.hpp"

namespace cem::detail {

/// The simulated robot of a closed loop. Its step divides the control period and the delay.
struct Plant {
  Plant(ModelRef planners, const MpcOptions& options, const EpisodeOptions& episodes);

  AnyModel model;
  int steps_per_call = 1;
  int delay_steps = 0;
};

}  // namespace cem::detail
