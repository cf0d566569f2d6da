#include "cli/inputs.hpp"

#include "base/number_table.hpp"

namespace cem::cli {

using namespace detail;

std::vector<float> read_cases(const std::string& path, const AnyModel& model) {
  Columns columns{.needed = model.state_names(),
                  .reason = "is a field of the model, which cases cannot vary; use --set"};
  for (const auto& [name, value] : model.fields()) columns.refused.push_back(name);
  return read_columns(path, columns).numbers;
}

std::vector<float> read_controls(const std::string& path, const AnyModel& model) {
  return read_columns(path, {.needed = model.control_names(),
                             .refused = {"candidate"},
                             .reason = "divides the file into several plans, but it must hold one"})
      .numbers;
}

std::vector<std::vector<float>> read_candidates(const std::string& path, const AnyModel& model) {
  const NumberTable table =
      read_columns(path, {.needed = model.control_names(), .optional = {"candidate"}});
  const auto size = std::ssize(model.control_names());
  std::vector<std::vector<float>> candidates;
  for (auto row = table.numbers.begin(); row != table.numbers.end(); row += table.columns) {
    if (candidates.empty() || (table.columns > size && row[size] != row[-1]))
      candidates.emplace_back();
    candidates.back().insert(candidates.back().end(), row, row + size);
  }
  return candidates;
}

}  // namespace cem::cli
