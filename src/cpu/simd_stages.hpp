#pragma once

#include "cem/detail/search_view.hpp"

namespace cem::detail {

/// The stages that do not depend on the model, compiled for one instruction set.
/// `keys` and `weights` have an entry for each candidate of one problem, padded to whole tiles.
struct SimdStages {
  void (*sample_tile)(const SearchView& search, int iteration, int problem, int tile);
  void (*draw_noise)(const SearchView& search, int iteration, int problem, int tile);
  void (*reduce_tile)(const SearchView& search, int problem, int tile);
  /// Weights each candidate, and returns the total. A key has 4 bytes for each row of prices.
  double (*select)(const SearchView& search, int iteration, int problem, void* keys,
                   float* weights);
  /// Writes a sum for each coordinate, and then a sum of squares for each.
  void (*sum_elites)(const SearchView& search, int problem, int first_tile, int end_tile,
                     const float* weights, float* sums);
  /// `scratch` holds `covariance_scratch_size` numbers.
  void (*refit_covariance)(const SearchView& search, int iteration, int problem,
                           const float* weights, double* scratch);
};

inline std::size_t covariance_scratch_size(const SearchView& search) {
  const std::size_t columns = cem::max(search.elites, search.dimension) + 1;
  return columns * divide_up(search.dimension, tile_size) * tile_size;
}

void refit_covariance(const SearchView& search, int iteration, int problem, const float* weights,
                      double* scratch);

}  // namespace cem::detail
