#pragma once

// Relates the seconds of the world to the steps of a model.

#include <optional>

#include "cem/any_model.hpp"

namespace cem::detail {

/// Whole if it is nearly so: 0.1 s is two steps of 0.05F.
double in_steps(double seconds, double dt);

/// The field that holds the model's step, or null if the step cannot be changed.
const Field* dt_field(const ModelType& type);

/// Of one call.
struct Timing {
  double dt;
  double elapsed;  // since the last call, in seconds like the next
  double delay;
  double elapsed_steps = 1;
  double period_steps = 1;
  double delay_steps = 0;
};

/// Throws InputError if the times do not suit the model's step.
Timing timing_for(ModelRef model, const MpcOptions& options, std::optional<double> elapsed);

}  // namespace cem::detail
