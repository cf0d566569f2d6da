#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cem/error.hpp"

namespace cem::detail {
namespace {

constexpr std::size_t longest_quotation = 60;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string quote(std::string_view text) {
  std::string result = "'";
  for (const char letter : text.substr(0, longest_quotation)) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == 0x7f) {
      result += concat("<", static_cast<int>(code), ">");
    } else {
      result += letter;
    }
  }
  return result + (text.size() > longest_quotation ? "...'" : "'");
}

std::string with_digits(double value, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value,
                                     std::chars_format::general, digits)
                           .ptr};
}

std::string describe_bytes(std::size_t bytes) {
  const bool large = bytes >= 1'000'000'000;
  const double amount = static_cast<double>(bytes) / (large ? 1e9 : 1e6);
  return concat(std::round(amount * 10) / 10, large ? " GB" : " MB");
}

double as_written(float value) {
  const std::string digits = concat(value);
  double result = value;
  std::from_chars(digits.data(), digits.data() + digits.size(), result);
  // A few floats' digits round to a neighbour by way of a double.
  return static_cast<float>(result) == value ? result : value;
}

std::size_t find_name(std::string_view kind, std::string_view name,
                      const std::vector<std::string>& known) {
  const auto found = std::ranges::find(known, name);
  if (found != known.end()) return found - known.begin();

  const auto distance = [&](const std::string& other) {
    return edit_distance(name.substr(0, longest_quotation), other);
  };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  // A short list is better shown whole: the nearest to 'gpu' is 'cpu'.
  const bool close = known.size() > 6 && distance(*nearest) <= (nearest->size() + 2) / 4;
  throw InputError(concat("unknown ", kind, " ", quote(name),
                          close ? concat("; did you mean '", *nearest, "'?")
                                : concat("; the choices are: ", join(known))));
}

}  // namespace cem::detail
