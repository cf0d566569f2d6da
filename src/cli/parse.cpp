#include "cli/parse.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/require.hpp"

namespace cem::cli {
namespace {

using detail::quote;
using detail::refuse;

template <class Number>
bool read_all(std::string_view text, Number& value) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

void parse(std::string_view what, std::string_view text, double& value) {
  if (!read_all(text, value) || !std::isfinite(value)) refuse(what, quote(text), "a finite number");
}

void parse(std::string_view what, std::string_view text, int& value) {
  constexpr int largest = std::numeric_limits<int>::max();
  double number = 0;
  if (!read_all(text, number) || number != std::floor(number))
    refuse(what, quote(text), "a whole number");
  if (std::abs(number) > largest) refuse(what, quote(text), "at most ", largest, " in size");
  value = static_cast<int>(number);
}

void parse(std::string_view what, std::string_view text, std::uint64_t& value) {
  if (!read_all(text, value)) refuse(what, quote(text), "a whole number from 0 to 2^64 - 1");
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
  values.clear();
  if (trim(text).empty() || trim(text) == "none") return;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    parse(detail::concat("an entry of ", what), text.substr(start, end - start),
          values.emplace_back());
    start = end + 1;
  }
}

}  // namespace cem::cli
