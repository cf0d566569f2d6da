// Compiled once for each instruction set. CEM_ENTRY is the one symbol that stays visible.

#include "cpu/simd_stages.hpp"

#include <algorithm>
#include <span>

#include "cem/detail/lanes.hpp"
#include "search/ranking.hpp"
#include "search/sampling.hpp"
#include "search/shaping.hpp"

namespace cem::detail {
namespace {

/// Calls `use(block, normals)` for each block of a table's rows.
template <class Use>
void for_normal_blocks(const Stream& stream, int member, int rows, const Use& use) {
  const Members members{static_cast<std::uint32_t>(member), 1};
  const int blocks = divide_up(rows, rows_per_block);
  // Drawing a block ahead gives the CPU two chains of work at once.
  RandomBlock<Lanes> ahead(stream, members, 0);
  for (int block = 0; block < blocks; ++block) {
    const RandomBlock<Lanes> words = ahead;
    if (block + 1 < blocks) ahead = RandomBlock<Lanes>(stream, members, block + 1);
    Lanes normals[rows_per_block];
    words.normals(normals);
    use(block, normals);
  }
}

void store_normals(const Stream& stream, const Tiles& table, int problem, int member) {
  for_normal_blocks(stream, member, table.rows, [&](int block, const auto& normals) {
    store_block(table, problem, member, block, normals);
  });
}

void draw_candidates(const SearchView& search, int iteration, int problem, int candidate) {
  const Stream stream = search.candidate_stream(problem, iteration);
  const Placer<Lanes> placer(search, problem, candidate);
  if (search.covariance == nullptr && search.colour == nullptr) {
    for_normal_blocks(stream, candidate, search.dimension, [&](int block, const auto& normals) {
      placer.place_independent(block, normals);
    });
    return;
  }
  store_normals(stream, search.candidates, problem, candidate);
  if (search.colour != nullptr) {
    for (int control = 0; control < search.plan.control_size; ++control)
      placer.place_coloured(control, search.candidates);
    return;
  }
  for (int block = divide_up(search.dimension, rows_per_block) - 1; block >= 0; --block) {
    placer.place_correlated(block, search.candidates);
  }
}

// The view is copied because a SIMD store may alias anything, which would force it to be reread.
[[gnu::flatten]] void sample_tile(const SearchView& shared, int iteration, int problem, int tile) {
  const SearchView search = shared;
  for_lanes(tile, [&](int candidate) {
    draw_candidates(search, iteration, problem, candidate);
    for (int control = 0; search.plan.shaped && control < search.plan.control_size; ++control)
      shape_candidate<Lanes>(search, problem, candidate, control);
  });
}

[[gnu::flatten]] void draw_noise(const SearchView& search, int iteration, int problem, int tile) {
  const Stream stream = search.process_noise_stream(problem, iteration);
  for_lanes(tile, [&](int scenario) { store_normals(stream, search.noise, problem, scenario); });
}

[[gnu::flatten]] void reduce_tile(const SearchView& search, int problem, int tile) {
  for_lanes(tile, [&](int candidate) { reduce_rollouts<Lanes>(search, problem, candidate); });
}

template <class Key>
int count_below(std::span<const Key> keys, Key limit) {
  int below = 0;
  for (const Key key : keys) below += key < limit ? 1 : 0;
  return below;
}

/// Sets the weights of the `count` lowest keys to 1, and the others to 0. Counting has no branches,
/// so bisecting on the key's bits is several times faster than std::nth_element.
template <class Key>
void mark_lowest(std::span<const Key> keys, int count, float* weights) {
  Key limit = 0;
  int below = 0;
  for (Key bit = ~(~Key{0} >> 1U); bit != 0 && below < count; bit >>= 1U) {
    if (const int more = count_below(keys, limit | bit); more <= count) {
      limit |= bit;
      below = more;
    }
  }
  for (std::size_t i = 0; i < keys.size(); ++i) weights[i] = keys[i] < limit ? 1.0F : 0.0F;
  for (int i = 0; below < count; ++i) {
    if (keys[i] != limit) continue;
    weights[i] = 1;
    ++below;
  }
}

void keep_elites(const SearchView& search, int problem, const float* weights) {
  for (int candidate = 0, slot = 0; slot < search.standing[problem].kept; ++candidate) {
    if (weights[candidate] == 0) continue;
    float* to = search.kept_elite(problem, slot++);
    for (int row = 0; row < search.dimension; ++row)
      to[row] = search.candidate(problem, candidate, row);
  }
}

template <class Key>
double select_by(const SearchView& search, int iteration, int problem, Key* keys, float* weights) {
  const int population = search.population(iteration);
  const int padded = divide_up(population, tile_size) * tile_size;
  for (int i = population; i < padded; ++i) search.prices.at(problem, i, 0) = NAN;
  for (int first = 0; first < padded; first += tile_size) {
    const float* prices = search.prices.column(problem, first);
    for (int i = 0; i < tile_size; ++i) {
      if constexpr (sizeof(Key) == sizeof(float)) {
        keys[first + i] = cost_key(prices[i]);
      } else {
        keys[first + i] = rank_key({prices[i], prices[tile_size + i]});
      }
    }
  }

  const std::span<const Key> all(keys, padded);
  Key lowest = invalid_key<Key>;
  for (const Key key : all) lowest = std::min(lowest, key);
  const auto leader = static_cast<int>(std::ranges::find(all, lowest) - all.begin());
  update_standing(search, problem, iteration, count_below(all, invalid_key<Key>), leader);

  const Standing& standing = search.standing[problem];
  if (standing.kept > 0) {
    mark_lowest(all, standing.kept, weights);
    keep_elites(search, problem, weights);
  }
  if (search.settings->temperature == 0) {
    mark_lowest(all, standing.elites, weights);
    return standing.elites;
  }
  double total = 0;
  for (int first = 0; first < padded; first += Lanes::lanes) {
    const auto weight = exponential_weight<Lanes>(search, problem, first);
    weight.store(weights + first);
    total += add_lanes(weight);
  }
  return total;
}

double select(const SearchView& search, int iteration, int problem, void* keys, float* weights) {
  return search.constrained()
             ? select_by(search, iteration, problem, static_cast<std::uint64_t*>(keys), weights)
             : select_by(search, iteration, problem, static_cast<std::uint32_t*>(keys), weights);
}

void sum_rows(const SearchView& search, int problem, int first, int end, const float* weights,
              float* __restrict sums) {
  const int size = search.dimension;
  const float* mean = search.mean + search.coordinate(problem, 0);
  std::fill_n(sums, 2 * size, 0.0F);
  for (int candidate = first; candidate < std::min(end, search.samples); ++candidate) {
    if (weights[candidate] == 0) continue;
    const float* row = search.rows + row_major(search.candidates, problem, candidate, 0);
    for (int i = 0; i < size; ++i) {
      const float weighted = weights[candidate] * (row[i] - mean[i]);
      sums[i] += weighted;
      sums[size + i] += weighted * (row[i] - mean[i]);
    }
  }
}

/// Short tiles end before the CPU has seen their pattern, so the next ones are asked for early.
/// Not if the table stays in cache, where they may be another core's.
std::ptrdiff_t prefetch_distance(const SearchView& search, std::ptrdiff_t tiles) {
  const bool cached = search.problems * search.candidates.floats_per_problem() <= 4 << 20;
  const std::ptrdiff_t rows = tiles * search.dimension;
  return cached || rows > 2048 ? 0 : rows * tile_size;
}

// Weighting every candidate costs less than gathering the elites from their tiles.
void sum_elites(const SearchView& search, int problem, int first_tile, int end_tile,
                const float* weights, float* sums) {
  if (search.candidates.data == nullptr)
    return sum_rows(search, problem, first_tile * tile_size, end_tile * tile_size, weights, sums);
  const std::ptrdiff_t ahead = prefetch_distance(search, end_tile - first_tile);
  for (int row = 0; row < search.dimension; ++row) {
    const Lanes mean = search.mean[search.coordinate(problem, row)];
    Lanes sum = 0;
    Lanes sum_of_squares = 0;
    for (int tile = first_tile; tile < end_tile; ++tile) {
      for_lanes(tile, [&](int candidate) {
        const float* values = &search.candidates.at(problem, candidate, row);
        for (int lane = 0; lane < Lanes::lanes; lane += 16)
          __builtin_prefetch(values + lane + ahead, 0, 2);
        const Lanes deviation = Lanes::load(values) - mean;
        const Lanes weighted = Lanes::load(weights + candidate) * deviation;
        sum += weighted;
        sum_of_squares += weighted * deviation;
      });
    }
    sums[row] = add_lanes(sum);
    sums[search.dimension + row] = add_lanes(sum_of_squares);
  }
}

}  // namespace

extern "C" const SimdStages CEM_ENTRY{sample_tile, draw_noise, reduce_tile,
                                      select,      sum_elites, refit_covariance};

}  // namespace cem::detail
