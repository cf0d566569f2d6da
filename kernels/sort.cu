#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>
#include <thrust/version.h>

#include <cub/device/device_radix_sort.cuh>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cem/error.hpp"
#include "cuda/check.hpp"
#include "cuda/gpu.hpp"

namespace cem::detail {
namespace {

/// Gives Thrust the same scratch memory on every sort, so that only the first allocates and the
/// rest can be captured in a graph.
class Arena {
 public:
  using value_type = char;

  explicit Arena(Gpu& gpu) : gpu_(gpu) {}

  char* allocate(std::size_t bytes) {
    auto block = std::find_if(blocks_.begin(), blocks_.end(), [&](const Block& other) {
      return !other.lent && other.bytes >= bytes;
    });
    if (block == blocks_.end()) block = blocks_.insert(block, {gpu_.allocate(bytes), bytes});
    block->lent = true;
    return reinterpret_cast<char*>(block->memory.get());
  }

  void deallocate(char* pointer, std::size_t /*bytes*/) {
    for (Block& block : blocks_) {
      if (reinterpret_cast<char*>(block.memory.get()) == pointer) block.lent = false;
    }
  }

  void take_back_all() {
    for (Block& block : blocks_) block.lent = false;
  }

 private:
  struct Block {
    std::shared_ptr<std::byte> memory;
    std::size_t bytes;
    bool lent = false;
  };

  Gpu& gpu_;
  std::vector<Block> blocks_;
};

}  // namespace

Gpu::Work Gpu::make_sort(std::uint32_t* keys, int* values, int count) {
  Work sort = [this, keys, values, count, arena = std::make_shared<Arena>(*this)] {
#if THRUST_VERSION >= 300000
    try {
      // The stable form of sort_by_key, because ties must go to the lower candidate number.
      thrust::stable_sort_by_key(thrust::cuda::par_nosync(*arena).on(stream()), keys, keys + count,
                                 values);
    } catch (const thrust::system_error& error) {
      throw Error(std::string("sorting on the GPU failed: ") + error.what());
    }
#else
    // Older Thrust waits for the stream as it copies its result back, which no graph can capture.
    // This is the sort that it would call.
    const std::size_t bytes = sizeof(int) * count;
    auto* sorted_keys = reinterpret_cast<std::uint32_t*>(arena->allocate(bytes));
    auto* sorted_values = reinterpret_cast<int*>(arena->allocate(bytes));
    std::size_t room = 0;
    const auto sort_pairs = [&](char* scratch) {
      CEM_CUDA(cub::DeviceRadixSort::SortPairs(scratch, room, keys, sorted_keys, values,
                                               sorted_values, count, 0, 32, stream()));
    };
    sort_pairs(nullptr);
    sort_pairs(arena->allocate(room));
    copy(values, sorted_values, bytes);
    arena->take_back_all();
#endif
  };
  sort();
  wait();
  return sort;
}

}  // namespace cem::detail
