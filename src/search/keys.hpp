#pragma once

#include <cstdint>

#include "cem/detail/philox.hpp"

namespace cem::detail {

/// Each use of random numbers has its own key, so no two uses share a draw.
enum class Purpose : std::uint32_t {
  candidates,
  scenarios,
  choosing_plan,
  reporting_plan,
  pilot_episodes,
  pilot_controls,
  validation,
  reporting_policy,
  episodes,
};

inline std::uint64_t stream_key(std::uint64_t seed, Purpose purpose, std::uint64_t solve = 0) {
  const Stream stream{seed, static_cast<std::uint32_t>(solve >> 32U),
                      static_cast<std::uint32_t>(purpose)};
  const RandomBlock<Single> block(stream, {}, static_cast<std::uint32_t>(solve));
  return std::uint64_t{block.words[0][1]} << 32U | block.words[0][0];
}

}  // namespace cem::detail
