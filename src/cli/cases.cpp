#include "cli/cases.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <optional>

#include "base/files.hpp"
#include "base/require.hpp"
#include "cli/csv.hpp"
#include "cli/parse.hpp"

namespace cem::cli {
namespace {

using namespace detail;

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

/// The header is the first of the opening rows, under any separator, that names the most fields.
CsvReader find_header(std::string_view text, const std::vector<std::string>& names) {
  constexpr int opening_rows = 20;
  std::optional<CsvReader> best;
  std::ptrdiff_t most = 0;
  for (const char separator : {',', ';', '\t'}) {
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
  if (!best)
    throw InputError(
        concat("found no header; it must be UTF-8 text with a row that names the state: ",
               join(names, ",")));
  return *best;
}

std::vector<std::size_t> state_columns(const std::vector<std::string>& header,
                                       const AnyModel& model) {
  std::vector<std::size_t> columns;
  for (const std::string& name : model.state_names()) {
    const auto found = columns_named(header, name);
    if (found.size() != 1 || std::ranges::count(columns, found[0]) != 0) {
      throw InputError(concat("the header has ", found.size() > 1 ? "more than one" : "no",
                              " column '", name,
                              "', but must name each of these once: ", join(model.state_names())));
    }
    columns.push_back(found[0]);
  }
  // Other columns are notes, unless they look like an attempt to vary the model.
  for (const auto& [name, value] : model.fields()) {
    for (const std::size_t column : columns_named(header, name)) {
      if (std::ranges::count(columns, column) != 0) continue;
      throw InputError(concat("column '", name,
                              "' is a field of the model, which cases cannot vary; use --set"));
    }
  }
  return columns;
}

/// Reads numbers with a decimal point or a decimal comma, and refuses to guess between a decimal
/// mark and a thousands separator.
class NumberReader {
 public:
  explicit NumberReader(char separator) : usual_mark_(separator == ';' ? ',' : '.') {}

  float read(const std::string& name, std::string cell) {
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
    parse(name, cell, value);
    if (!std::isfinite(static_cast<float>(value)))
      refuse(name, cell, "within the range of a float");
    return static_cast<float>(value);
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

}  // namespace

std::vector<float> read_cases(const std::string& path, const AnyModel& model) {
  const std::string bytes = read_file(path);
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const auto text = std::string_view(bytes).substr(
      bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  const std::vector<std::string>& names = model.state_names();

  CsvReader reader = with_context(path, [&] { return find_header(text, names); });
  NumberReader numbers(reader.separator());
  std::vector<float> starts;
  try {
    std::size_t width = reader.cells().size();
    while (reader.cells()[width - 1].empty()) --width;
    const std::vector<std::size_t> columns = state_columns(reader.cells(), model);
    while (reader.next()) {
      if (reader.unclosed_quote()) throw InputError("a quotation mark is never closed");
      const std::vector<std::string>& cells = reader.cells();
      const auto past_header =
          cells.begin() + static_cast<std::ptrdiff_t>(std::min(width, cells.size()));
      if (cells.size() <= std::ranges::max(columns) ||
          !std::all_of(past_header, cells.end(), std::mem_fn(&std::string::empty))) {
        refuse("the number of cells", cells.size(), width, ", as in the header");
      }
      for (std::size_t i = 0; i < names.size(); ++i)
        starts.push_back(numbers.read(names[i], cells[columns[i]]));
    }
  } catch (const InputError& error) {
    throw InputError(concat(path, ":", reader.line(), ": ", error.what()));
  }
  with_context(path, [&] { numbers.finish(); });
  if (starts.empty()) throw InputError(concat(path, ": there is a header, but no case below it"));
  return starts;
}

}  // namespace cem::cli
