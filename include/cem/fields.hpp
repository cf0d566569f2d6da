#pragma once

#include <array>
#include <cstddef>

#include "cem/detail/config.hpp"

/// Lists every data member of a struct. The list gives the names and the order that files and the
/// command line use. A member may be a number, a fixed-size array, or a struct with its own list.
#define CEM_FIELDS(...)                                              \
  static constexpr const char* cem_field_names = #__VA_ARGS__;       \
  template <class CemVisitor>                                        \
  constexpr void cem_visit_fields(CemVisitor&& cem_visit) {          \
    cem_visit(__VA_ARGS__);                                          \
  }                                                                  \
  template <class CemVisitor>                                        \
  constexpr void cem_visit_fields(CemVisitor&& cem_visit) const {    \
    cem_visit(__VA_ARGS__);                                          \
  }                                                                  \
  template <class CemSelf>                                           \
  static void cem_fields_must_list_every_member(CemSelf& cem_self) { \
    [[maybe_unused]] auto& [__VA_ARGS__] = cem_self;                 \
  }

namespace cem::detail {

template <class X>
concept HasFields = requires {
  X::cem_field_names;
};

/// The length of a C array or std::array, and 0 for any other type.
template <class X>
inline constexpr std::size_t array_length = 0;
template <class X, std::size_t N>
inline constexpr std::size_t array_length<X[N]> = N;
template <class X, std::size_t N>
inline constexpr std::size_t array_length<const X[N]> = N;
template <class X, std::size_t N>
inline constexpr std::size_t array_length<std::array<X, N>> = N;
template <class X, std::size_t N>
inline constexpr std::size_t array_length<const std::array<X, N>> = N;

/// Calls `visit` on each number inside `value`, in field-list order.
template <class X, class Visitor>
CEM_INLINE void for_each_number(X& value, const Visitor& visit) {
  if constexpr (HasFields<X>) {
    value.cem_visit_fields([&](auto&... fields) { (for_each_number(fields, visit), ...); });
  } else if constexpr (array_length<X> != 0) {
    CEM_UNROLL
    for (std::size_t i = 0; i < array_length<X>; ++i) for_each_number(value[i], visit);
  } else {
    visit(value);
  }
}

/// Builds a struct whose i-th number is `number(i)`.
template <class Struct, class Source>
CEM_INLINE Struct assemble(const Source& number) {
  Struct result{};
  int i = 0;
  for_each_number(result, [&](auto& target) { target = number(i++); });
  return result;
}

/// Calls `sink(i, number)` on each number of a struct.
template <class Struct, class Sink>
CEM_INLINE void disassemble(const Struct& value, const Sink& sink) {
  int i = 0;
  for_each_number(value, [&](const auto& number) { sink(i++, number); });
}

}  // namespace cem::detail
