#pragma once

#include <string>
#include <vector>

#include "cem/any_model.hpp"

namespace cem {

struct Finding {
  enum class Kind {
    /// Bounds that are crossed or infinite, an empty table, or a bad `steps` or `dt`.
    bad_field,
    /// A state, an observation or a cost that is NaN or infinite.
    not_finite,
    constant_start,
    /// A control that never changes the state.
    idle_control,
    /// A back end or an instruction set that fails, or that computes something else than the rest.
    disagreement,
  };
  Kind kind;
  std::string message;
};

/// Looks for the usual mistakes, by running the model from its starts under random controls.
/// A model with no `start` begins at zero. One with no `start` or `steps` runs on no back end.
std::vector<Finding> check(ModelRef model);

}  // namespace cem
