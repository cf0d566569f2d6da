#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "kernels/thread.hpp"

struct CUstream_st;

namespace cem::detail {

/// The current CUDA device and one stream on it: all that the back end asks of CUDA.
/// Every call is checked, and a failure throws Error.
class Gpu {
 public:
  using Work = std::function<void()>;
  using RolloutKernel = std::function<void(const Grid& grid, const void* job)>;

  /// The device's name. Throws Error, saying why, if no device can be used.
  static std::string probe();

  /// With no stream it makes its own. `kernel_cache` is as in ComputeOptions.
  Gpu(CUstream_st* stream, std::string kernel_cache);

  /// Where work goes now.
  [[nodiscard]] CUstream_st* stream() const { return stream_; }

  /// Both return zeroed memory, or throw InputError if there is not that much.
  std::shared_ptr<std::byte> allocate(std::size_t bytes);
  std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes);

  void copy(void* to, const void* from, std::size_t bytes);
  void wait();

  /// Captures what `work` enqueues as a graph, and returns a function that launches it.
  Work record(const Work& work);

  /// Returns a function that enqueues a stable sort of the values by their keys, which it may leave
  /// in any order.
  Work make_sort(std::uint32_t* keys, int* values, int count);

  /// Compiles a kernel of rollout.cuh, named as C++ spells it, from a model's GPU source.
  RolloutKernel load(const char* source, const std::string& kernel);

 private:
  /// Fails on a card that is too old for this build, or that another process has to itself.
  static void require_kernels_to_load();

  /// Any thread may use a Gpu, whichever device is current there.
  void make_current() const;

  int device_ = 0;
  std::shared_ptr<CUstream_st> own_stream_;
  CUstream_st* stream_ = nullptr;
  std::string kernel_cache_;
};

}  // namespace cem::detail
