#pragma once

// From sums over the elites to the next Gaussian, for both back ends. Sums are of deviations from
// the old mean, which keeps them small.

#include <cmath>
#include <cstddef>

#include "cem/detail/search_view.hpp"
#include "cem/math.hpp"

namespace cem::detail {

CEM_INLINE double smooth(const SearchView& search, double refit, double old) {
  const double weight = search.settings->smoothing;
  return weight * refit + (1 - weight) * old;
}

CEM_INLINE double spread_floor(const SearchView& search, int index) {
  return static_cast<double>(search.settings->min_spread) * search.initial_stddev[index];
}

/// The standard deviation for a smoothed variance, with the added noise and the floor.
CEM_INLINE double widen(const SearchView& search, int index, int iteration, double variance) {
  double noise = static_cast<double>(search.settings->noise) * search.initial_stddev[index];
  if (search.settings->noise_decreases) noise /= search.round(iteration) + 1.0;
  return cem::max(std::sqrt(cem::max(variance, 0.0)) + noise, spread_floor(search, index));
}

/// Weighted sums over one coordinate of the candidates.
struct Sums {
  double weights;
  double deviations;
  double squares;
};

/// Updates one coordinate's mean, standard deviation and best value. Needs at least one elite.
CEM_INLINE void refit_coordinate(const SearchView& search, int problem, int index, int iteration,
                                 Sums sums) {
  const std::size_t at = search.coordinate(problem, index);
  const double shift = sums.deviations / sums.weights;
  const auto mean = static_cast<float>(search.mean[at] + smooth(search, shift, 0));
  search.mean[at] = cem::clamp(mean, search.lower[index], search.upper[index]);
  if (search.settings->temperature == 0) {
    const double variance = smooth(search, sums.squares / sums.weights - shift * shift,
                                   cem::square<double>(search.stddev[at]));
    search.stddev[at] = static_cast<float>(widen(search, index, iteration, variance));
  }
  if (const int best = search.standing[problem].new_best; best >= 0)
    search.best[at] = search.candidate(problem, best, index);
}

/// Updates one entry of the covariance from the elites' own.
CEM_INLINE void refit_covariance_entry(const SearchView& search, int problem, int row, int column,
                                       int iteration, double of_elites) {
  double& entry = search.covariance[search.entry(problem, row, column)];
  entry = smooth(search, of_elites, entry);
  if (row == column) entry = cem::square(widen(search, row, iteration, entry));
}

/// A diagonal entry of the Cholesky factor, given the squares of the entries to its left.
///
/// Few or equal elites make the covariance singular. Adding the floor to its diagonal keeps some
/// spread in every direction, and the relative term outweighs rounding when the floor is zero.
CEM_INLINE double cholesky_pivot(const SearchView& search, int problem, int index, double squares) {
  const double variance = search.covariance[search.entry(problem, index, index)];
  const double rest = variance * (1 + 1e-10) + cem::square(spread_floor(search, index)) - squares;
  return std::sqrt(cem::max(rest, 1e-300));
}

}  // namespace cem::detail
