#pragma once

#include <cstdint>

#include "cem/detail/search_view.hpp"

namespace cem::detail {

/// Tiles whose elites are summed together. It is fixed, so the order of additions is the same for
/// any number of threads.
inline constexpr int tiles_per_chunk = 8;

/// The stages that do not depend on the model, compiled for one instruction set.
/// `keys` and `weights` have an entry for each candidate of one problem, padded to whole tiles.
struct SimdStages {
  void (*sample_tile)(const SearchView& search, int iteration, int problem, int tile);
  void (*draw_noise)(const SearchView& search, int iteration, int tile);
  /// Sets each weight to 1 for an elite and to 0 otherwise.
  void (*select)(const SearchView& search, int problem, std::uint32_t* keys, float* weights);
  /// Writes (sum, sum of squares) for each coordinate.
  void (*sum_elites)(const SearchView& search, int problem, int chunk, const float* weights,
                     float* sums);
  /// `scratch` holds dimension * (max(elites, dimension) + 1) numbers.
  void (*refit_covariance)(const SearchView& search, int iteration, int problem,
                           const float* weights, double* scratch);
};

void refit_covariance(const SearchView& search, int iteration, int problem, const float* weights,
                      double* scratch);

}  // namespace cem::detail
