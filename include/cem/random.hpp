#pragma once

#include <cstdint>

#include "cem/detail/philox.hpp"
#include "cem/fields.hpp"

namespace cem {

struct Range {
  float low, high;
  CEM_FIELDS(low, high)
};

/// The random numbers of one episode, handed to a model's `start` and `randomize`.
///
/// Draw in separate statements or inside braces. C++ leaves the order of function arguments and of
/// operands open, so `random.normal() - random.normal()` can differ between back ends.
template <class T>
class Random {
 public:
  CEM_INLINE Random(const detail::Stream& stream, detail::Members members, bool nominal = false)
      : stream_(stream), members_(members), nominal_(nominal) {}

  CEM_INLINE T uniform(const T& low, const T& high) {
    if (nominal_) return (low + high) / 2;
    if (uniforms_.left == 0) {
      const auto block = next_block();
      CEM_UNROLL
      for (int i = 0; i < 4; ++i) uniforms_.values[i] = block.uniform(i);
    }
    return low + (high - low) * uniforms_.pop();
  }

  CEM_INLINE T uniform(Range range) { return uniform(range.low, range.high); }

  /// Mean 0, standard deviation 1.
  CEM_INLINE T normal() {
    if (nominal_) return 0;
    if (normals_.left == 0) next_block().normals(normals_.values);
    return normals_.pop();
  }

  /// On a new generator, does what that many calls of `normal` would.
  CEM_INLINE void skip_normals(std::uint32_t count) {
    blocks_used_ = count / 4;
    for (std::uint32_t i = 0; i < count % 4; ++i) normal();
  }

 private:
  // Shifts instead of indexing, so that a GPU keeps it in registers.
  struct Queue {
    T values[4] = {0, 0, 0, 0};
    int left = 0;

    CEM_INLINE T pop() {
      const T front = values[0];
      CEM_UNROLL
      for (int i = 0; i < 3; ++i) values[i] = values[i + 1];
      left = (left + 3) % 4;
      return front;
    }
  };

  CEM_INLINE detail::RandomBlock<T> next_block() { return {stream_, members_, blocks_used_++}; }

  detail::Stream stream_;
  detail::Members members_;
  bool nominal_;
  std::uint32_t blocks_used_ = 0;
  Queue uniforms_;
  Queue normals_;
};

}  // namespace cem
