#pragma once

#include <type_traits>

#include "cem/detail/config.hpp"
#include "cem/detail/element.hpp"

namespace cem {
namespace detail {

/// Applies `function` register by register.
template <class Result, class Function, class... Operands>
CEM_INLINE Result each_part(const Function& function, const Operands&... operands) {
  Result result;
  for (int i = 0; i < Result::parts; ++i) result.part[i] = function(operands.part[i]...);
  return result;
}

template <class X>
concept Plain = std::is_arithmetic_v<X>;

}  // namespace detail

// An unqualified call on a number also looks in the namespaces of its type and template arguments.
// This one holds only what <cmath> does, so that a model's own helpers can have any other name.
namespace number {

struct OneFloat {
  using Register = float;
  static constexpr int parts = 1;
};

#define CEM_OPERATOR(Result, Operand, op)                                          \
  CEM_INLINE friend Result operator op(const Operand& a, const Operand& b) {       \
    return detail::each_part<Result>([](auto x, auto y) { return x op y; }, a, b); \
  }

/// The result of comparing two `Real`s. It may differ from one candidate to the next, so it does
/// not convert to bool: branch on it with `cem::where`.
template <class Kind>
struct Mask {
  using V = typename Kind::Register;
  static constexpr int parts = Kind::parts;
  typename detail::Element<V>::Flag part[parts];

  Mask() = default;
  CEM_INLINE Mask(bool value) {
    for (auto& flag : part) flag = typename detail::Element<V>::Flag(value);
  }

  CEM_OPERATOR(Mask, Mask, &&)
  CEM_OPERATOR(Mask, Mask, ||)
  CEM_INLINE friend Mask operator!(const Mask& a) {
    return detail::each_part<Mask>([](auto x) { return !x; }, a);
  }

  [[nodiscard]] CEM_INLINE bool any() const {
    auto either = part[0];
    for (int i = 1; i < parts; ++i) either = either || part[i];
    return detail::Element<V>::any(either);
  }
};

/// The `T` that a model computes with: one float in a CUDA thread, one per SIMD lane on a CPU.
/// Any plain number converts to it, so `0.1 * x` stays in single precision.
template <class Kind>
struct Real {
  using V = typename Kind::Register;
  using Flag = Mask<Kind>;
  static constexpr int parts = Kind::parts;
  static constexpr int lanes = parts * detail::Element<V>::width;
  V part[parts];

  Real() = default;
  template <detail::Plain Number>
  CEM_INLINE Real(Number value) {
    for (V& target : part) target = V(static_cast<float>(value));
  }

  CEM_INLINE static Real load(const float* from) {
    Real result;
    for (int i = 0; i < parts; ++i) {
      result.part[i] = detail::Element<V>::load(from + i * detail::Element<V>::width);
    }
    return result;
  }
  CEM_INLINE void store(float* to) const {
    for (int i = 0; i < parts; ++i) {
      detail::Element<V>::store(to + i * detail::Element<V>::width, part[i]);
    }
  }

  CEM_OPERATOR(Real, Real, +)
  CEM_OPERATOR(Real, Real, -)
  CEM_OPERATOR(Real, Real, *)
  CEM_OPERATOR(Real, Real, /)
  CEM_OPERATOR(Flag, Real, <)
  CEM_OPERATOR(Flag, Real, <=)
  CEM_OPERATOR(Flag, Real, >)
  CEM_OPERATOR(Flag, Real, >=)
  CEM_OPERATOR(Flag, Real, ==)
  CEM_INLINE friend Flag operator!=(const Real& a, const Real& b) { return !(a == b); }
  CEM_INLINE friend Real operator+(const Real& a) { return a; }
  CEM_INLINE friend Real operator-(const Real& a) {
    return detail::each_part<Real>([](auto x) { return -x; }, a);
  }
  CEM_INLINE Real& operator+=(const Real& other) { return *this = *this + other; }
  CEM_INLINE Real& operator-=(const Real& other) { return *this = *this - other; }
  CEM_INLINE Real& operator*=(const Real& other) { return *this = *this * other; }
  CEM_INLINE Real& operator/=(const Real& other) { return *this = *this / other; }
};

#undef CEM_OPERATOR

}  // namespace number

namespace detail {
using Single = number::Real<number::OneFloat>;

template <class T>
inline constexpr int lanes_of = 1;
template <class Kind>
inline constexpr int lanes_of<number::Real<Kind>> = number::Real<Kind>::lanes;
}  // namespace detail

}  // namespace cem
