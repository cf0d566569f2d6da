// It is stricter than CUDA in two ways: a download arrives only when its stream is waited for, and
// a resource may be used only while its own device is current.

#include "device.hpp"

#include <cuda.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

using emulator::Fault;
using emulator::Work;

struct CUctx_st {};
struct CUstream_st {};
struct CUgraph_st {
  std::vector<Work> nodes;
  cudaStream_t stream = nullptr;
  bool broken = false;
  bool disturbed = false;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUfunc_st {
  emulator::Cubin bind;
};
struct CUmod_st : CUfunc_st {};

namespace {

struct Resource {
  CUcontext context;
  std::size_t pinned_bytes;
};

CUctx_st contexts[2];
thread_local CUcontext current = nullptr;
thread_local cudaError_t last_error = cudaSuccess;
std::map<const void*, Resource> live;
std::optional<CUgraph_st> capture;
std::vector<Work> arrivals;

Fault coming_fault = Fault::passing;
int good_calls = -1;
bool has_failed = false;
int disturbances = 0;

/// A mistake in the use of CUDA must not pass for a failure that a test asked for.
void require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "emulated GPU: %s\n", rule);
  std::abort();
}

bool is_stuck() { return has_failed && coming_fault == Fault::sticky; }

bool fails(bool allocates = false) {
  if (!is_stuck()) {
    if (coming_fault == Fault::no_memory && !allocates) return false;
    if (good_calls < 0 || good_calls-- > 0) return false;
  }
  if (capture) capture->broken = true;
  return has_failed = true;
}

cudaError_t failure() {
  return last_error =
             coming_fault == Fault::no_memory ? cudaErrorMemoryAllocation : cudaErrorLaunchFailure;
}

CUcontext runtime_context() {
  if (current == nullptr) current = contexts;
  return current;
}

void use(const void* resource) {
  require(live.contains(resource), "a resource must exist");
  require(live[resource].context == current, "a resource's device must be current");
}

void use_stream(cudaStream_t stream) {
  if (stream != cudaStreamLegacy) use(stream);
}

template <class Handle>
Handle* add(Handle* resource, std::size_t pinned_bytes = 0) {
  live[resource] = {runtime_context(), pinned_bytes};
  return resource;
}

cudaError_t forget(const void* resource) {
  use(resource);
  live.erase(resource);
  return is_stuck() ? failure() : cudaSuccess;
}

template <class Handle>
cudaError_t destroy(Handle* resource) {
  const cudaError_t status = forget(resource);
  delete resource;
  return status;
}

void finish() {
  require(!capture, "nothing may wait during a capture");
  for (const Work& arrive : std::exchange(arrivals, {})) arrive();
}

cudaError_t allocate(void** address, std::size_t bytes, bool pinned) {
  require(!capture, "nothing may allocate during a capture");
  if (fails(true)) return failure();
  if (bytes > 1'000'000'000) return last_error = cudaErrorMemoryAllocation;
  *address = add(std::memset(std::malloc(bytes), 0xff, bytes), pinned ? bytes : 0);
  return cudaSuccess;
}

cudaError_t release(void* address) {
  finish();
  const cudaError_t status = forget(address);
  std::free(address);
  return status;
}

bool is_pinned(const void* address) {
  const auto after = live.upper_bound(address);
  if (after == live.begin()) return false;
  const auto& [first, resource] = *std::prev(after);
  return address < static_cast<const char*>(first) + resource.pinned_bytes;
}

void enqueue(cudaStream_t stream, const Work& work) {
  if (!capture) return work();
  require(stream == capture->stream, "work must go to the stream that is being captured");
  capture->nodes.push_back(work);
}

}  // namespace

cudaError_t emulator::launch(cudaStream_t stream, const Work& work) {
  use_stream(stream);
  if (capture && capture->disturbed) return last_error = cudaErrorStreamCaptureInvalidated;
  if (fails()) return failure();
  enqueue(stream, work);
  return cudaSuccess;
}

void emulator::fail_after(int calls, Fault fault) {
  good_calls = calls;
  coming_fault = fault;
}

void emulator::disturb_captures(int count) { disturbances = count; }

bool emulator::mend() {
  require(!capture, "a capture must be ended");
  good_calls = -1;
  return std::exchange(has_failed, false);
}

int emulator::resources() { return static_cast<int>(live.size()); }
bool emulator::has_context() { return current != nullptr; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
const char* cudaGetErrorString(cudaError_t /*error*/) { return emulator::failure_text; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = std::size(contexts);
  return fails() ? failure() : cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current == nullptr ? 0 : static_cast<int>(current - contexts);
  return fails() ? failure() : cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current = &contexts[device];
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  std::strcpy(properties->name, "the host, emulating a GPU");
  return fails() ? failure() : cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? 9 : 0;
  return fails() ? failure() : cudaSuccess;
}

cudaError_t cudaMalloc(void** address, std::size_t size) { return allocate(address, size, false); }
cudaError_t cudaMallocHost(void** address, std::size_t size) {
  return allocate(address, size, true);
}
cudaError_t cudaFreeHost(void* address) { return release(address); }

cudaError_t cudaFree(void* address) {
  if (address != nullptr) return release(address);
  runtime_context();
  return fails() ? failure() : cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return emulator::launch(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return emulator::launch(stream, [=] {
    const auto* first = static_cast<const char*>(from);
    Work arrive = [to, copy = std::vector(first, first + bytes)] {
      std::ranges::copy(copy, static_cast<char*>(to));
    };
    if (!is_pinned(to)) return arrive();
    arrivals.push_back(std::move(arrive));
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  if (fails()) return failure();
  *stream = add(new CUstream_st);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  use_stream(stream);
  if (fails()) {
    arrivals.clear();
    return failure();
  }
  finish();
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  use_stream(stream);
  require(stream != cudaStreamLegacy && !capture, "this stream cannot be captured");
  if (fails()) return failure();
  capture = {{}, stream};
  capture->disturbed = disturbances > 0;
  disturbances = std::max(disturbances - 1, 0);
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  require(capture && capture->stream == stream, "a capture must have begun");
  if (capture->disturbed) {
    capture.reset();
    *graph = nullptr;
    return last_error = cudaErrorStreamCaptureInvalidated;
  }
  *graph = fails() || capture->broken ? nullptr : add(new CUgraph_st(*capture));
  capture.reset();
  return *graph == nullptr ? failure() : cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long /*flags*/) {
  use(graph);
  if (fails()) return failure();
  *executable = add(new CUgraphExec_st{*graph});
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  use(executable);
  return emulator::launch(stream, [] {});
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  use(executable);
  return emulator::launch(stream, [executable] {
    for (const Work& node : executable->nodes) node();
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy(executable); }

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  *text = emulator::failure_text;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* cubin) {
  if (fails()) return CUDA_ERROR_UNKNOWN;
  *module = add(new CUmod_st);
  std::memcpy(&(*module)->bind, cubin, sizeof(emulator::Cubin));
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  return destroy(module) == cudaSuccess ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* /*name*/) {
  use(module);
  *function = module;
  return fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned rows, unsigned problems,
                        unsigned threads, unsigned /*y*/, unsigned /*z*/, unsigned /*shared*/,
                        CUstream stream, void** arguments, void** /*extra*/) {
  use(function);
  use_stream(stream);
  if (fails()) return CUDA_ERROR_UNKNOWN;
  cem::detail::Grid grid{};
  grid.blocks = static_cast<int>(blocks);
  grid.rows = static_cast<int>(rows);
  grid.problems = static_cast<int>(problems);
  grid.threads = static_cast<int>(threads);
  enqueue(stream, function->bind(grid, *arguments));
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
