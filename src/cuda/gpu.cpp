#include "cuda/gpu.hpp"

#include <cuda.h>

#include <cstring>
#include <exception>
#include <utility>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "cuda/check.hpp"
#include "cuda/cubin_cache.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/shared_library.hpp"

namespace cem::detail {
namespace {

/// The driver's module API, which loads a cubin under every CUDA 12.
struct Driver {
  SharedLibrary library{"libcuda.so.1"};
  CEM_IMPORT(cuGetErrorString);
  CEM_IMPORT(cuModuleLoadData);
  CEM_IMPORT(cuModuleUnload);
  CEM_IMPORT(cuModuleGetFunction);
  CEM_IMPORT(cuLaunchKernel);
};

const Driver& driver() {
  static const Driver instance;
  return instance;
}

void check_driver(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* cause = nullptr;
  driver().cuGetErrorString(status, &cause);
  throw Error(concat(call, " failed: ", cause != nullptr ? cause : "unknown error"));
}

int architecture(int device) {
  int major = 0;
  int minor = 0;
  CEM_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  CEM_CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  return major * 10 + minor;
}

void check_allocation(cudaError_t status, std::size_t bytes, const char* kind) {
  if (status != cudaErrorMemoryAllocation) return check_cuda(status, "allocating memory");
  cudaGetLastError();
  throw InputError(
      concat("this problem needs ", describe_bytes(bytes), " of ", kind,
             " memory in one piece, which is not free; use fewer samples or a smaller problem"));
}

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  // Clears the error, so that the caller's next CUDA call does not report it again.
  cudaGetLastError();
  throw Error(concat(call, " failed: ", cudaGetErrorString(status)));
}

std::string Gpu::probe() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) {
    throw Error(
        concat("there is no NVIDIA driver, or it is too old for CUDA ", CUDART_VERSION / 1000));
  }
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));

  int device = 0;
  cudaDeviceProp properties{};
  CEM_CUDA(cudaGetDevice(&device));
  CEM_CUDA(cudaGetDeviceProperties(&properties, device));
  require_nvrtc_support(architecture(device));
  require_kernels_to_load();
  return properties.name;
}

// The deleters here and below drop their status: they run in destructors, and whatever made them
// fail has been thrown already or will be by the next call.
Gpu::Gpu(CUstream_st* stream, std::string kernel_cache) : kernel_cache_(std::move(kernel_cache)) {
  CEM_CUDA(cudaGetDevice(&device_));
  make_current();
  CEM_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  own_stream_ = {stream_, cudaStreamDestroy};
  if (stream != nullptr) stream_ = stream;
}

void Gpu::make_current() const { CEM_CUDA(cudaSetDevice(device_)); }

std::shared_ptr<std::byte> Gpu::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  make_current();
  void* address = nullptr;
  check_allocation(cudaMalloc(&address, bytes), bytes, "GPU");
  std::shared_ptr<std::byte> memory(static_cast<std::byte*>(address), cudaFree);
  CEM_CUDA(cudaMemsetAsync(address, 0, bytes, stream()));
  return memory;
}

std::shared_ptr<std::byte> Gpu::allocate_pinned(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* address = nullptr;
  check_allocation(cudaMallocHost(&address, bytes), bytes, "pinned host");
  std::memset(address, 0, bytes);
  return {static_cast<std::byte*>(address), cudaFreeHost};
}

void Gpu::copy(void* to, const void* from, std::size_t bytes) {
  make_current();
  CEM_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
}

void Gpu::wait() { CEM_CUDA(cudaStreamSynchronize(stream())); }

Gpu::Work Gpu::record(const Work& work) {
  // Never on the caller's stream: the default one cannot be captured, and another may be in use.
  CEM_CUDA(cudaStreamBeginCapture(own_stream_.get(), cudaStreamCaptureModeThreadLocal));
  CUstream_st* const usual = std::exchange(stream_, own_stream_.get());
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(std::exchange(stream_, usual), &captured);
  const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph(captured, cudaGraphDestroy);
  if (failure) std::rethrow_exception(failure);
  check_cuda(status, "capturing a CUDA graph");

  cudaGraphExec_t instantiated = nullptr;
  CEM_CUDA(cudaGraphInstantiate(&instantiated, captured, 0));
  const std::shared_ptr<CUgraphExec_st> executable(instantiated, cudaGraphExecDestroy);
  CEM_CUDA(cudaGraphUpload(instantiated, stream()));
  return [this, executable] {
    make_current();
    CEM_CUDA(cudaGraphLaunch(executable.get(), stream()));
  };
}

Gpu::RolloutKernel Gpu::load(const char* source, const std::string& kernel) {
  const std::string cubin =
      cached_cubin(rollout_program(source, kernel, architecture(device_)), kernel_cache_);
  CUmodule loaded = nullptr;
  check_driver(driver().cuModuleLoadData(&loaded, cubin.data()), "cuModuleLoadData");
  const std::shared_ptr<CUmod_st> module(loaded, driver().cuModuleUnload);
  CUfunction function = nullptr;
  check_driver(driver().cuModuleGetFunction(&function, loaded, rollout_entry),
               "cuModuleGetFunction");

  return [this, module, function](const Grid& grid, const void* job) {
    void* arguments = const_cast<void*>(job);
    check_driver(driver().cuLaunchKernel(function, grid.blocks, grid.rows, grid.problems,
                                         grid.threads, 1, 1, 0, stream(), &arguments, nullptr),
                 "cuLaunchKernel");
  };
}

}  // namespace cem::detail
