#pragma once

// Between a running search and a checkpoint.

#include <span>
#include <string_view>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/checkpoint.hpp"
#include "search/search.hpp"

namespace cem::detail {

/// Whether both names could be of one model's header, whose file may have been renamed.
bool is_moved_header(std::string_view name, std::string_view stored);

/// Whether the names are equal, or differ as "robot.hpp" and "robot.hpp:Arm" do.
bool is_same_task(std::string_view name, std::string_view stored);

/// What `TrainingProgress` gives as the spread.
float mean_spread(std::span<const float> stddev);

/// Throws InputError, naming the difference, unless this model and these options continue the run.
void check_resumable(const Checkpoint& checkpoint, const AnyModel& model,
                     const TrainerOptions& options);

std::vector<Checkpoint::Gaussian> gaussians_of(const Search& search);

/// Puts a search that has just restarted where the checkpoint's was. Throws InputError if the sizes
/// of the two disagree.
void restore(Search& search, const Checkpoint& checkpoint);

}  // namespace cem::detail
