#pragma once

#include <cstddef>

#include "cem/detail/config.hpp"

namespace cem::detail {

/// A warp on the GPU, and a whole number of SIMD registers on every CPU.
inline constexpr int tile_size = 32;

CEM_INLINE constexpr int divide_up(int count, int unit) { return (count + unit - 1) / unit; }

/// For each problem, a table with a column per member (a candidate, scenario or episode), stored
/// as [problem][tile][row][tile_size]. Neighbouring lanes and threads read neighbouring floats,
/// and a tile stays in one core's cache.
struct Tiles {
  float* data;
  int rows;
  int members;
  /// Whether all tiles take turns in the room of one, as in a CPU thread's scratch.
  bool one_tile = false;

  [[nodiscard]] CEM_INLINE int tiles() const { return divide_up(members, tile_size); }

  [[nodiscard]] CEM_INLINE std::size_t floats_per_problem() const {
    return static_cast<std::size_t>(tiles()) * rows * tile_size;
  }

  /// The member's first row. Its next row lies `tile_size` floats on.
  [[nodiscard]] CEM_INLINE float* column(int problem, int member) const {
    const std::size_t tile = static_cast<std::size_t>(problem) * tiles() + member / tile_size;
    return data + (one_tile ? 0 : tile) * rows * tile_size + member % tile_size;
  }

  [[nodiscard]] CEM_INLINE float& at(int problem, int member, int row) const {
    return column(problem, member)[static_cast<std::size_t>(row) * tile_size];
  }
};

}  // namespace cem::detail
