#pragma once

#include <cstddef>
#include <cstdint>

#include "cem/detail/table.hpp"
#include "cem/fields.hpp"

namespace cem {

/// A map of square cells, such as a cost map, to be a field of a model. Row 0 has the lowest y.
///
/// It may change between calls. A planner copies the cells only when they have changed, and
/// allocates only if there are more than the grid had room for at set-up.
class Grid : public detail::Table {
 public:
  /// The corner of the first cell, where x and y are lowest.
  float origin_x = 0, origin_y = 0;
  /// The side of a cell.
  float resolution = 1;
  /// The value everywhere off the grid.
  float outside = 0;
  CEM_FIELDS(origin_x, origin_y, resolution, outside)

  Grid() = default;
  /// Zeros, centred on (0, 0).
  Grid(int columns, int rows, float cell_side);

  void reserve(int cells);

  /// Takes the cells row by row. Each keeps its value: a byte of 254 reads as 254.
  /// Throws InputError, and changes nothing, if one is not finite.
  template <class Number>
  void assign(const Number* cells, int columns, int rows);
  /// The same from a vector, an array or a span.
  template <class Cells>
  void assign(const Cells& cells, int columns) {
    assign(cells.data(), columns, whole_rows(cells.size(), columns));
  }
  /// The same from a CSV file of numbers.
  void load(const char* file);

  void set(int column, int row, float value);
  [[nodiscard]] float at(int column, int row) const;
  [[nodiscard]] CEM_INLINE int columns() const { return columns_; }
  [[nodiscard]] CEM_INLINE int rows() const { return rows_; }

  /// The value of the cell that holds the point.
  template <class X, class Y, class T = detail::Common<X, Y, float>>
  CEM_INLINE T nearest(const X& x, const Y& y) const {
    return look_up<T>(x, y, [&](const T& column, const T& row) { return cell(column, row); });
  }

  /// Interpolates between the centres of cells, and is level from the outermost ones to the edge.
  template <class X, class Y, class T = detail::Common<X, Y, float>>
  CEM_INLINE T bilinear(const X& x, const Y& y) const {
    return look_up<T>(x, y, [&](const T& across, const T& up) {
      const T column = cem::max(across - 0.5F, 0), row = cem::max(up - 0.5F, 0);
      const T left = cem::floor(column), right = cem::min(left + 1, cem::max(columns_ - 1, 0));
      const T below = cem::floor(row), above = cem::min(below + 1, cem::max(rows_ - 1, 0));
      const auto blend = [](const T& a, const T& b, const T& share) { return a + (b - a) * share; };
      return blend(blend(cell(left, below), cell(right, below), column - left),
                   blend(cell(left, above), cell(right, above), column - left), row - below);
    });
  }

  /// Throws InputError if the grid cannot be read.
  void check() const;

 private:
  /// `read` gets the point in units of cells. One that is off the grid stands at (0, 0), so it is
  /// safe to read.
  template <class T, class Read>
  CEM_INLINE T look_up(const T& x, const T& y, const Read& read) const {
    const float per_unit = 1 / resolution;
    const T column = (x - origin_x) * per_unit, row = (y - origin_y) * per_unit;
    const auto inside = column >= 0 && column < columns_ && row >= 0 && row < rows_;
    // A NaN position gives NaN, not `outside`.
    return cem::where(inside, read(cem::where(inside, column, 0), cem::where(inside, row, 0)),
                      outside + 0 * x + 0 * y);
  }

  template <class T>
  CEM_INLINE T cell(const T& column, const T& row) const {
    return detail::fetch(floats(), row, columns_, column);
  }

  static int whole_rows(std::size_t cells, int columns);
  [[nodiscard]] std::size_t index(int column, int row) const;

  int columns_ = 0;
  int rows_ = 0;
};

}  // namespace cem
