#include "base/number_table.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <optional>
#include <span>

#include "base/csv.hpp"
#include "base/files.hpp"
#include "base/require.hpp"

namespace cem::detail {
namespace {

constexpr int opening_rows = 20;

std::string read_text(const std::string& path) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text = read_file(path);
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

/// Headers may differ from names in letter case, and have spaces or dashes for underscores.
bool same_name(std::string_view a, std::string_view b) {
  const auto fold = [](unsigned char letter) {
    return letter == ' ' || letter == '-' ? '_' : std::tolower(letter);
  };
  return std::ranges::equal(a, b, {}, fold, fold);
}

/// The columns that may be called `name`. An exact match comes before others, as `V` before `v`.
std::vector<std::size_t> columns_named(const std::vector<std::string>& header,
                                       const std::string& name) {
  const bool exact = std::ranges::find(header, name) != header.end();
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (exact ? header[i] == name : same_name(header[i], name)) columns.push_back(i);
  }
  return columns;
}

/// The header is the first of the opening rows, under any separator, that has the most names.
CsvReader find_header(std::string_view text, const std::vector<std::string>& names) {
  std::optional<CsvReader> best;
  std::ptrdiff_t most = 0;
  for (const char separator : {',', ';', '\t', ' '}) {
    CsvReader reader(text, separator);
    for (int row = 0; row < opening_rows && reader.next(); ++row) {
      const auto found = std::ranges::count_if(names, [&](const std::string& name) {
        return !columns_named(reader.cells(), name).empty();
      });
      if (found <= most) continue;
      best = reader;
      most = found;
    }
  }
  if (!best) {
    throw InputError(
        concat("found no header; it must be UTF-8 text with a row that names the columns: ",
               join(names, ",")));
  }
  return *best;
}

struct Column {
  std::size_t index;
  std::string name;
};

std::vector<Column> find_columns(const std::vector<std::string>& header, const Columns& wanted) {
  std::vector<Column> columns;
  const auto taken = [&](std::size_t index) {
    return std::ranges::count(columns, index, &Column::index) != 0;
  };
  const auto take = [&](const std::string& name) {
    const auto found = columns_named(header, name);
    if (found.size() != 1 || taken(found[0])) {
      throw InputError(concat("the header has ", found.size() > 1 ? "more than one" : "no",
                              " column '", name,
                              "', but must name each of these once: ", join(wanted.needed)));
    }
    columns.push_back({found[0], name});
  };
  std::ranges::for_each(wanted.needed, take);
  for (const std::string& name : wanted.optional) {
    if (!columns_named(header, name).empty()) take(name);
  }
  for (const std::string& name : wanted.refused) {
    if (!std::ranges::all_of(columns_named(header, name), taken))
      throw InputError(concat("column '", name, "' ", wanted.reason));
  }
  return columns;
}

/// Reads numbers with a decimal point or a decimal comma, and refuses to guess between a decimal
/// mark and a thousands separator.
class NumberReader {
 public:
  explicit NumberReader(char separator) : usual_mark_(separator == ';' ? ',' : '.') {}

  double read(const std::string& name, std::string cell) {
    const std::size_t at = cell.find_first_of(".,");
    if (at != std::string::npos && at == cell.find_last_of(".,")) {
      if (mark_ != 0 && cell[at] != mark_)
        refuse(name, quote(cell), "written with '", mark_, "' as its decimal mark, like ",
               quote(example_));
      if (mark_ == 0) example_ = cell;
      mark_ = cell[at];
      const std::size_t digits = cell.find_first_not_of("+-");
      const bool like_thousands =
          cell.size() - at == 4 && at > digits && at - digits <= 3 && cell[digits] != '0';
      certain_ = certain_ || mark_ == usual_mark_ || !like_thousands;
      cell[at] = '.';
    }
    double value = 0;
    if (!read_number(cell, value) || !std::isfinite(value))
      refuse(name, quote(cell), "a finite number");
    if (!std::isfinite(static_cast<float>(value)))
      refuse(name, cell, "within the range of a float");
    return value;
  }

  void finish() const {
    if (mark_ == 0 || certain_) return;
    throw InputError(concat("in ", quote(example_), ", '", mark_,
                            "' could mark decimals or thousands; write decimals with '",
                            usual_mark_, "' and thousands with nothing"));
  }

 private:
  char usual_mark_;
  char mark_ = 0;
  bool certain_ = false;
  std::string example_;
};

std::size_t filled_width(const std::vector<std::string>& cells) {
  return cells.rend() -
         std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string::empty));
}

/// The reader stands at the first row, from which `find` picks the columns. A row is skipped if the
/// first `blank_together` of those are all empty.
template <class Find>
NumberTable read_rows(const std::string& path, CsvReader reader, bool is_header,
                      std::size_t blank_together, const Find& find) {
  NumberReader numbers(reader.separator());
  NumberTable table;
  try {
    const std::size_t width = filled_width(reader.cells());
    const std::vector<Column> columns = find(reader.cells());
    const std::size_t last = std::ranges::max(columns, {}, &Column::index).index;
    table.columns = static_cast<int>(columns.size());
    table.rounding.resize(columns.size());
    for (bool more = !is_header || reader.next(); more; more = reader.next()) {
      if (reader.unclosed_quote()) throw InputError("a quotation mark is never closed");
      const std::vector<std::string>& cells = reader.cells();
      if (cells.size() <= last || filled_width(cells) > width)
        refuse("the number of cells", cells.size(), width,
               is_header ? ", as in the header" : ", as in the first row");
      const auto blank = [&](const Column& column) { return cells[column.index].empty(); };
      if (std::ranges::all_of(std::span(columns).first(blank_together), blank) &&
          blank_together > 0)
        continue;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const double value = numbers.read(columns[i].name, cells[columns[i].index]);
        table.numbers.push_back(static_cast<float>(value));
        table.rounding[i] = std::max(table.rounding[i], std::abs(value - table.numbers.back()));
      }
    }
  } catch (const InputError& error) {
    throw InputError(concat(path, ":", reader.line(), ": ", error.what()));
  }
  with_context(path, [&] { numbers.finish(); });
  if (table.numbers.empty())
    throw InputError(concat(path, ": there is a header, but no row below it"));
  return table;
}

/// Skips a title. A semicolon or a tab between numbers comes before a comma, which may be decimal.
/// Spaces are what NumPy writes by default.
CsvReader find_first_numbers(std::string_view text) {
  const auto is_number = [](std::string cell) {
    std::ranges::replace(cell, ',', '.');
    double value = 0;
    return read_number(cell, value);
  };
  for (const char separator : {';', '\t', ',', ' '}) {
    CsvReader reader(text, separator);
    for (int row = 0; row < opening_rows && reader.next(); ++row) {
      const std::vector<std::string>& cells = reader.cells();
      // A title may have a number among its words.
      const bool found =
          separator == ' '
              ? std::ranges::all_of(
                    cells, [&](const std::string& cell) { return cell.empty() || is_number(cell); })
              : std::ranges::any_of(cells, is_number) && (separator == ',' || cells.size() > 1);
      if (found) return reader;
    }
  }
  throw InputError(
      "found no row of numbers; it must be UTF-8 text, with commas, semicolons or tabs between "
      "them");
}

/// Whether these are 0, 1, 2 and so on, or 1, 2, 3, and too many for that to be chance.
bool count_up(const std::vector<std::string>& cells) {
  const std::size_t width = filled_width(cells);
  const std::size_t first = width > 0 && cells[0] == "1" ? 1 : 0;
  for (std::size_t i = 0; i < width; ++i) {
    if (cells[i] != concat(first + i)) return false;
  }
  return width > 3;
}

/// Data frames are saved with labels for their rows and columns, which would be read as values.
void refuse_labels(std::string_view text, const CsvReader& first) {
  const std::size_t width = filled_width(first.cells());
  std::vector<std::string> first_column;
  for (CsvReader reader(text, first.separator()); reader.next();) {
    if (reader.line() >= first.line()) {
      first_column.push_back(reader.cells().front());
    } else if (width > 1 && filled_width(reader.cells()) == width && first.separator() != ' ') {
      throw InputError(concat("line ", reader.line(),
                              " is a header, but the file must have only a number for each cell"));
    }
  }
  if (!count_up(first.cells()) && !count_up(first_column)) return;
  throw InputError(
      concat("the first ", count_up(first_column) ? "column" : "row",
             " counts up, so it could be labels or values; remove it, or write 1 as 1.0"));
}

}  // namespace

NumberTable read_columns(const std::string& path, const Columns& columns) {
  std::string text = read_text(path);
  // NumPy writes a header as a comment.
  if (text.starts_with("# ")) text.erase(0, 2);
  return read_rows(path, with_context(path, [&] { return find_header(text, columns.needed); }),
                   true, columns.skip_blank_rows ? columns.needed.size() : 0,
                   [&](const auto& header) { return find_columns(header, columns); });
}

NumberTable read_matrix(const std::string& path) {
  const std::string text = read_text(path);
  const CsvReader first = with_context(path, [&] { return find_first_numbers(text); });
  with_context(path, [&] { refuse_labels(text, first); });
  return read_rows(path, first, false, 0, [](const auto& cells) {
    std::vector<Column> columns;
    for (std::size_t i = 0; i < filled_width(cells); ++i)
      columns.push_back({i, concat("cell ", i + 1)});
    return columns;
  });
}

}  // namespace cem::detail
