#pragma once

#include <cstddef>
#include <cstdint>

#include "cem/detail/philox.hpp"
#include "cem/detail/tiles.hpp"

namespace cem::detail {

/// What may change between two runs of a search. It lives in memory, because a captured graph
/// freezes whatever is passed by value.
struct SearchSettings {
  std::uint64_t candidate_key;
  std::uint64_t scenario_key;
  std::int64_t first_step;  // the episode's step at which a rollout begins
  int iteration;            // how many earlier runs have completed
  float smoothing;
  float noise;
  bool noise_decreases;
  float min_spread;
};

/// What selection has learnt of one problem.
struct Standing {
  std::int64_t invalid;  // candidates with a NaN or infinite cost, since the restart
  float best_cost;       // the lowest cost since the restart
  float latest_cost;     // the lowest cost of the latest iteration
  int elites;            // how many the latest iteration kept
  int new_best;          // the candidate that has just lowered best_cost, or -1
};

/// Scenarios are shared by all candidates and problems, and drawn afresh in each round.
CEM_INLINE Stream start_stream(std::uint64_t key, std::uint32_t round) { return {key, round, 0}; }
CEM_INLINE Stream noise_stream(std::uint64_t key, std::uint32_t round) { return {key, round, 1}; }

/// The memory of several independent searches of one size, as every stage sees it.
struct SearchView {
  int problems;
  int dimension;
  int samples;
  int elites;
  int steps;  // of one rollout

  SearchSettings* settings;
  void* model;
  float* inputs;  // a plan's start state and previous control, or a policy's scaling

  float* lower;  // [dimension], like the next two
  float* upper;
  float* initial_stddev;

  Standing* standing;  // [problem]
  float* mean;         // [problem][dimension], like the next two
  float* stddev;
  float* best;
  double* covariance;  // [problem][column][row], lower triangle; null for a diagonal Gaussian
  float* factor;       // its Cholesky factor, in the same layout

  Tiles candidates;  // a row per coordinate
  Tiles costs;       // a row per scenario
  Tiles noise;       // a column per scenario, a row per number of process noise

  [[nodiscard]] CEM_INLINE int scenarios() const { return costs.rows; }

  [[nodiscard]] CEM_INLINE std::size_t coordinate(int problem, int index) const {
    return static_cast<std::size_t>(problem) * dimension + index;
  }
  [[nodiscard]] CEM_INLINE std::size_t entry(int problem, int row, int column) const {
    return coordinate(problem, column) * dimension + row;
  }

  // `iteration` counts from the start of the current run.
  [[nodiscard]] CEM_INLINE std::uint32_t round(int iteration) const {
    return static_cast<std::uint32_t>(settings->iteration + iteration);
  }
  [[nodiscard]] CEM_INLINE Stream candidate_stream(int problem, int iteration) const {
    return {settings->candidate_key, round(iteration), static_cast<std::uint32_t>(problem)};
  }
};

}  // namespace cem::detail
