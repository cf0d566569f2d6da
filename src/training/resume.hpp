#pragma once

// Between a running search and a checkpoint.

#include <vector>

#include "cem/any_model.hpp"
#include "cem/checkpoint.hpp"
#include "search/search.hpp"

namespace cem::detail {

/// Throws InputError, naming the difference, unless this model and these options continue the run.
void check_resumable(const Checkpoint& checkpoint, const AnyModel& model,
                     const TrainerOptions& options);

std::vector<Checkpoint::Gaussian> gaussians_of(const Search& search);

/// Puts a search that has just restarted where the checkpoint's was. Throws InputError if the sizes
/// of the two disagree.
void restore(Search& search, const Checkpoint& checkpoint);

}  // namespace cem::detail
