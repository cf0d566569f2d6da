// Compiled once for each instruction set. CEM_ENTRY is the one symbol that stays visible.

#include "cpu/simd_stages.hpp"

#include <algorithm>

#include "cem/detail/lanes.hpp"
#include "search/ranking.hpp"
#include "search/sampling.hpp"

namespace cem::detail {
namespace {

/// Calls `use(block, normals)` for each block of a table's rows.
template <class Use>
void for_normal_blocks(const Stream& stream, int member, int rows, const Use& use) {
  for (int block = 0; block < divide_up(rows, rows_per_block); ++block) {
    Lanes normals[rows_per_block];
    RandomBlock<Lanes>(stream, {static_cast<std::uint32_t>(member), 1}, block).normals(normals);
    use(block, normals);
  }
}

void store_normals(const Stream& stream, const Tiles& table, int problem, int member) {
  for_normal_blocks(stream, member, table.rows, [&](int block, const auto& normals) {
    store_block(table, problem, member, block, normals);
  });
}

// The view is copied because a SIMD store may alias anything, which would force it to be reread.
[[gnu::flatten]] void sample_tile(const SearchView& shared, int iteration, int problem, int tile) {
  const SearchView search = shared;
  const Stream stream = search.candidate_stream(problem, iteration);
  for_lanes(tile, [&](int candidate) {
    if (search.covariance == nullptr) {
      for_normal_blocks(stream, candidate, search.dimension, [&](int block, const auto& normals) {
        place_independent(search, problem, candidate, block, normals);
      });
      return;
    }
    store_normals(stream, search.candidates, problem, candidate);
    for (int block = divide_up(search.dimension, rows_per_block) - 1; block >= 0; --block) {
      place_correlated<Lanes>(search, problem, candidate, block, search.candidates);
    }
  });
}

[[gnu::flatten]] void draw_noise(const SearchView& search, int iteration, int tile) {
  const Stream stream = noise_stream(search.settings->scenario_key, search.round(iteration));
  for_lanes(tile, [&](int scenario) { store_normals(stream, search.noise, 0, scenario); });
}

int count_below(const std::uint32_t* keys, int count, std::uint32_t limit) {
  int below = 0;
  for (int i = 0; i < count; ++i) below += keys[i] < limit ? 1 : 0;
  return below;
}

/// A key with at most `rank` keys below it, and at least `rank` not above it. Counting has no
/// branches, so bisecting on the key's bits is several times faster than std::nth_element.
std::uint32_t threshold(const std::uint32_t* keys, int count, int rank) {
  std::uint32_t found = 0;
  for (std::uint32_t bit = 1U << 31U; bit != 0; bit >>= 1U) {
    const int below = count_below(keys, count, found | bit);
    if (below <= rank) found |= bit;
    if (below == rank) break;
  }
  return found;
}

void select(const SearchView& search, int problem, std::uint32_t* keys, float* weights) {
  const int padded = search.costs.tiles() * tile_size;
  for (int first = 0; first < padded; first += Lanes::lanes) {
    candidate_cost<Lanes>(search, problem, first).store(weights + first);
  }
  std::transform(weights, weights + padded, keys, [](float cost) { return rank_key(cost); });
  std::fill(keys + search.samples, keys + padded, invalid_key);

  std::uint32_t lowest = invalid_key;
  for (int i = 0; i < padded; ++i) lowest = std::min(lowest, keys[i]);
  const auto leader = static_cast<int>(std::find(keys, keys + padded, lowest) - keys);
  update_standing(search, problem, count_below(keys, padded, invalid_key), leader);

  const int elites = search.standing[problem].elites;
  const std::uint32_t limit = threshold(keys, padded, elites);
  for (int i = 0; i < padded; ++i) weights[i] = keys[i] < limit ? 1.0F : 0.0F;
  for (int i = 0, tied = elites - count_below(keys, padded, limit); tied > 0; ++i) {
    if (keys[i] != limit) continue;
    weights[i] = 1;
    --tied;
  }
}

// Weighting every candidate costs less than gathering the elites from their tiles.
void sum_elites(const SearchView& search, int problem, int chunk, const float* weights,
                float* sums) {
  using V = Lanes::V;
  const int first_tile = chunk * tiles_per_chunk;
  const int end_tile = std::min(first_tile + tiles_per_chunk, search.candidates.tiles());
  for (int row = 0; row < search.dimension; ++row) {
    const Lanes mean = search.mean[search.coordinate(problem, row)];
    Lanes sum = 0;
    Lanes sum_of_squares = 0;
    for (int tile = first_tile; tile < end_tile; ++tile) {
      for_lanes(tile, [&](int candidate) {
        const Lanes deviation = Lanes::load(&search.candidates.at(problem, candidate, row)) - mean;
        const Lanes weighted = Lanes::load(weights + candidate) * deviation;
        sum += weighted;
        sum_of_squares += weighted * deviation;
      });
    }
    for (const Lanes& lanes : {sum, sum_of_squares}) {
      V total = lanes.part[0];
      for (int i = 1; i < Lanes::parts; ++i) total += lanes.part[i];
      *sums++ = add_lanes(total);
    }
  }
}

}  // namespace

extern "C" const SimdStages CEM_ENTRY{sample_tile, draw_noise, select, sum_elites,
                                      refit_covariance};

}  // namespace cem::detail
