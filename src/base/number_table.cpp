#include "base/number_table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>

#include "base/csv.hpp"
#include "base/files.hpp"

namespace cem::detail {
namespace {

constexpr int opening_rows = 20;

/// Reads numbers with a decimal point or a decimal comma, and refuses to guess between a decimal
/// mark and a thousands separator.
class NumberReader {
 public:
  explicit NumberReader(char separator) : usual_mark_(separator == ';' ? ',' : '.') {}

  double read(const std::string& name, std::string_view cell, int line) {
    double value = 0;
    // Once the mark is known to be a point, a cell that reads as it stands needs no other look.
    const bool plain = certain_ && mark_ == '.' && read_number(cell, value);
    if (!(plain || read_with_either_mark(cell, value)) || !std::isfinite(value))
      refuse(name, quote(cell), "a finite number, with no unit or thousands separator");
    if (!plain) note_mark(name, cell, line);
    if (!std::isfinite(static_cast<float>(value)))
      refuse(name, quote(cell), "within the range of a float");
    return value;
  }

  void finish(const std::string& path) const {
    if (mark_ == 0 || certain_) return;
    throw InputError(concat(path, ":", example_line_, ": in ", quote(example_), ", '", mark_,
                            "' could mark decimals or thousands; write decimals with '",
                            usual_mark_, "' and thousands with nothing"));
  }

  static bool read_with_either_mark(std::string_view cell, double& value) {
    std::string text(cell);
    std::ranges::replace(text, ',', '.');
    return read_number(text, value);
  }

 private:
  void note_mark(const std::string& name, std::string_view cell, int line) {
    const auto* mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    if (mark == cell.end()) return;
    if (mark_ == 0) {
      mark_ = *mark;
      example_ = cell;
      example_line_ = line;
    }
    if (*mark != mark_) {
      refuse(name, quote(cell), "written with '", mark_, "' as its decimal mark, like ",
             quote(example_), " on line ", example_line_, ", and neither may separate thousands");
    }
    certain_ = certain_ || mark_ == usual_mark_ || !could_be_thousands(cell);
  }

  char usual_mark_;
  char mark_ = 0;
  bool certain_ = false;
  std::string_view example_;
  int example_line_ = 0;
};

bool is_number(std::string_view cell) {
  double value = 0;
  return NumberReader::read_with_either_mark(cell, value);
}

std::size_t filled_width(const Cells& cells) {
  return cells.rend() -
         std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string_view::empty));
}

struct Column {
  std::size_t index;
  std::string name;
};

/// What a file's rows must be like.
struct Layout {
  std::vector<Column> columns;
  bool has_header = false;
  std::size_t fewest_cells = 0;
  std::size_t most_cells = 0;
  /// A row is skipped if so many columns, from the first, are all empty. 0 is never.
  std::size_t blank_together = 0;
  int most_rows = 0;
};

std::string place(const std::string& path, const CsvReader& reader) {
  return concat(path, ":", reader.line());
}

/// The reader stands at the header or, if there is none, at the first row.
NumberTable read_rows(const std::string& path, CsvReader reader, const Layout& layout) {
  const std::vector<Column>& columns = layout.columns;
  const Cells& cells = reader.cells();
  const auto blank = [&](const Column& column) { return cells[column.index].empty(); };
  NumberReader numbers(reader.separator());
  NumberTable table{static_cast<int>(columns.size()), {}, std::vector<double>(columns.size())};
  int rows = 0;
  try {
    for (bool more = !layout.has_header || reader.next(); more; more = reader.next()) {
      if (reader.unclosed_quote())
        throw InputError("a quotation mark is never closed, or would hide the numbers below it");
      const std::size_t count = reader.separator() == ' ' ? filled_width(cells) : cells.size();
      if (count < layout.fewest_cells || filled_width(cells) > layout.most_cells)
        refuse("the number of cells", count, layout.most_cells,
               layout.has_header ? ", as in the header" : ", as in the first row");
      if (layout.blank_together > 0 &&
          std::ranges::all_of(std::span(columns).first(layout.blank_together), blank))
        continue;
      require_between("the number of rows", ++rows, 1, layout.most_rows);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const double value = numbers.read(columns[i].name, cells[columns[i].index], reader.line());
        table.numbers.push_back(static_cast<float>(value));
        table.rounding[i] = std::max(table.rounding[i], std::abs(value - table.numbers.back()));
      }
    }
  } catch (const InputError& error) {
    throw InputError(concat(place(path, reader), ": ", error.what()));
  }
  numbers.finish(path);
  if (rows == 0) throw InputError(concat(path, ": there is a header, but no row below it"));
  return table;
}

// Files with a header.

/// NumPy and gnuplot write a header as a comment.
Cells names_in(const CsvReader& header) {
  Cells names = header.cells();
  if (names[0] == "#" && header.separator() == ' ') {
    names.erase(names.begin());
  } else if (names[0].starts_with('#')) {
    names[0] = trim(names[0].substr(1));
  }
  return names;
}

/// The columns that may be called `name`. An exact match comes before others, as `V` before `v`.
std::vector<std::size_t> columns_named(const Cells& header, std::string_view name) {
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
    for (int row = 0; row < opening_rows && most < std::ssize(names) && reader.next(); ++row) {
      const Cells header = names_in(reader);
      const auto found = std::ranges::count_if(
          names, [&](const std::string& name) { return !columns_named(header, name).empty(); });
      if (found <= most) continue;
      best = reader;
      most = found;
    }
  }
  if (!best) {
    throw InputError(concat("found no header; one of the first ", opening_rows,
                            " rows must name the columns, as in ", join(names, ",")));
  }
  return *best;
}

/// Whether a column is called like `time (ms)`, `time_s` or `timestamp` for `time`.
bool extends(std::string_view column, std::string_view name) {
  if (column.size() <= name.size() || !same_name(column.substr(0, name.size()), name)) return false;
  const std::string_view rest = column.substr(name.size());
  return rest.find_first_of(" _-.([/") == 0 || same_name(rest, "s") || same_name(rest, "stamp");
}

std::vector<Column> find_columns(const Cells& header, const Columns& wanted) {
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
  if (columns.size() > wanted.needed.size()) return columns;
  // An optional column under a longer name would pass for a note.
  for (const std::string& name : wanted.optional) {
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (!taken(i) && extends(header[i], name))
        refuse("a column's name", quote(header[i]), "'", name,
               "' to be read, or unlike it to be ignored");
    }
  }
  return columns;
}

// Files of bare numbers.

/// Skips a title. A semicolon or a tab between numbers comes before a comma, which may be decimal.
/// Spaces are what NumPy writes by default.
CsvReader find_first_numbers(std::string_view text) {
  for (const char separator : {';', '\t', ',', ' '}) {
    CsvReader reader(text, separator);
    for (int row = 0; row < opening_rows && reader.next(); ++row) {
      const Cells& cells = reader.cells();
      // A title may have a number among its words.
      const bool found =
          separator == ' '
              ? std::ranges::all_of(std::span(cells).first(filled_width(cells)), is_number)
              : (separator == ',' || cells.size() > 1) && std::ranges::any_of(cells, is_number);
      if (found) return reader;
    }
  }
  throw InputError("found no row of numbers, with commas, semicolons, tabs or spaces between them");
}

/// Whether a row has that many words or more, and most are numbers, whatever separates them. With
/// just that many, one number is enough.
bool is_like_numbers(const Cells& cells, std::size_t width) {
  std::string line = join(cells, " ");
  std::ranges::replace_if(
      line, [](char c) { return c == ',' || c == ';' || c == '\t'; }, ' ');
  CsvReader words(line, ' ');
  words.next();
  const std::size_t count = filled_width(words.cells());
  const std::size_t numbers = std::ranges::count_if(words.cells(), is_number);
  return count == width ? numbers > 0 : count > width && 2 * numbers > count;
}

/// What was skipped as a title must be neither a header nor a row with a slip in it.
void check_title(const std::string& path, std::string_view text, const CsvReader& first) {
  const std::size_t width = filled_width(first.cells());
  CsvReader title(text, first.separator());
  while (title.next() && title.line() < first.line()) {
    with_context(place(path, title), [&] {
      if (same_name(title.cells()[0], "ncols"))
        throw InputError(
            "this begins an ESRI grid, but the file must have only a number for each cell, from "
            "the lowest y up");
      if (is_like_numbers(title.cells(), width))
        throw InputError(
            concat("this row must have only numbers, separated as on line ", first.line()));
      if (width > 1 && filled_width(title.cells()) == width && first.separator() != ' ')
        throw InputError("this is a header, but the file must have only a number for each cell");
    });
  }
}

/// Tells whether cells are 0, 1, 2 and so on, or 1, 2, 3, and too many for that to be chance.
class Count {
 public:
  bool continues_with(std::string_view cell) {
    if (length_ == 0 && cell == "1") first_ = 1;
    unbroken_ = unbroken_ && cell == concat(first_ + length_++);
    return unbroken_;
  }
  [[nodiscard]] bool holds() const { return unbroken_ && length_ > 3; }

 private:
  int first_ = 0;
  int length_ = 0;
  bool unbroken_ = true;
};

/// Data frames are saved with labels for their rows and columns, which would be read as values.
void refuse_labels(CsvReader reader) {
  Count row;
  for (std::size_t i = 0; i < filled_width(reader.cells()); ++i) {
    if (!row.continues_with(reader.cells()[i])) break;
  }
  Count column;
  while (column.continues_with(reader.cells()[0]) && reader.next()) {
  }
  if (!row.holds() && !column.holds()) return;
  throw InputError(
      concat("the first ", column.holds() ? "column" : "row",
             " counts up, so it could be labels or values; remove it, or write 1 as 1.0"));
}

}  // namespace

NumberTable read_columns(const std::string& path, const Columns& columns) {
  const std::string text = read_text(path);
  const CsvReader header = with_context(path, [&] { return find_header(text, columns.needed); });
  const Cells names = names_in(header);
  Layout layout{
      .columns = with_context(place(path, header), [&] { return find_columns(names, columns); }),
      .has_header = true,
      .most_cells = filled_width(names),
      .blank_together = columns.skip_blank_rows ? columns.needed.size() : 0,
      .most_rows = columns.most_rows};
  // A row may leave off its last notes, unless the gap could be elsewhere: between spaces, or under
  // a '#' that is no column.
  const bool may_end_early = header.separator() != ' ' && header.cells()[0] != "#";
  layout.fewest_cells = may_end_early
                            ? std::ranges::max(layout.columns, {}, &Column::index).index + 1
                            : layout.most_cells;
  return read_rows(path, header, layout);
}

NumberTable read_matrix(const std::string& path) {
  const std::string text = read_text(path);
  const CsvReader first = with_context(path, [&] { return find_first_numbers(text); });
  check_title(path, text, first);
  with_context(place(path, first), [&] { refuse_labels(first); });
  const std::size_t width = filled_width(first.cells());
  Layout layout{
      .columns = {}, .fewest_cells = width, .most_cells = width, .most_rows = limit::grid_side};
  for (std::size_t i = 0; i < width; ++i) layout.columns.push_back({i, concat("cell ", i + 1)});
  return read_rows(path, first, layout);
}

}  // namespace cem::detail
