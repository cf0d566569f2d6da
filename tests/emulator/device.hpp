#pragma once

// Two emulated GPUs behind the calls of CUDA's runtime and driver that cemkit makes.

#include <cuda_runtime.h>

#include <functional>

#include "kernels/thread.hpp"

namespace emulator {

using Work = std::function<void()>;
/// What the driver loads: it copies a kernel's argument, and returns the launch.
using Cubin = Work (*)(const cem::detail::Grid& grid, const void* argument);

/// Runs the work, or captures it.
cudaError_t launch(cudaStream_t stream, const Work& work);

inline constexpr const char* failure_text = "an emulated failure";

/// Passing, as a bad argument is; sticky, as a kernel's fault is; or a lack of memory, which counts
/// only the calls that allocate.
enum class Fault { passing, sticky, no_memory };

/// Fails the call that follows that many good ones.
void fail_after(int calls, Fault fault);
/// Breaks that many captures, as another thread does if it waits for the whole device.
void disturb_captures(int count);
/// Ends any failure, and returns whether one has happened.
bool mend();

/// Memory, streams, graphs and modules that have not been released.
int resources();
/// Whether a context is current on this thread.
bool has_context();

}  // namespace emulator
