#include <algorithm>
#include <cmath>

#include "base/number_table.hpp"
#include "fuzz.hpp"

using namespace cem::detail;

namespace {

void check(const NumberTable& table) {
  expect(!table.numbers.empty() && table.numbers.size() % table.columns == 0, "rows are whole");
  expect(std::ranges::all_of(table.numbers, [](float number) { return std::isfinite(number); }),
         "numbers are finite");
}

}  // namespace

void read_input(std::string_view bytes) {
  const std::string file = file_with(bytes);
  accepts([&] { check(read_matrix(file)); });
  accepts([&] {
    check(read_columns(file, {.needed = {"x", "goal_y"},
                              .optional = {"time", "t"},
                              .refused = {"dt"},
                              .skip_blank_rows = bytes.size() % 2 == 0}));
  });
}
