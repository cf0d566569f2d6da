#include "cli/parse.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/require.hpp"

namespace cem::cli {
namespace {

using detail::quote;
using detail::read_number;
using detail::refuse;

template <class Number>
void parse_list(std::string_view what, std::string_view text, std::vector<Number>& values) {
  values.clear();
  if (trim(text).empty() || trim(text) == "none") return;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string_view entry = text.substr(start, end - start);
    Number& value = values.emplace_back();
    // In a list with a place for each control, infinity is how to give one no limit.
    if (!read_number(entry, value) || !(value > 0))
      parse(detail::concat("an entry of ", what), entry, value);
    start = end + 1;
  }
}

}  // namespace

void parse(std::string_view what, std::string_view text, double& value) {
  if (!read_number(text, value) || !std::isfinite(value))
    refuse(what, quote(text), "a finite number");
}

void parse(std::string_view what, std::string_view text, int& value) {
  constexpr int largest = std::numeric_limits<int>::max();
  double number = 0;
  if (!read_number(text, number) || number != std::floor(number))
    refuse(what, quote(text), "a whole number");
  if (std::abs(number) > largest) refuse(what, quote(text), "at most ", largest, " in size");
  value = static_cast<int>(number);
}

void parse(std::string_view what, std::string_view text, std::uint64_t& value) {
  if (!read_number(text, value)) refuse(what, quote(text), "a whole number from 0 to 2^64 - 1");
}

void parse(std::string_view what, std::string_view text, bool& value) {
  if (trim(text) != "true" && trim(text) != "false") refuse(what, quote(text), "true or false");
  value = trim(text) == "true";
}

void parse(std::string_view what, std::string_view text, std::string& value) {
  if (text.empty()) refuse(what, "empty", "a file name");
  value = text;
}

void parse(std::string_view what, std::string_view text, std::vector<int>& values) {
  parse_list(what, text, values);
}
void parse(std::string_view what, std::string_view text, std::vector<double>& values) {
  parse_list(what, text, values);
}

}  // namespace cem::cli
