#pragma once

#include <cstddef>
#include <cstdint>

#include "cem/math.hpp"

namespace cem::detail {

/// The storage of a Grid, a Path or an Mlp. It owns its floats. A back end works on a bytewise
/// image of the model, in which each table points at the back end's own copy.
class Table {
 public:
  Table() noexcept;
  /// A copy has the same capacity. Assigning allocates only if the contents do not fit.
  Table(const Table& other);
  Table& operator=(const Table& other);
  ~Table();

 protected:
  [[nodiscard]] CEM_INLINE const float* floats() const { return floats_; }

  void reserve_floats(std::size_t count);
  /// Returns room for new contents. The old ones stay if the size does not change.
  float* rewrite(std::size_t count);

 private:
  friend struct TableAccess;

  float* floats_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::uint64_t stamp_ = 0;  // equal stamps mean equal contents
};

/// `table[row * stride + column]` in each lane. Both indices are rounded down, and must be in
/// range.
template <class T>
CEM_INLINE T fetch(const float* table, const T& row, int stride, const T& column) {
  return detail::apply(
      [&](auto down, auto across) {
        return Element<decltype(down)>::gather(table, down, stride, across);
      },
      row, column);
}

}  // namespace cem::detail
