#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cem::detail {

/// Splits text into rows of cells, as spreadsheets write them: quoted cells, any line ending.
class CsvReader {
 public:
  CsvReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Moves to the next row that has anything in it. Returns false at the end.
  bool next();

  /// Without surrounding space.
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  /// Where the row begins, counting from 1.
  [[nodiscard]] int line() const { return line_; }
  [[nodiscard]] char separator() const { return separator_; }
  /// Whether the text ended inside a quoted cell, which then swallowed all that followed.
  [[nodiscard]] bool unclosed_quote() const { return quoted_; }

 private:
  void read_row();

  std::string_view rest_;
  char separator_;
  std::vector<std::string> cells_;
  int line_ = 0;
  int next_line_ = 1;
  bool quoted_ = false;
};

}  // namespace cem::detail
