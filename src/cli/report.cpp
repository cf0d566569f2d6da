#include "cli/report.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "base/text.hpp"
#include "cem/error.hpp"
#include "cem/system.hpp"

namespace cem::cli {
namespace {

using detail::concat;

std::string as_text(const Report& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (value.is_number_float()) return detail::with_digits(value.get<double>(), 6);
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> items;
  for (const auto& item : value.items()) {
    items.push_back(concat(value.is_object() ? item.key() + "=" : "", as_text(item.value())));
  }
  return detail::join(items, " ");
}

/// A line for each key, with its value wrapped beside it. An object of objects is a section.
void print_text(const Report& report, std::size_t indent) {
  constexpr std::size_t value_column = 18;
  constexpr std::size_t line_width = 100;
  for (const auto& item : report.items()) {
    std::string line = std::string(indent, ' ') + item.key();
    std::ranges::replace(line, '_', ' ');
    const Report& value = item.value();
    if (value.is_object() &&
        std::any_of(value.begin(), value.end(), std::mem_fn(&Report::is_structured))) {
      std::cout << '\n' << line << '\n';
      print_text(value, indent + 2);
      continue;
    }
    line.resize(std::max(line.size(), value_column), ' ');
    std::istringstream words(item.key().ends_with("_rate")
                                 ? detail::with_digits(100 * value.get<double>(), 6) + "%"
                                 : as_text(value));
    for (std::string word; std::getline(words, word, ' '); line += " " + word) {
      if (line.size() + word.size() < line_width || line.size() == value_column) continue;
      std::cout << line << '\n';
      line.assign(value_column, ' ');
    }
    std::cout << line << '\n';
  }
}

}  // namespace

Report report_of(const AnyModel& model, const Score& score) {
  Report report{{"task", model.name()},
                {"backend", name_of(score.backend)},
                {"episodes", score.episodes},
                {"cost", score.cost}};
  if (score.success_rate) report["success_rate"] = *score.success_rate;
  if (score.violation_rate) report["violation_rate"] = *score.violation_rate;
  return report;
}

void print(const Report& report, bool json) {
  if (json) {
    std::cout << report.dump(-1, ' ', false, Report::error_handler_t::replace) << '\n';
  } else {
    print_text(report, 0);
  }
  if (!std::cout.flush()) throw Error("cannot write to standard output");
}

}  // namespace cem::cli
