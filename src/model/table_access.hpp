#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cem/detail/model_type.hpp"
#include "cem/detail/table.hpp"

namespace cem::detail {

/// What the core, but no model, may know of a table.
struct TableAccess {
  /// An empty table reads as this many zeros, so that no lookup needs to test for it.
  static constexpr std::size_t empty_floats = 16;
  static const Table& in(const void* model, const TableField& field) {
    return *reinterpret_cast<const Table*>(static_cast<const std::byte*>(model) + field.offset);
  }
  static Table& in(void* model, const TableField& field) {
    return *reinterpret_cast<Table*>(static_cast<std::byte*>(model) + field.offset);
  }

  static std::span<const float> contents(const Table& table) {
    return {table.floats_, table.size_};
  }
  static std::size_t capacity(const Table& table) {
    return std::max(table.capacity_, empty_floats);
  }
  static std::uint64_t stamp(const Table& table) { return table.stamp_; }

  /// Only for a bytewise image, which is never destroyed.
  static void point(Table& image, std::byte* floats) {
    image.floats_ = reinterpret_cast<float*>(floats);
  }
};

}  // namespace cem::detail
