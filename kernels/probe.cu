#include "cuda/check.hpp"
#include "cuda/gpu.hpp"

namespace cem::detail {

__global__ void do_nothing() {}

void Gpu::require_kernels_to_load() {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, do_nothing), "loading this build's kernels");
}

}  // namespace cem::detail
