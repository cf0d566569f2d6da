#pragma once

#include "cuda/check.hpp"
#include "kernels/kernels.hpp"

namespace cem::detail {

template <class Kernel>
__global__ void run_kernel(const Kernel kernel) {
  if constexpr (requires { typename Kernel::Shared; }) {
    __shared__ typename Kernel::Shared shared;
    for (int phase = 0; phase < kernel.phases(); ++phase) {
      kernel(this_thread(), phase, shared);
      __syncthreads();
    }
  } else {
    kernel(this_thread());
  }
}

template <class Kernel>
void launch(const Kernel& kernel, CUstream_st* stream) {
  const Grid grid = kernel.grid();
  void* arguments[] = {const_cast<Kernel*>(&kernel)};
  CEM_CUDA(cudaLaunchKernel(reinterpret_cast<const void*>(&run_kernel<Kernel>),
                            dim3(grid.blocks, grid.rows, grid.problems), dim3(grid.threads),
                            arguments, 0, stream));
}

}  // namespace cem::detail
