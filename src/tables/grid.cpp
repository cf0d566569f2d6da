#include "cem/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "base/number_table.hpp"
#include "base/require.hpp"

namespace cem {
namespace {

using namespace detail;

std::size_t checked_cells(int columns, int rows) {
  require_between("the number of columns", columns, 1, limit::grid_side);
  require_between("the number of rows", rows, 1, limit::grid_side);
  const std::int64_t cells = std::int64_t{columns} * rows;
  require_between("the number of cells", cells, 1, limit::table_floats);
  return cells;
}

template <class Number>
bool is_valid(Number value) {
  return std::abs(static_cast<float>(value)) <= std::numeric_limits<float>::max();
}

template <class Number>
[[noreturn]] void refuse_cell(std::size_t column, std::size_t row, Number value) {
  refuse(concat("the cell in column ", column, " of row ", row), value, "a finite float");
}

}  // namespace

Grid::Grid(int columns, int rows, float cell_side)
    : origin_x(-cell_side * static_cast<float>(columns) / 2),
      origin_y(-cell_side * static_cast<float>(rows) / 2),
      resolution(cell_side),
      columns_(columns),
      rows_(rows) {
  rewrite(checked_cells(columns, rows));
}

void Grid::reserve(int cells) {
  require_between("the number of cells", cells, 0, limit::table_floats);
  reserve_floats(cells);
}

template <class Number>
void Grid::assign(const Number* cells, int columns, int rows) {
  const std::span all(cells, checked_cells(columns, rows));
  // Counting runs in SIMD lanes, where a search would not.
  if (std::ranges::count_if(all, is_valid<Number>) != std::ssize(all)) {
    const std::size_t at = std::ranges::find_if_not(all, is_valid<Number>) - all.begin();
    refuse_cell(at % columns, at / columns, all[at]);
  }
  std::ranges::transform(all, rewrite(all.size()),
                         [](Number cell) { return static_cast<float>(cell); });
  columns_ = columns;
  rows_ = rows;
}

template void Grid::assign(const float*, int, int);
template void Grid::assign(const double*, int, int);
template void Grid::assign(const int*, int, int);
template void Grid::assign(const std::uint8_t*, int, int);
template void Grid::assign(const std::int8_t*, int, int);

void Grid::load(const char* file) {
  const NumberTable table = read_matrix(file);
  with_context(file, [&] { assign(table.numbers, table.columns); });
}

void Grid::set(int column, int row, float value) {
  const std::size_t at = index(column, row);
  if (!is_valid(value)) refuse_cell(column, row, value);
  rewrite(static_cast<std::size_t>(columns_) * rows_)[at] = value;
}

float Grid::at(int column, int row) const { return floats()[index(column, row)]; }

void Grid::check() const {
  if (columns_ == 0) throw InputError("the grid is empty, but must be loaded or assigned");
  require_between("resolution", resolution, 1 / limit::magnitude, limit::magnitude);
  require_between("origin_x", origin_x, -limit::magnitude, limit::magnitude);
  require_between("origin_y", origin_y, -limit::magnitude, limit::magnitude);
}

int Grid::whole_rows(std::size_t cells, int columns) {
  require_between("the number of columns", columns, 1, limit::grid_side);
  require_between("the number of cells", cells, 1U, std::size_t{limit::table_floats});
  if (cells % columns != 0)
    refuse("the number of cells", cells, "a multiple of the columns, ", columns);
  return static_cast<int>(cells / columns);
}

std::size_t Grid::index(int column, int row) const {
  require_between("column", column, 0, columns_ - 1);
  require_between("row", row, 0, rows_ - 1);
  return static_cast<std::size_t>(row) * columns_ + column;
}

}  // namespace cem
