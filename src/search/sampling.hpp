#pragma once

// From standard normal numbers to candidates, for both back ends.

#include <cstddef>

#include "cem/detail/search_view.hpp"
#include "cem/math.hpp"

namespace cem::detail {

/// One Philox block gives this many normal numbers, so sampling goes by as many rows.
inline constexpr int rows_per_block = 4;

/// Calls `use(row, value)` for the rows of a block that the table has.
template <class T, class Use>
CEM_INLINE void for_block_rows(int block, int rows, const T (&values)[rows_per_block],
                               const Use& use) {
  CEM_UNROLL
  for (int i = 0; i < rows_per_block; ++i) {
    const int row = block * rows_per_block + i;
    if (row < rows) use(row, values[i]);
  }
}

template <class T>
CEM_INLINE void store_block(const Tiles& table, int problem, int member, int block,
                            const T (&values)[rows_per_block]) {
  float* column = table.column(problem, member);
  for_block_rows(block, table.rows, values, [&](int row, const T& value) {
    value.store(column + static_cast<std::ptrdiff_t>(row) * tile_size);
  });
}

/// Adds the mean and clips, so that neither the model nor the refit sees a value out of bounds.
template <class T>
CEM_INLINE void place(const SearchView& search, int problem, int candidate, int row,
                      const T& deviation) {
  cem::clamp(search.mean[search.coordinate(problem, row)] + deviation, search.lower[row],
             search.upper[row])
      .store(&search.candidates.at(problem, candidate, row));
}

template <class T>
CEM_INLINE void place_independent(const SearchView& search, int problem, int candidate, int block,
                                  const T (&normals)[rows_per_block]) {
  for_block_rows(block, search.dimension, normals, [&](int row, const T& normal) {
    place(search, problem, candidate, row, search.stddev[search.coordinate(problem, row)] * normal);
  });
}

/// Multiplies the candidate's normals by the Cholesky factor. A block reads no normal past its own
/// rows, so going from the last block to the first works in place.
template <class T>
CEM_INLINE void place_correlated(const SearchView& search, int problem, int candidate, int block,
                                 const Tiles& normals) {
  const auto capped_row = [&](int i) {
    return cem::min(block * rows_per_block + i, search.dimension - 1);
  };
  T sums[rows_per_block] = {0, 0, 0, 0};
  for (int column = 0; column <= capped_row(rows_per_block - 1); ++column) {
    const T normal = T::load(&normals.at(problem, candidate, column));
    const float* factor = search.factor + search.entry(problem, 0, column);
    CEM_UNROLL
    for (int i = 0; i < rows_per_block; ++i) sums[i] += factor[capped_row(i)] * normal;
  }
  for_block_rows(block, search.dimension, sums,
                 [&](int row, const T& sum) { place(search, problem, candidate, row, sum); });
}

}  // namespace cem::detail
