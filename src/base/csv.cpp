#include "base/csv.hpp"

#include <algorithm>

#include "base/require.hpp"

namespace cem::detail {
namespace {

/// Whether the opening quote is a cell of its own, and the lines that it swallows are of numbers.
bool begins_with_ditto(std::string_view quoted, char separator) {
  const std::size_t line_end = quoted.find('\n');
  const std::size_t cell_end = std::min(line_end, quoted.find(separator));
  return trim(quoted.substr(0, cell_end)) == "\"" &&
         quoted.find(separator) != std::string_view::npos &&
         quoted.find_first_of("0123456789", line_end) != std::string_view::npos;
}

}  // namespace

bool CsvReader::next() {
  while (!rest_.empty()) {
    read_row();
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

void CsvReader::read_row() {
  line_ = next_line_++;
  cells_.clear();
  unclosed_quote_ = false;
  for (bool more = true; more;) {
    // One more is the empty cell after a trailing separator.
    if (std::ssize(cells_) > limit::grid_side)
      refuse(concat("the number of cells on line ", line_), "too large", "at most ",
             limit::grid_side);
    cells_.push_back(read_cell());
    more = rest_.starts_with(separator_);
    rest_.remove_prefix(rest_.empty() ? 0 : 1);
  }
}

std::string_view CsvReader::read_cell() {
  // Spaces may come in runs, to line up the columns.
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  // A doubled quote closes and reopens. Only numbers and names are read, so it may stay doubled.
  std::size_t quoted = 0;
  while (quoted < rest_.size() && rest_[quoted] == '"') {
    const std::size_t closing = rest_.find('"', quoted + 1);
    if (closing == std::string_view::npos) unclosed_quote_ = true;
    quoted = std::min(closing, rest_.size() - 1) + 1;
  }
  const auto breaks = static_cast<int>(std::ranges::count(rest_.substr(0, quoted), '\n'));
  next_line_ += breaks;
  if (breaks > 0 && begins_with_ditto(rest_.substr(0, quoted), separator_)) unclosed_quote_ = true;

  std::size_t end = quoted;
  while (end < rest_.size() && rest_[end] != separator_ && rest_[end] != '\n') ++end;
  const std::string_view cell = trim(rest_.substr(0, end));
  rest_.remove_prefix(end);
  const bool whole = quoted > 0 && cell.size() == quoted && !unclosed_quote_;
  return whole ? trim(cell.substr(1, quoted - 2)) : cell;
}

}  // namespace cem::detail
