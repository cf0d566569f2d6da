#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cem::detail {

/// Appends text, or the shortest digits that read back as the same number in any locale.
template <class Part>
void append(std::string& text, const Part& part) {
  if constexpr (std::is_arithmetic_v<Part> && !std::is_same_v<Part, char>) {
    std::array<char, 32> digits{};
    text.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
  } else {
    text += part;
  }
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class Items>
std::string join(const Items& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += before;
    append(text, item);
    before = separator;
  }
  return text;
}

inline std::string_view trim(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Whether a byte of UTF-8 is not the first of its character.
inline bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

/// Whether two names differ only in letter case, or in spaces and dashes for underscores.
bool same_name(std::string_view a, std::string_view b);

/// Whether a number's one point or comma could separate thousands, as in 1.000 or 12,500.
bool could_be_thousands(std::string_view number);

/// Reads the whole of a text as a number, in any locale. Space around it and a plus sign are fine.
template <class Number>
bool read_number(std::string_view text, Number& value) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size();
}

/// Users' text for a message: in quotes, shortened, and with control characters made visible.
std::string quote(std::string_view text);

/// Rounded to that many significant digits.
std::string with_digits(double value, int digits);

/// Such as "1.5 GB".
std::string describe_bytes(std::size_t bytes);

/// The double with the same shortest digits: 0.1, where a cast gives 0.10000000149.
double as_written(float value);

/// Throws InputError with the nearest match, or with all the choices. `kind` is what the name
/// should be, such as "option".
[[noreturn]] void refuse_name(std::string_view kind, std::string_view name,
                              const std::vector<std::string>& known);

/// The position of `name` among `known`. Refuses any other name.
std::size_t find_name(std::string_view kind, std::string_view name,
                      const std::vector<std::string>& known);

template <class Enum>
Enum parse_enum(std::string_view kind, std::string_view name) {
  const auto known = names(Enum{});
  for (const std::string_view choice : known) name = same_name(name, choice) ? choice : name;
  return static_cast<Enum>(find_name(kind, name, {known.begin(), known.end()}));
}

}  // namespace cem::detail
