#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cem/error.hpp"

namespace cem::detail {
namespace {

constexpr std::size_t longest_quotation = 60;

/// Not std::tolower, whose answer depends on the locale.
char folded(char letter) {
  if (letter == ' ' || letter == '-') return '_';
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (folded(letter) == folded(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, folded, folded);
}

bool could_be_thousands(std::string_view number) {
  number = trim(number);
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  if (number.size() < 5 || number.size() > 7 || number[0] == '0') return false;
  const char mark = number[number.size() - 4];
  const auto digits = std::ranges::count_if(number, [](char c) { return c >= '0' && c <= '9'; });
  return (mark == '.' || mark == ',') && digits == std::ssize(number) - 1;
}

std::string quote(std::string_view text) {
  std::size_t length = std::min(text.size(), longest_quotation);
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string result = "'";
  for (const char letter : text.substr(0, length)) {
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
  if (found == known.end()) refuse_name(kind, name, known);
  return found - known.begin();
}

void refuse_name(std::string_view kind, std::string_view name,
                 const std::vector<std::string>& known) {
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
