#pragma once

// Numbers from CSV files as people save them. Each function throws InputError with the file, the
// line and the cause.

#include <string>
#include <vector>

#include "base/require.hpp"

namespace cem::detail {

struct NumberTable {
  int columns = 0;
  std::vector<float> numbers;    // row by row; there is at least one row
  std::vector<double> rounding;  // the most that a number of each column lost as a float
};

struct Columns {
  std::vector<std::string> needed;
  std::vector<std::string> optional{};
  /// Other columns are notes, but these would be mistakes, for the reason given.
  std::vector<std::string> refused{};
  std::string reason{};
  /// Those in which every needed cell is empty.
  bool skip_blank_rows = false;
  int most_rows = limit::episodes;
};

/// Returns the needed columns in order, and then the optional ones that the header has.
NumberTable read_columns(const std::string& path, const Columns& columns);

/// Reads rows of equal length that have no header.
NumberTable read_matrix(const std::string& path);

}  // namespace cem::detail
