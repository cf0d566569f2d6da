#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>
#include <thrust/version.h>

#include <cub/device/device_radix_sort.cuh>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cem/error.hpp"
#include "cuda/check.hpp"
#include "cuda/gpu.hpp"

namespace cem::detail {

/// Gives Thrust the same scratch memory on every sort, so that only the first allocates and the
/// rest can be captured in a graph.
class SortArena {
 public:
  using value_type = char;

  explicit SortArena(Gpu& gpu) : gpu_(gpu) {}

  /// Takes back all that the last sort had, even if it threw.
  void rewind() { lent_ = 0; }

  /// Every sort asks for the same sizes in the same order.
  char* allocate(std::size_t bytes) {
    if (lent_ == blocks_.size()) blocks_.push_back(gpu_.allocate(bytes));
    return reinterpret_cast<char*>(blocks_[lent_++].get());
  }

  void deallocate(char* /*pointer*/, std::size_t /*bytes*/) {}

 private:
  Gpu& gpu_;
  std::vector<std::shared_ptr<std::byte>> blocks_;
  std::size_t lent_ = 0;
};

Gpu::Work Gpu::make_sort(std::uint32_t* keys, int* values, int count) {
  const Work sort = [this, keys, values, count, arena = std::make_shared<SortArena>(*this)] {
    arena->rewind();
#if THRUST_VERSION >= 300000
    try {
      // The stable form of sort_by_key, because ties must go to the lower candidate number.
      thrust::stable_sort_by_key(thrust::cuda::par_nosync(*arena).on(stream()), keys, keys + count,
                                 values);
    } catch (const thrust::system_error& error) {
      cudaGetLastError();
      throw Error(std::string("sorting on the GPU failed: ") + error.what());
    }
#else
    // Older Thrust waits for the stream as it copies its result back, which no graph can capture.
    // This is the sort that it would call.
    std::size_t room = 0;
    const auto sort_pairs = [&](char* scratch, int* sorted) {
      CEM_CUDA(cub::DeviceRadixSort::SortPairs(scratch, room, keys,
                                               reinterpret_cast<std::uint32_t*>(sorted + count),
                                               values, sorted, count, 0, 32, stream()));
    };
    const std::size_t bytes = sizeof(int) * count;
    char* sorted = arena->allocate(2 * bytes);
    sort_pairs(nullptr, reinterpret_cast<int*>(sorted));
    char* scratch = arena->allocate(room);
    sort_pairs(scratch, reinterpret_cast<int*>(sorted));
    copy(values, sorted, bytes);
#endif
  };
  call(sort);
  wait();
  return [this, sort] { call(sort); };
}

}  // namespace cem::detail
