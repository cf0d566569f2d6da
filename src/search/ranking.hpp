#pragma once

// From rollout costs to an order of candidates, for both back ends.

#include <cstdint>

#include "cem/detail/search_view.hpp"

namespace cem::detail {

/// A candidate's cost: the mean over its scenarios.
template <class T>
CEM_INLINE T candidate_cost(const SearchView& search, int problem, int candidate) {
  // Dividing first keeps the sum of very large costs finite.
  const float share = 1.0F / static_cast<float>(search.scenarios());
  T mean = 0;
  for (int scenario = 0; scenario < search.scenarios(); ++scenario) {
    mean += share * T::load(&search.costs.at(problem, candidate, scenario));
  }
  return mean;
}

inline constexpr std::uint32_t invalid_key = 0xffffffffU;

/// Integers that order as the costs do, with NaN and both infinities last. Ties go to the lower
/// candidate number.
CEM_INLINE std::uint32_t rank_key(float cost) {
  constexpr std::uint32_t sign = 0x80000000U;
  constexpr std::uint32_t exponent = 0x7f800000U;
  const std::uint32_t bits = Element<float>::to_bits(cost);
  const std::uint32_t ordered = (bits & sign) != 0 ? 0U - bits : bits | sign;
  return (bits & exponent) == exponent ? invalid_key : ordered;
}

CEM_INLINE std::uint32_t key_of_candidate(const SearchView& search, int problem, int candidate) {
  return rank_key(candidate_cost<Single>(search, problem, candidate).part[0]);
}

/// Notes an iteration's outcome, given how many costs were finite and which candidate led.
CEM_INLINE void update_standing(const SearchView& search, int problem, int finite, int leader) {
  Standing standing = search.standing[problem];
  standing.invalid += search.samples - finite;
  standing.elites = cem::min(search.elites, finite);
  standing.latest_cost = candidate_cost<Single>(search, problem, leader).part[0];
  standing.new_best = finite > 0 && standing.latest_cost < standing.best_cost ? leader : -1;
  if (standing.new_best >= 0) standing.best_cost = standing.latest_cost;
  search.standing[problem] = standing;
}

}  // namespace cem::detail
