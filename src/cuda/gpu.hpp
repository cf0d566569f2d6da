#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "cem/detail/function_ref.hpp"
#include "kernels/thread.hpp"

struct CUctx_st;
struct CUgraph_st;
struct CUstream_st;

namespace cem::detail {

/// The current CUDA device and one stream on it: all that the back end asks of CUDA.
/// Any thread may use it, and keeps its own current device.
///
/// A failure throws Error. So does every later call, as some of the work may have been lost.
class Gpu {
 public:
  using Work = std::function<void()>;
  using RolloutKernel = std::function<void(const Grid& grid, const void* job)>;

  /// The device's name. Throws Error, saying why, if no device can be used.
  static std::string probe();
  /// Makes current the device of that number, counted round and round. With none it does nothing.
  static void take(int turn);

  /// With no stream it makes its own. `kernel_cache` is as in ComputeOptions.
  Gpu(CUstream_st* stream, std::string kernel_cache);

  /// Where work goes now.
  [[nodiscard]] CUstream_st* stream() const { return stream_; }

  /// Runs a caller's function with this device current.
  void on_device(FunctionRef<void()> function) const;
  /// The same for our own calls to CUDA, after whose failure this Gpu is of no use.
  void call(FunctionRef<void()> calls);

  /// Both return zeroed memory, or throw InputError, which does no harm, if there is not that much.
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

  std::shared_ptr<CUgraph_st> capture(const Work& work);

  int architecture_ = 0;
  CUctx_st* context_ = nullptr;
  std::string failure_;
  std::shared_ptr<CUstream_st> own_stream_;
  CUstream_st* stream_ = nullptr;
  std::string kernel_cache_;
};

}  // namespace cem::detail
