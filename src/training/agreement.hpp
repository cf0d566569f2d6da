#pragma once

// What the ranks of a team must have in common.

#include "cem/any_model.hpp"
#include "cem/checkpoint.hpp"
#include "fronts/policy_runner.hpp"
#include "training/ranks.hpp"

namespace cem::detail {

/// Of a run that is about to begin. It tries a policy on the model, to tell its code by its score.
Facts facts_of(const AnyModel& model, const Checkpoint& start, Backend backend,
               PolicyRunner& runner);

/// Of a run that has just validated its searches, and found that one the best.
Facts standing_of(const Checkpoint& now, int leader);

}  // namespace cem::detail
