#pragma once

// Maths for models. Every function takes any mix of the model's `T` and plain numbers. With plain
// numbers alone it is the standard library's function, so a model also runs on float and double.

#include <cmath>

#include "cem/detail/approximations.hpp"
#include "cem/real.hpp"

namespace cem {
namespace detail {

template <class X>
concept Operand = Plain<X> || requires {
  X::lanes;
};

template <class... Operands>
using Common = decltype((Operands{} + ...));

/// Converts the operands to their common type and applies `function` to each register.
template <class Function, class... Operands>
CEM_INLINE auto apply(const Function& function, const Operands&... operands) {
  using T = Common<Operands...>;
  if constexpr (Plain<T>) {
    return function(static_cast<T>(operands)...);
  } else {
    return each_part<T>(function, T(operands)...);
  }
}

/// Whether a condition holds in any lane.
CEM_INLINE bool any(bool condition) { return condition; }
template <class Kind>
CEM_INLINE bool any(const number::Mask<Kind>& condition) {
  return condition.any();
}

/// As `apply`, but whole numbers count as doubles, as they do in <cmath>.
template <class Function, class... Operands>
CEM_INLINE auto apply_real(const Function& function, const Operands&... operands) {
  using T = Common<Operands...>;
  if constexpr (requires(T x) { x % 2; }) {
    return function(static_cast<double>(operands)...);
  } else {
    return detail::apply(function, operands...);
  }
}

}  // namespace detail

inline constexpr double pi = 3.141592653589793;

// The platform's own version: xsimd's in lanes, CUDA's in a kernel, the standard one on the host.
#define CEM_LIBRARY_FUNCTION(name)                    \
  template <detail::Operand... Operands>              \
  CEM_INLINE auto name(const Operands&... operands) { \
    return detail::apply_real(                        \
        [](auto... x) {                               \
          using std::name;                            \
          return name(x...);                          \
        },                                            \
        operands...);                                 \
  }
CEM_LIBRARY_FUNCTION(floor)
CEM_LIBRARY_FUNCTION(sqrt)
CEM_LIBRARY_FUNCTION(exp)
CEM_LIBRARY_FUNCTION(log)
CEM_LIBRARY_FUNCTION(asin)
CEM_LIBRARY_FUNCTION(acos)
#undef CEM_LIBRARY_FUNCTION

#define CEM_APPROXIMATED_FUNCTION(name)                                                    \
  template <detail::Operand... Operands>                                                   \
  CEM_INLINE auto name(const Operands&... operands) {                                      \
    if constexpr (detail::Plain<detail::Common<Operands...>>) {                            \
      return detail::apply_real([](auto... x) { return std::name(x...); }, operands...);   \
    } else {                                                                               \
      return detail::apply_real([](auto... x) { return detail::approximate::name(x...); }, \
                                operands...);                                              \
    }                                                                                      \
  }
CEM_APPROXIMATED_FUNCTION(sin)
CEM_APPROXIMATED_FUNCTION(cos)
CEM_APPROXIMATED_FUNCTION(atan2)
CEM_APPROXIMATED_FUNCTION(tanh)
#undef CEM_APPROXIMATED_FUNCTION

template <detail::Operand T>
CEM_INLINE auto tan(const T& x) {
  return cem::sin(x) / cem::cos(x);
}

template <detail::Operand T>
CEM_INLINE auto atan(const T& x) {
  return cem::atan2(x, 1.0F);
}

template <detail::Operand T>
CEM_INLINE auto abs(const T& x) {
  return detail::apply(
      [](auto value) {
        using std::abs;
        return abs(value);
      },
      x);
}

/// The same angle in [-pi, pi].
template <class T>
CEM_INLINE T wrap_angle(const T& angle) {
  if constexpr (detail::Plain<T>) {
    return static_cast<T>(std::remainder(static_cast<double>(angle), 2 * pi));
  } else {
    return detail::apply([](auto x) { return detail::approximate::wrap_angle(x); }, angle);
  }
}

template <class T>
CEM_INLINE T square(const T& x) {
  return x * x;
}

/// Like std::min and std::max, these return `a` if either operand is NaN.
template <class A, class B>
CEM_INLINE auto min(const A& a, const B& b) {
  return detail::apply([](auto x, auto y) { return detail::Element<decltype(x)>::min(x, y); }, a,
                       b);
}
template <class A, class B>
CEM_INLINE auto max(const A& a, const B& b) {
  return detail::apply([](auto x, auto y) { return detail::Element<decltype(x)>::max(x, y); }, a,
                       b);
}

/// A NaN stays NaN.
template <class T, class Low, class High>
CEM_INLINE auto clamp(const T& x, const Low& low, const High& high) {
  return cem::min(cem::max(x, low), high);
}

/// A model's branch. Both arms are evaluated; a NaN in the arm not taken does no harm.
template <class Kind>
CEM_INLINE number::Real<Kind> where(const number::Mask<Kind>& condition,
                                    const std::type_identity_t<number::Real<Kind>>& yes,
                                    const std::type_identity_t<number::Real<Kind>>& no) {
  return detail::each_part<number::Real<Kind>>(
      [](auto flag, auto a, auto b) { return detail::Element<decltype(a)>::select(flag, a, b); },
      condition, yes, no);
}
template <class Yes, class No>
CEM_INLINE auto where(bool condition, const Yes& yes, const No& no) {
  using T = detail::Common<Yes, No>;
  return condition ? T(yes) : T(no);
}

template <detail::Operand Base, detail::Operand Exponent>
CEM_INLINE auto pow(const Base& base, const Exponent& exponent) {
  const auto power = detail::apply_real(
      [](auto x, auto y) {
        using std::pow;
        return pow(x, y);
      },
      base, exponent);
  // xsimd gives 0 for every power of 0.
  const decltype(power) y = exponent;
  return cem::where(base == 0, cem::where(y > 0, 0.0F, cem::where(y == 0, 1.0F, -y * INFINITY)),
                    power);
}

namespace number {
using cem::abs, cem::acos, cem::asin, cem::atan, cem::atan2, cem::cos, cem::exp, cem::floor,
    cem::log, cem::pow, cem::sin, cem::sqrt, cem::tan, cem::tanh;
}

}  // namespace cem
