#pragma once

// From rollout costs to an order of candidates and their weights, for both back ends.

#include <cmath>
#include <cstdint>

#include "cem/detail/search_view.hpp"

namespace cem::detail {

/// The mean of the highest `share` of `count` values: their CVaR. A share of 1 gives the mean, and
/// 0 the maximum. It is finite only if every value is.
template <class T, class Values>
CEM_INLINE T tail_mean(const Values& value, int count, float share) {
  // Dividing first keeps the sum of very large costs finite.
  const float each = 1.0F / static_cast<float>(count);
  T mean = 0;
  for (int i = 0; i < count; ++i) mean += each * value(i);
  if (share >= 1) return mean;

  T low = mean, high = mean;
  for (int i = 0; i < count; ++i) {
    low = cem::min(low, value(i));
    high = cem::max(high, value(i));
  }
  const float in_tail = share * static_cast<float>(count);
  if (in_tail <= 1) return high + 0 * mean;
  // Bisecting for where the tail begins needs no branch, and no room to sort in.
  for (int bit = 0; bit < 24; ++bit) {
    const T middle = low / 2 + high / 2;
    T above = 0;
    for (int i = 0; i < count; ++i) above += cem::where(value(i) > middle, 1, 0);
    low = cem::where(above > in_tail, middle, low);
    high = cem::where(above > in_tail, high, middle);
  }
  T result = high + 0 * mean;
  for (int i = 0; i < count; ++i) result += cem::max(value(i) - high, 0) * (1 / in_tail);
  return result;
}

/// Reduces a candidate's rollouts to its row of `prices`. It is feasible only if all of them are.
template <class T>
CEM_INLINE void reduce_rollouts(const SearchView& search, int problem, int candidate) {
  const auto over = [&](const Tiles& table, float share) {
    return tail_mean<T>([&](int row) { return T::load(&table.at(problem, candidate, row)); },
                        table.rows, share);
  };
  T cost = over(search.costs, search.settings->tail);
  if (search.constrained()) {
    const T violation = over(search.violations, 1);
    violation.store(&search.prices.at(problem, candidate, 1));
    cost = cem::where(violation >= 0, cost, NAN);
  }
  cost.store(&search.prices.at(problem, candidate, 0));
}

template <class T>
CEM_INLINE Price<T> load_price(const SearchView& search, int problem, int candidate) {
  return {T::load(&search.prices.at(problem, candidate, 0)),
          search.constrained() ? T::load(&search.prices.at(problem, candidate, 1)) : T(0)};
}

CEM_INLINE Price<float> price_of(const SearchView& search, int problem, int candidate) {
  const Price<Single> price = load_price<Single>(search, problem, candidate);
  return {price.cost.part[0], price.violation.part[0]};
}

template <class Key>
inline constexpr Key invalid_key = ~Key{0};

/// Integers that order as the costs do, with NaN and both infinities last. Ties go to the lower
/// candidate number.
CEM_INLINE std::uint32_t cost_key(float cost) {
  constexpr std::uint32_t sign = 0x80000000U;
  constexpr std::uint32_t exponent = 0x7f800000U;
  const std::uint32_t bits = Element<float>::to_bits(cost);
  const std::uint32_t ordered = (bits & sign) != 0 ? 0U - bits : bits | sign;
  return (bits & exponent) == exponent ? invalid_key<std::uint32_t> : ordered;
}

/// The violation in the high half and the cost in the low half, which is all that an unconstrained
/// search needs.
CEM_INLINE std::uint64_t rank_key(Price<float> price) {
  const std::uint32_t low = cost_key(price.cost);
  const std::uint64_t high = Element<float>::to_bits(price.violation) & 0x7fffffffU;
  return low == invalid_key<std::uint32_t> ? invalid_key<std::uint64_t> : high << 32U | low;
}

/// Notes an iteration's outcome, given how many costs were finite and which candidate led.
CEM_INLINE void update_standing(const SearchView& search, int problem, int iteration, int finite,
                                int leader) {
  Standing standing = search.standing[problem];
  const Price<float> latest = price_of(search, problem, leader);
  standing.invalid += search.population(iteration) - finite;
  standing.elites = cem::min(search.settings->elites, finite);
  standing.kept = cem::min(search.settings->kept, finite);
  standing.latest_cost = latest.cost;
  standing.latest_violation = latest.violation;
  standing.new_best = -1;
  if (rank_key(latest) < rank_key({standing.best_cost, standing.best_violation})) {
    standing.new_best = leader;
    standing.best_cost = latest.cost;
    standing.best_violation = latest.violation;
  }
  search.standing[problem] = standing;
}

/// MPPI's weight, relative to the leader's. Only candidates as feasible as the leader have any.
template <class T>
CEM_INLINE T exponential_weight(const SearchView& search, int problem, int candidate) {
  const Standing& standing = search.standing[problem];
  const Price<T> price = load_price<T>(search, problem, candidate);
  const T excess = (price.cost - standing.latest_cost) / search.settings->temperature;
  // Smaller weights change no sum, and subnormal ones would slow it.
  const auto counts = price.violation == standing.latest_violation && excess >= 0 && excess < 30;
  return cem::where(counts, cem::exp(-cem::clamp(excess, 0, 30)), 0);
}

}  // namespace cem::detail
