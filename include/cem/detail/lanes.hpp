#pragma once

// The SIMD number type. Include this only in files that are compiled once per instruction set.

#include <bit>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cem/detail/element.hpp"
#include "cem/detail/tiles.hpp"
#include "cem/real.hpp"

// xsimd has no gather or widening multiply, and leaves the NaN rule of min and max open.
#if defined(__AVX512F__)
#define CEM_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define CEM_X86(name) _mm256_##name
#elif defined(__SSE2__)
#define CEM_X86(name) _mm_##name
#elif !defined(__aarch64__)
#error "cemkit's CPU back end needs x86-64 or 64-bit Arm"
#endif

namespace cem::number {

/// A rollout is one long chain of dependent operations, and a second chain fills its waits.
struct TwoRegisters {
  using Register = xsimd::batch<float>;
  static constexpr int parts = 2;
};

}  // namespace cem::number

namespace cem::detail {

template <>
struct Element<xsimd::batch<float>> {
  using V = xsimd::batch<float>;
  using Flag = xsimd::batch_bool<float>;
  using Word = xsimd::batch<std::uint32_t>;
  static constexpr int width = V::size;

  CEM_INLINE static V load(const float* from) { return V::load_unaligned(from); }
  CEM_INLINE static void store(float* to, V value) { value.store_unaligned(to); }
  CEM_INLINE static V select(Flag flag, V yes, V no) { return xsimd::select(flag, yes, no); }
  CEM_INLINE static bool any(Flag flag) { return xsimd::any(flag); }

  /// GCC makes one of two equal lookups, such as a cost's and a constraint's, only if no intrinsic
  /// in them has an undefined operand, as AVX-512's plain ones do.
  CEM_INLINE static V gather(const float* table, V row, int stride, V column) {
    using Indices [[gnu::vector_size(sizeof(V))]] = std::int32_t;
    const Indices at = __builtin_convertvector(row.data, Indices) * stride +
                       __builtin_convertvector(column.data, Indices);
#if defined(__AVX512F__)
    return _mm512_mask_i32gather_ps(V(0.0F), 0xffff, std::bit_cast<__m512i>(at), table,
                                    sizeof(float));
#elif defined(__AVX2__)
    return _mm256_i32gather_ps(table, std::bit_cast<__m256i>(at), sizeof(float));
#else
    return {table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
#endif
  }

  CEM_INLINE static Word lane_numbers() {
    static constexpr std::uint32_t numbers[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return Word::load_unaligned(numbers);
  }
  CEM_INLINE static Word to_bits(V value) { return std::bit_cast<Word>(value); }
  CEM_INLINE static V from_bits(Word bits) { return std::bit_cast<V>(bits); }
  CEM_INLINE static V from_unsigned(Word word) { return xsimd::batch_cast<float>(word); }
  CEM_INLINE static V from_signed(Word word) {
    return xsimd::batch_cast<float>(std::bit_cast<xsimd::batch<std::int32_t>>(word));
  }

#ifdef CEM_X86
  CEM_INLINE static V min(V a, V b) { return CEM_X86(min_ps)(b, a); }
  CEM_INLINE static V max(V a, V b) { return CEM_X86(max_ps)(b, a); }
  CEM_INLINE static Word multiply_high(Word a, std::uint32_t b) {
    const auto even = CEM_X86(mul_epu32)(a, Word(b));
    const auto odd = CEM_X86(mul_epu32)(CEM_X86(srli_epi64)(a, 32), Word(b));
#if defined(__AVX512F__)
    return _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
#elif defined(__AVX2__)
    return _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xAA);
#else
    return Word(_mm_srli_epi64(even, 32)) | (Word(odd) & Word(_mm_set_epi32(-1, 0, -1, 0)));
#endif
  }
#else
  CEM_INLINE static V min(V a, V b) { return select(b < a, b, a); }
  CEM_INLINE static V max(V a, V b) { return select(b > a, b, a); }
  CEM_INLINE static Word multiply_high(Word a, std::uint32_t b) {
    return vuzp2q_u32(vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32(a), b)),
                      vreinterpretq_u32_u64(vmull_high_n_u32(a, b)));
  }
#endif
};

using Lanes = number::Real<number::TwoRegisters>;

/// Calls `body(first member)` for each `Lanes` of a tile.
template <class Body>
CEM_INLINE void for_lanes(int tile, const Body& body) {
  for (int lane = 0; lane < tile_size; lane += Lanes::lanes) body(tile * tile_size + lane);
}

CEM_INLINE float add_lanes(const Lanes& lanes) {
  const Lanes::V values = lanes.part[0] + lanes.part[1];
#if XSIMD_VERSION_MAJOR < 9
  return xsimd::hadd(values);
#else
  return xsimd::reduce_add(values);
#endif
}

}  // namespace cem::detail

#undef CEM_X86
