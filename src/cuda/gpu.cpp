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

/// What the runtime lacks: contexts, and a way to load a cubin under every CUDA 12.
struct Driver {
  SharedLibrary library{"libcuda.so.1"};
  CEM_IMPORT(cuGetErrorString);
  CEM_IMPORT(cuCtxGetCurrent);
  CEM_IMPORT(cuCtxSetCurrent);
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

/// Makes a context current for its lifetime. Going back by cudaSetDevice would start a context on
/// device 0 for a thread that had none. If either call fails, so does the next that needs it.
class Current {
 public:
  explicit Current(CUcontext context) : context_(context) {
    api_.cuCtxGetCurrent(&previous_);
    if (previous_ != context_) api_.cuCtxSetCurrent(context_);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    if (previous_ != context_) api_.cuCtxSetCurrent(previous_);
  }

 private:
  const Driver& api_ = driver();
  CUcontext context_;
  CUcontext previous_ = nullptr;
};

/// A release runs in a destructor, so its failure is dropped. The cause has been thrown already, or
/// will be by the next call.
template <class Resource, class Release>
std::shared_ptr<Resource> owned(Resource* resource, Release release, CUcontext context) {
  return {resource, [release, context](Resource* unused) {
            const Current current(context);
            if (unused != nullptr && release(unused) != 0) cudaGetLastError();
          }};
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

void Gpu::take(int turn) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    cudaGetLastError();
    return;
  }
  CEM_CUDA(cudaSetDevice(turn % count));
}

Gpu::Gpu(CUstream_st* stream, std::string kernel_cache) : kernel_cache_(std::move(kernel_cache)) {
  int device = 0;
  CEM_CUDA(cudaGetDevice(&device));
  architecture_ = architecture(device);
  // Freeing nothing has the runtime give this thread a context, if it has none.
  CEM_CUDA(cudaFree(nullptr));
  check_driver(driver().cuCtxGetCurrent(&context_), "cuCtxGetCurrent");
  CEM_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  own_stream_ = owned(stream_, cudaStreamDestroy, context_);
  if (stream != nullptr) stream_ = stream;
}

void Gpu::on_device(FunctionRef<void()> function) const {
  const Current current(context_);
  function();
}

void Gpu::call(FunctionRef<void()> calls) {
  if (!failure_.empty())
    throw Error(concat("this object cannot be used since ", failure_, "; make a new one"));
  try {
    on_device(calls);
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    failure_ = error.what();
    throw;
  }
}

std::shared_ptr<std::byte> Gpu::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  std::shared_ptr<std::byte> memory;
  call([&] {
    void* address = nullptr;
    check_allocation(cudaMalloc(&address, bytes), bytes, "GPU");
    memory = owned(static_cast<std::byte*>(address), cudaFree, context_);
    CEM_CUDA(cudaMemsetAsync(address, 0, bytes, stream()));
  });
  return memory;
}

std::shared_ptr<std::byte> Gpu::allocate_pinned(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* address = nullptr;
  call([&] {
    check_allocation(cudaMallocHost(&address, bytes), bytes, "pinned host");
    std::memset(address, 0, bytes);
  });
  return owned(static_cast<std::byte*>(address), cudaFreeHost, context_);
}

void Gpu::copy(void* to, const void* from, std::size_t bytes) {
  call([&] { CEM_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream())); });
}

void Gpu::wait() {
  call([&] { CEM_CUDA(cudaStreamSynchronize(stream())); });
}

std::shared_ptr<CUgraph_st> Gpu::capture(const Work& work) {
  for (int tries_left = 8;; --tries_left) {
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
    auto graph = owned(captured, cudaGraphDestroy, context_);
    if (!failure && status == cudaSuccess) return graph;

    // A broken capture fails once more as it ends, which the thread's next sort would report.
    cudaGetLastError();
    // Any thread that waits for the whole device breaks a capture. No work has run yet.
    if (status != cudaErrorStreamCaptureInvalidated || tries_left == 0) {
      if (failure) std::rethrow_exception(failure);
      check_cuda(status, "capturing a CUDA graph");
    }
    failure_.clear();
  }
}

Gpu::Work Gpu::record(const Work& work) {
  std::shared_ptr<CUgraphExec_st> executable;
  call([&] {
    const auto graph = capture(work);
    cudaGraphExec_t instantiated = nullptr;
    CEM_CUDA(cudaGraphInstantiate(&instantiated, graph.get(), 0));
    executable = owned(instantiated, cudaGraphExecDestroy, context_);
    CEM_CUDA(cudaGraphUpload(instantiated, stream()));
  });
  return
      [this, executable] { call([&] { CEM_CUDA(cudaGraphLaunch(executable.get(), stream())); }); };
}

Gpu::RolloutKernel Gpu::load(const char* source, const std::string& kernel) {
  const std::string cubin =
      cached_cubin(rollout_program(source, kernel, architecture_), kernel_cache_);
  std::shared_ptr<CUmod_st> module;
  CUfunction function = nullptr;
  call([&] {
    CUmodule loaded = nullptr;
    check_driver(driver().cuModuleLoadData(&loaded, cubin.data()), "cuModuleLoadData");
    module = owned(loaded, driver().cuModuleUnload, context_);
    check_driver(driver().cuModuleGetFunction(&function, loaded, rollout_entry),
                 "cuModuleGetFunction");
  });

  return [this, module, function](const Grid& grid, const void* job) {
    void* arguments = const_cast<void*>(job);
    call([&] {
      check_driver(driver().cuLaunchKernel(function, grid.blocks, grid.rows, grid.problems,
                                           grid.threads, 1, 1, 0, stream(), &arguments, nullptr),
                   "cuLaunchKernel");
    });
  };
}

}  // namespace cem::detail
