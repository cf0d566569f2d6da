#pragma once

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
  /// Searches run side by side for the first 15% of the iterations. The best one continues.
  int searches = 16;
  /// Episodes that choose among policies. As many again give the reported score.
  int validation_episodes = 8192;
};

}  // namespace cem
