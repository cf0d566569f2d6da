#pragma once

// Found before the real launch.cuh, so that the kernels' own files compile for the host.

#include <cstring>

#include "cuda/check.hpp"
#include "emulator/device.hpp"
#include "kernels/kernels.hpp"

namespace cem::detail {

/// Calls `visit(thread_at)` for each block, where `thread_at(i)` is the block's i-th thread.
template <class Visit>
void for_each_block(const Grid& grid, const Visit& visit) {
  for (int problem = 0; problem < grid.problems; ++problem) {
    for (int row = 0; row < grid.rows; ++row) {
      for (int block = 0; block < grid.blocks; ++block) {
        visit([&](int i) { return Thread{i, block * grid.threads + i, row, problem}; });
      }
    }
  }
}

template <class Kernel>
void run_on_host(const Kernel& kernel) {
  const Grid grid = kernel.grid();
  for_each_block(grid, [&](const auto& thread_at) {
    if constexpr (requires { typename Kernel::Shared; }) {
      // Shared memory starts as NaN and threads go in reverse, which exposes a missing barrier.
      typename Kernel::Shared shared;
      std::memset(static_cast<void*>(&shared), 0xff, sizeof shared);
      for (int phase = 0; phase < kernel.phases(); ++phase) {
        for (int i = grid.threads - 1; i >= 0; --i) kernel(thread_at(i), phase, shared);
      }
    } else {
      for (int i = 0; i < grid.threads; ++i) kernel(thread_at(i));
    }
  });
}

template <class Kernel>
void launch(const Kernel& kernel, CUstream_st* stream) {
  CEM_CUDA(emulator::launch(stream, [kernel] { run_on_host(kernel); }));
}

}  // namespace cem::detail
