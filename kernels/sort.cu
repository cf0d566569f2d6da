#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cem/error.hpp"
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
    try {
      // The stable form of sort_by_key, because ties must go to the lower candidate number.
      thrust::stable_sort_by_key(thrust::cuda::par_nosync(*arena).on(stream()), keys, keys + count,
                                 values);
    } catch (const thrust::system_error& error) {
      throw Error(std::string("sorting on the GPU failed: ") + error.what());
    }
  };
  sort();
  wait();
  return sort;
}

}  // namespace cem::detail
