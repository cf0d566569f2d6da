#pragma once

// From standard normal numbers to candidates, for both back ends.

#include <cstddef>

#include "cem/detail/search_view.hpp"
#include "cem/math.hpp"

namespace cem::detail {

/// One Philox block gives this many normal numbers, so sampling goes by as many rows.
inline constexpr int rows_per_block = 4;

/// Coloured noise has the exact correlation over this many knots. Its filter has a row of weights
/// for each number of earlier knots.
inline constexpr int colour_order = 8;
inline constexpr int colour_filter_size = (colour_order + 1) * (colour_order + 1);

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

/// Where a number of a table lies in [problem][member][row], which is how callers see it.
CEM_INLINE std::size_t row_major(const Tiles& table, int problem, int member, int row) {
  return (static_cast<std::size_t>(problem) * table.members + member) * table.rows + row;
}

/// Writes candidates from their deviations. The first few are not drawn: they are the front's
/// proposals, and then the elites that were kept.
template <class T>
class Placer {
 public:
  CEM_INLINE Placer(const SearchView& search, int problem, int candidate)
      : search_(search),
        problem_(problem),
        candidate_(candidate),
        column_(search.candidates.column(problem, candidate)),
        proposals_(search.given[problem].proposals),
        undrawn_(cem::min(proposals_ + search.standing[problem].kept - candidate, +T::lanes)) {}

  [[nodiscard]] CEM_INLINE T scaled(int row, const T& normal) const {
    return search_.stddev[search_.coordinate(problem_, row)] * normal;
  }

  /// Clips, so that neither the model nor the refit sees a value out of bounds.
  CEM_INLINE void place(int row, const T& deviation) const {
    const float low = search_.lower[row], high = search_.upper[row];
    float* to = column_ + static_cast<std::ptrdiff_t>(row) * tile_size;
    cem::clamp(search_.mean[search_.coordinate(problem_, row)] + deviation, low, high).store(to);
    for (int lane = 0; lane < undrawn_; ++lane) {
      const int slot = candidate_ + lane;
      const float* from = slot < proposals_ ? search_.proposal(problem_, slot)
                                            : search_.kept_elite(problem_, slot - proposals_);
      to[lane] = cem::clamp(from[row], low, high);
    }
  }

  CEM_INLINE void place_independent(int block, const T (&normals)[rows_per_block]) const {
    for_block_rows(block, search_.dimension, normals,
                   [&](int row, const T& normal) { place(row, scaled(row, normal)); });
  }

  /// Multiplies the candidate's normals by the Cholesky factor. A block reads no normal past its
  /// own rows, so going from the last block to the first works in place.
  CEM_INLINE void place_correlated(int block, const Tiles& normals) const {
    const auto capped_row = [&](int i) {
      return cem::min(block * rows_per_block + i, search_.dimension - 1);
    };
    T sums[rows_per_block] = {0, 0, 0, 0};
    for (int column = 0; column <= capped_row(rows_per_block - 1); ++column) {
      const T normal = T::load(&normals.at(problem_, candidate_, column));
      const float* factor = search_.factor + search_.entry(problem_, 0, column);
      CEM_UNROLL
      for (int i = 0; i < rows_per_block; ++i) sums[i] += factor[capped_row(i)] * normal;
    }
    for_block_rows(block, search_.dimension, sums, [&](int row, const T& sum) { place(row, sum); });
  }

  /// Filters one control's normals along the plan, which works in place. Each value is a weighted
  /// sum of a normal and of the values before it, so the time is linear in the horizon.
  CEM_INLINE void place_coloured(int control, const Tiles& normals) const {
    T earlier[colour_order] = {};
    for (int knot = 0, row = control; row < search_.dimension;
         ++knot, row += search_.plan.control_size) {
      const float* weights =
          search_.colour +
          static_cast<std::ptrdiff_t>(cem::min(knot, +colour_order)) * (colour_order + 1);
      T value = weights[0] * T::load(&normals.at(problem_, candidate_, row));
      CEM_UNROLL
      for (int lag = colour_order; lag > 0; --lag) {
        value += weights[lag] * earlier[lag - 1];
        earlier[lag - 1] = lag > 1 ? earlier[lag - 2] : value;
      }
      place(row, scaled(row, value));
    }
  }

 private:
  const SearchView& search_;
  int problem_;
  int candidate_;
  float* column_;
  int proposals_;
  int undrawn_;  // lanes
};

}  // namespace cem::detail
