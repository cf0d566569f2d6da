#pragma once

// The functions that dominate rollouts and sampling, as short branch-free polynomials on one
// register. The coefficients are minimax fits; tests/math_test.cpp holds the error bounds.

#include <cmath>

#include "cem/detail/element.hpp"

namespace cem::detail::approximate {

inline constexpr float pi = 3.14159265F;
// pi in two pieces. The first has so few bits that its multiples are exact.
inline constexpr float pi_high = 3.140625F;
inline constexpr float pi_low = 9.67653590e-4F;
// Adding this rounds a float to a whole number, which lands in the low bits of the sum.
inline constexpr float rounder = 12582912.0F;

template <class V, class... Rest>
CEM_INLINE V polynomial(V x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return V(first);
  } else {
    return polynomial(x, rest...) * x + V(first);
  }
}

/// Clamps to [-limit, limit], and keeps a NaN.
template <class V>
CEM_INLINE V within(V x, float limit) {
  return Element<V>::min(Element<V>::max(x, V(-limit)), V(limit));
}

template <class V>
CEM_INLINE V flip_sign(V x, typename Element<V>::Word sign_bit) {
  return Element<V>::from_bits(Element<V>::to_bits(x) ^ sign_bit);
}

template <class V>
struct Reduced {
  V rest;                          // in [-period / 2, period / 2]
  typename Element<V>::Word sign;  // the sign bit, if an odd number of periods was removed
};

template <int HalfTurns, class V>
CEM_INLINE Reduced<V> reduce(V x) {
  const V shifted = x * V(1 / (HalfTurns * pi)) + V(rounder);
  const V periods = shifted - V(rounder);
  const V rest = x - periods * V(HalfTurns * pi_high) - periods * V(HalfTurns * pi_low);
  // The clamp keeps results in range where floats are too coarse to hold an angle.
  return {within(rest, HalfTurns * pi / 2), Element<V>::to_bits(shifted) << 31};
}

template <class V>
CEM_INLINE V wrap_angle(V x) {
  return reduce<2>(x).rest;
}

// sin and cos reduce alike, so the compiler shares that work between them. The last coefficient
// here is lowered a little, so that rounding never takes the result past 1.
template <class V>
CEM_INLINE V sin(V x) {
  const Reduced<V> angle = reduce<1>(x);
  const V square = angle.rest * angle.rest;
  const V series =
      polynomial(square, 1.0F, -0.166666597F, 0.00833306648F, -0.000198095964F, 2.6045e-6F);
  return flip_sign(angle.rest, angle.sign) * series;
}

template <class V>
CEM_INLINE V cos(V x) {
  const Reduced<V> angle = reduce<1>(x);
  const V square = angle.rest * angle.rest;
  return flip_sign(
      polynomial(square, 1.0F, -0.499999315F, 0.0416639894F, -0.00138559204F, 2.31942304e-5F),
      angle.sign);
}

template <class V>
CEM_INLINE V atan2(V y, V x) {
  using E = Element<V>;
  using std::abs;
  constexpr float smallest_normal = 1.17549435e-38F;
  const V across = abs(x);
  const V up = abs(y);
  const V ratio = E::min(up, across) / E::max(E::max(across, up), V(smallest_normal));
  V angle = ratio * polynomial(ratio * ratio, 1.0F, -0.333324641F, 0.199756086F, -0.140503764F,
                               0.0999545604F, -0.0606097803F, 0.0250354484F, -0.00490985205F);
  angle = E::select(up > across, V(pi / 2) - angle, angle);
  angle = E::select(x < V(0.0F), V(pi) - angle, angle);
  return flip_sign(angle, E::to_bits(y) & typename E::Word(0x80000000U));
}

template <class V>
CEM_INLINE V tanh(V x) {
  // Past 9, tanh rounds to 1.
  const V near = within(x, 9);
  const V square = near * near;
  const V above =
      polynomial(square, 1.0F, 0.133839786F, 0.00349899451F, 2.06612367e-5F, 1.34197915e-8F);
  const V below =
      polynomial(square, 1.0F, 0.46717301F, 0.0258901995F, 0.000329103583F, 7.80471623e-7F);
  return within(near * above / below, 1);
}

/// The natural logarithm of a number in [2^-126, 1].
template <class V>
CEM_INLINE V log_of_fraction(V x) {
  using E = Element<V>;
  using Word = typename E::Word;
  constexpr unsigned root_half_bits = 0x3f3504f3U;
  const Word exponent = (E::to_bits(x) - Word(root_half_bits)) & Word(0xff800000U);
  const V near_zero = E::from_bits(E::to_bits(x) - exponent) - V(1.0F);
  const V series = polynomial(near_zero, 1.0F, -0.500002861F, 0.333350897F, -0.24973385F,
                              0.198939964F, -0.172015592F, 0.162789911F, -0.103479944F);
  return near_zero * series + E::from_signed(exponent) * V(0.693147181F / (1U << 23U));
}

}  // namespace cem::detail::approximate
