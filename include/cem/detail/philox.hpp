#pragma once

// cuRAND's Philox4x32-10 stream on any number type. A random number is a pure function of where it
// is used, so there is no generator state to share, order or save.

#include <cstdint>

#include "cem/math.hpp"

namespace cem::detail {

/// A family of sequences, one for each member: a candidate, a scenario or an episode.
/// Philox's counter is (block of four words, round, member, channel).
struct Stream {
  std::uint64_t key;
  std::uint32_t round;
  std::uint32_t channel;
};

/// Which member each lane belongs to: `first + lane * stride`.
struct Members {
  std::uint32_t first;
  std::uint32_t stride;
};

/// Which of a candidate's rollouts, or which episode, each lane runs. The nominal one has no chance
/// in it: every random number is at its mean.
struct RolloutId {
  Members lanes;
  bool nominal = false;
};

/// Four random words for each lane of a `T`.
template <class T>
struct RandomBlock {
  using V = typename T::V;
  using E = Element<V>;
  using Word = typename E::Word;

  Word words[T::parts][4];

  CEM_INLINE RandomBlock(const Stream& stream, Members members, std::uint32_t block) {
    for (int i = 0; i < T::parts; ++i) {
      words[i][0] = Word(block);
      words[i][1] = Word(stream.round);
      words[i][2] =
          Word(members.first) + (E::lane_numbers() + Word(i * E::width)) * Word(members.stride);
      words[i][3] = Word(stream.channel);
    }
    auto key_low = static_cast<std::uint32_t>(stream.key);
    auto key_high = static_cast<std::uint32_t>(stream.key >> 32U);
    CEM_UNROLL
    for (int round = 0; round < 10; ++round) {
      constexpr std::uint32_t first_factor = 0xD2511F53U;
      constexpr std::uint32_t second_factor = 0xCD9E8D57U;
      for (auto& word : words) {
        const Word first = word[0];
        const Word second = word[2];
        word[0] = E::multiply_high(second, second_factor) ^ (word[1] ^ Word(key_low));
        word[1] = second * Word(second_factor);
        word[2] = E::multiply_high(first, first_factor) ^ (word[3] ^ Word(key_high));
        word[3] = first * Word(first_factor);
      }
      key_low += 0x9E3779B9U;
      key_high += 0xBB67AE85U;
    }
  }

  /// Word `index` as a number in (0, 1].
  [[nodiscard]] CEM_INLINE T uniform(int index) const {
    T result;
    for (int i = 0; i < T::parts; ++i) result.part[i] = E::from_unsigned(words[i][index]);
    return result * 0x1p-32F + 0x1p-33F;
  }

  /// Box-Muller, pairing the words as curand_normal4 does.
  CEM_INLINE void normals(T (&result)[4]) const {
    CEM_UNROLL
    for (int pair = 0; pair < 4; pair += 2) {
      const T log =
          each_part<T>([](V x) { return approximate::log_of_fraction(x); }, uniform(pair));
      const T radius = cem::sqrt(-2 * log);
      const T angle = uniform(pair + 1) * (2 * pi);
      result[pair] = radius * cem::sin(angle);
      result[pair + 1] = radius * cem::cos(angle);
    }
  }
};

}  // namespace cem::detail
