#pragma once

#include "cem/detail/job_arguments.hpp"
#include "cem/detail/tiles.hpp"

namespace cem::detail {

/// A launch: `blocks` blocks along x for each row and problem.
struct Grid {
  int blocks;
  int rows;
  int problems;
  int threads;  // in a block
};

/// One thread's place in a Grid.
struct Thread {
  int in_block;
  int x;  // over all blocks of the row
  int row;
  int problem;
};

/// A thread for each of `count` items along x.
CEM_INLINE Grid cover(int count, int rows, int problems) {
  constexpr int threads = 128;
  return {divide_up(count, threads), rows, problems, threads};
}

/// Prices only these tiles, numbered through all problems.
struct PricingLaunch {
  PricingJob job;
  int first_tile;
  int end_tile;

  [[nodiscard]] CEM_INLINE bool includes(Thread thread) const {
    const int tile = thread.problem * job.search.prices.tiles() + thread.x / tile_size;
    return thread.x < job.search.population(job.iteration) && tile >= first_tile && tile < end_tile;
  }
};

#if defined(__CUDACC__) || defined(__CUDACC_RTC__)
__device__ __forceinline__ Thread this_thread() {
  return {static_cast<int>(threadIdx.x), static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
          static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)};
}
#endif

}  // namespace cem::detail
