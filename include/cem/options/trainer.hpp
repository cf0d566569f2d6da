#pragma once

#include <optional>
#include <vector>

#include "cem/options/search.hpp"

namespace cem {

struct TrainerOptions : SearchOptions {
  TrainerOptions() {
    iterations = 300;
    noise = 0.7;
  }

  /// The width of each hidden layer. None gives a linear policy.
  std::vector<int> hidden{16};
  Activation activation = Activation::leaky_relu;
  /// The weights' initial standard deviation.
  double spread = 1;
  /// Episodes that price each candidate, drawn afresh in each iteration.
  int scenarios = 16;
  /// Searches that start side by side. The best one continues.
  int searches = 16;
  /// How long they run side by side, unless half of the time budget goes first.
  int exploring_iterations = 45;
  /// Episodes that choose among policies. As many again give the reported score.
  int validation_episodes = 8192;

  /// Stop after the iteration that passes this many seconds since the trainer was made. 0 is never.
  double time_budget = 0;
  /// Stop once the best policy meets every target that is set, on the validation episodes: a mean
  /// cost of at most `target_cost`, and a success rate, from 0 to 1, of at least `target_success`.
  std::optional<double> target_cost;
  std::optional<double> target_success;
};

}  // namespace cem
