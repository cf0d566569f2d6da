#pragma once

#include <cuda_runtime.h>

namespace cem::detail {

/// Throws Error, naming the call, unless it succeeded.
void check_cuda(cudaError_t status, const char* call);

}  // namespace cem::detail

#define CEM_CUDA(call) ::cem::detail::check_cuda(call, #call)
