#include "base/csv.hpp"

#include <algorithm>

#include "base/require.hpp"

namespace cem::detail {

bool CsvReader::next() {
  while (!rest_.empty()) {
    read_row();
    for (std::string& cell : cells_) cell = std::string(trim(cell));
    if (!std::ranges::all_of(cells_, &std::string::empty)) return true;
  }
  return false;
}

void CsvReader::read_row() {
  constexpr int most_cells = 100'000;
  line_ = next_line_;
  cells_.assign(1, "");
  bool blank = true;  // the cell so far
  while (!rest_.empty()) {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    const bool ends_line = letter == '\n' || (letter == '\r' && !rest_.starts_with('\n'));
    next_line_ += ends_line ? 1 : 0;
    if (letter == '"' && (quoted_ || blank)) {
      // A doubled quote closes and reopens. Only numbers and names are read, so it may be dropped.
      quoted_ = !quoted_;
      blank = true;
    } else if (ends_line && !quoted_) {
      return;
    } else if (letter == separator_ && !quoted_) {
      // Spaces may come in runs, to line up the columns.
      if (letter == ' ' && cells_.back().empty()) continue;
      require_between("the number of cells in a row", std::ssize(cells_), 0, most_cells);
      cells_.emplace_back();
      blank = true;
    } else {
      cells_.back() += letter;
      blank = blank && letter == ' ';
    }
  }
}

}  // namespace cem::detail
