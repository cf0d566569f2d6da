#pragma once

#include <string_view>
#include <vector>

namespace cem::detail {

using Cells = std::vector<std::string_view>;

/// Splits text into rows of cells, as spreadsheets write them. Lines must end in '\n'.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row that has anything in it. Returns false at the end.
  bool next();

  /// Without surrounding space or quotes. They point into the text.
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// Where the row begins, counting from 1.
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] char separator() const { return separator_; }
  /// Whether a quotation mark with no partner has swallowed rows that followed it.
  [[nodiscard]] bool unclosed_quote() const { return unclosed_quote_; }

 private:
  void read_row();
  std::string_view read_cell();

  std::string_view rest_;
  char separator_;
  Cells cells_;
  int line_ = 0;
  int next_line_ = 1;
  bool unclosed_quote_ = false;
};

}  // namespace cem::detail
