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
using detail::same_name;

template <class Number>
void parse_list(std::string_view what, std::string_view text, std::vector<Number>& values) {
  values.clear();
  if (trim(text).empty() || same_name(trim(text), "none")) return;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::string_view entry = text.substr(start, end - start);
    if (start > 0 && entry.size() > 1 && entry[0] == '0' && entry[1] >= '0' && entry[1] <= '9')
      refuse(what, quote(text), "a list, with no comma inside a number");
    Number& value = values.emplace_back();
    // In a list with a place for each control, infinity is how to give one no limit.
    if (!read_number(entry, value) || !(value > 0))
      parse(detail::concat("an entry of ", what), entry, value);
    start = end + 1;
  }
}

/// Takes 1.0 and 1e3 too.
double parse_whole(std::string_view what, std::string_view text) {
  refuse_thousands(what, text);
  double number = 0;
  if (!read_number(text, number) || number != std::floor(number))
    refuse(what, quote(text), "a whole number");
  return number;
}

}  // namespace

void refuse_thousands(std::string_view what, std::string_view text) {
  if (detail::could_be_thousands(text))
    refuse(what, quote(text), "a whole number, with no decimals or thousands separator");
}

void parse(std::string_view what, std::string_view text, double& value) {
  if (!read_number(text, value) || !std::isfinite(value))
    refuse(what, quote(text), "a finite number",
           text.find(',') < text.size() ? ", with no comma" : "");
}

void parse(std::string_view what, std::string_view text, int& value) {
  constexpr int largest = std::numeric_limits<int>::max();
  const double number = parse_whole(what, text);
  if (std::abs(number) > largest) refuse(what, quote(text), "at most ", largest, " in size");
  value = static_cast<int>(number);
}

void parse(std::string_view what, std::string_view text, std::uint64_t& value) {
  if (read_number(text, value)) return;
  const double number = parse_whole(what, text);
  // From 2^53, a double may have rounded it.
  if (number < 0 || number >= 0x1p53)
    refuse(what, quote(text), "from 0 to 2^64 - 1, and in plain digits from 2^53");
  value = static_cast<std::uint64_t>(number);
}

void parse(std::string_view what, std::string_view text, bool& value) {
  value = same_name(trim(text), "true");
  if (!value && !same_name(trim(text), "false")) refuse(what, quote(text), "true or false");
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
