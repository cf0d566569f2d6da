#pragma once

#include <cstddef>
#include <cstdint>

#include "cem/detail/philox.hpp"
#include "cem/detail/record.hpp"
#include "cem/detail/tiles.hpp"

namespace cem::detail {

/// A graph's set-up grows with its length, and past this a launch's cost no longer shows.
inline constexpr int longest_run = 128;

/// What may change between two runs of a search. It lives in memory, because a captured graph
/// freezes whatever is passed by value.
struct SearchSettings {
  int iteration;  // how many earlier runs have completed
  int elites;
  int kept;  // of the elites, to be candidates again
  float smoothing;
  float noise;
  bool noise_decreases;
  float min_spread;
  float temperature;  // above 0, all candidates count, by exponential weights
  float tail;         // a candidate costs the mean of this share of its rollouts, the worst ones
  float discount;
  int held_steps;  // for which a plan's first control stays
  int population[longest_run];
};

/// What the front has given one problem.
struct Given {
  std::uint64_t candidate_key;
  std::uint64_t scenario_key;
  Moment start;        // of a plan
  float first_change;  // how far a plan's first control may move, in steps' worth of its rate limit
  int proposals;
};

/// Any candidate with less violation is better. Cost decides between equals.
template <class T>
struct Price {
  T cost;
  T violation;
};

/// What selection has learnt of one problem.
struct Standing {
  std::int64_t invalid;  // candidates with a NaN or infinite cost, since the restart
  float best_cost;       // of the best candidate since the restart
  float best_violation;
  float latest_cost;  // of the latest iteration's leader
  float latest_violation;
  int elites;    // how many the latest iteration had
  int kept;      // and how many of them it kept
  int new_best;  // the candidate that has just become the best, or -1
};

/// How a candidate stands for a plan: as [knot][control], where there may be a knot for each step.
struct PlanLayout {
  int state_size = 0;
  int control_size = 0;
  int choices = 0;      // of a discrete control
  bool shaped = false;  // whether a candidate's numbers are not the controls as they are

  bool operator==(const PlanLayout&) const = default;
};

/// Scenarios are shared by all candidates, and drawn afresh in each round.
CEM_INLINE Stream start_stream(std::uint64_t key, std::uint32_t round) { return {key, round, 0}; }
CEM_INLINE Stream noise_stream(std::uint64_t key, std::uint32_t round) { return {key, round, 1}; }
CEM_INLINE Stream parameter_stream(std::uint64_t key, std::uint32_t round) {
  return {key, round, 2};
}

/// The memory of several independent searches of one size, as every stage sees it.
struct SearchView {
  int problems;
  int dimension;
  int samples;  // the most that an iteration has, like the next three
  int elites;
  int most_kept;
  int most_proposals;
  int steps;  // of one rollout
  PlanLayout plan;

  SearchSettings* settings;
  void* model;
  float* inputs;  // each plan's start state and previous control, or a policy's scaling

  float* lower;  // [dimension], like the next two
  float* upper;
  float* initial_stddev;
  float* colour;      // see sampling.hpp; null for white noise
  float* max_change;  // [control], in a step
  float* choices;

  Given* given;  // [problem], like the next
  Standing* standing;
  float* mean;  // [problem][dimension], like the next two
  float* stddev;
  float* best;
  float* proposals;  // [problem][slot][dimension], like the next
  float* kept;
  double* covariance;  // [problem][column][row], lower triangle; null for a diagonal Gaussian
  float* factor;       // its Cholesky factor, in the same layout

  // A back end provides, as it sees fit, any of the first four that has no data.
  Tiles candidates;  // a row per coordinate
  Tiles controls;    // a row per step and control; often the same table
  Tiles costs;       // a row per scenario
  Tiles violations;  // the same, or no rows for a model with no constraints
  Tiles prices;      // a row of costs over all scenarios and, with constraints, one of violations
  Tiles noise;       // a column per scenario, a row per number of process noise

  float* rows;  // the controls as [member][row], for a caller to price

  [[nodiscard]] CEM_INLINE int scenarios() const { return costs.rows; }
  [[nodiscard]] CEM_INLINE bool constrained() const { return violations.rows > 0; }
  [[nodiscard]] CEM_INLINE int knots() const { return dimension / plan.control_size; }

  [[nodiscard]] CEM_INLINE std::size_t coordinate(int problem, int index) const {
    return static_cast<std::size_t>(problem) * dimension + index;
  }
  [[nodiscard]] CEM_INLINE std::size_t entry(int problem, int row, int column) const {
    return coordinate(problem, column) * dimension + row;
  }
  /// For the stages after pricing, when only `rows` may be left.
  [[nodiscard]] CEM_INLINE float candidate(int problem, int member, int index) const {
    return candidates.data != nullptr ? candidates.at(problem, member, index)
                                      : rows[coordinate(problem * samples + member, index)];
  }
  [[nodiscard]] CEM_INLINE float* proposal(int problem, int slot) const {
    return proposals + coordinate(problem * most_proposals + slot, 0);
  }
  [[nodiscard]] CEM_INLINE float* kept_elite(int problem, int slot) const {
    return kept + coordinate(problem * most_kept + slot, 0);
  }
  [[nodiscard]] CEM_INLINE float* start_state(int problem) const {
    return inputs + static_cast<std::ptrdiff_t>(problem) * (plan.state_size + plan.control_size);
  }
  [[nodiscard]] CEM_INLINE float* previous_control(int problem) const {
    return start_state(problem) + plan.state_size;
  }

  // `iteration` counts from the start of the current run.
  [[nodiscard]] CEM_INLINE int population(int iteration) const {
    return settings->population[iteration];
  }
  [[nodiscard]] CEM_INLINE std::uint32_t round(int iteration) const {
    return static_cast<std::uint32_t>(settings->iteration + iteration);
  }
  [[nodiscard]] CEM_INLINE Stream candidate_stream(int problem, int iteration) const {
    return {given[problem].candidate_key, round(iteration), static_cast<std::uint32_t>(problem)};
  }
  [[nodiscard]] CEM_INLINE Stream process_noise_stream(int problem, int iteration) const {
    return noise_stream(given[problem].scenario_key, round(iteration));
  }
};

}  // namespace cem::detail
