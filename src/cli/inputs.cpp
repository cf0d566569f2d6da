#include "cli/inputs.hpp"

#include <algorithm>

#include "base/number_table.hpp"
#include "base/require.hpp"

namespace cem::cli {

using namespace detail;

std::vector<float> read_cases(const std::string& path, const AnyModel& model) {
  Columns columns{.needed = model.state_names(),
                  .reason = "is a field of the model, which cases cannot vary; use --set"};
  for (const auto& [name, value] : model.fields()) columns.refused.push_back(name);
  return read_columns(path, columns).numbers;
}

std::vector<std::vector<float>> read_candidates(const std::string& path, const AnyModel& model) {
  // The last row of an episode in a run's file has no controls.
  const NumberTable table = read_columns(path, {.needed = model.control_names(),
                                                .optional = {"candidate", "episode"},
                                                .skip_blank_rows = true,
                                                .most_rows = limit::steps});
  const auto size = std::ssize(model.control_names());
  std::vector<std::vector<float>> plans;
  for (auto row = table.numbers.begin(); row != table.numbers.end(); row += table.columns) {
    if (plans.empty() || !std::equal(row + size, row + table.columns, row + size - table.columns))
      plans.emplace_back();
    plans.back().insert(plans.back().end(), row, row + size);
  }
  return plans;
}

std::vector<float> read_controls(const std::string& path, const AnyModel& model) {
  const std::vector<std::vector<float>> plans = read_candidates(path, model);
  if (plans.size() > 1) refuse(concat("the number of plans in ", path), plans.size(), 1);
  return plans.front();
}

}  // namespace cem::cli
