#pragma once

#include <cstdint>
#include <cstring>

#include "cem/detail/config.hpp"

namespace cem::detail {

// CUDA 12.2 has no std::bit_cast in device code.
template <class To, class From>
CEM_INLINE To bit_cast(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

/// What C++ has no operator for, on one machine register. This is the scalar case: a CUDA thread
/// or the host. lanes.hpp has the SIMD case.
template <class V>
struct Element {
  using Flag = bool;
  using Word = std::uint32_t;
  static constexpr int width = 1;

  CEM_INLINE static V load(const float* from) { return *from; }
  CEM_INLINE static void store(float* to, V value) { *to = value; }
  CEM_INLINE static V select(Flag flag, V yes, V no) { return flag ? yes : no; }
  CEM_INLINE static bool any(Flag flag) { return flag; }
  CEM_INLINE static V gather(const float* table, V row, int stride, V column) {
    return table[static_cast<int>(row) * stride + static_cast<int>(column)];
  }
  // Both return `a` if either is NaN.
  CEM_INLINE static V min(V a, V b) { return b < a ? b : a; }
  CEM_INLINE static V max(V a, V b) { return b > a ? b : a; }

  CEM_INLINE static Word lane_numbers() { return 0; }
  CEM_INLINE static Word to_bits(V value) { return bit_cast<Word>(value); }
  CEM_INLINE static V from_bits(Word bits) { return bit_cast<V>(bits); }
  CEM_INLINE static V from_unsigned(Word word) { return static_cast<V>(word); }
  CEM_INLINE static V from_signed(Word word) {
    return static_cast<V>(static_cast<std::int32_t>(word));
  }
  CEM_INLINE static Word multiply_high(Word a, std::uint32_t b) {
    return static_cast<Word>(static_cast<std::uint64_t>(a) * b >> 32U);
  }
};

}  // namespace cem::detail
