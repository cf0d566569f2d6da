#pragma once

// Values as users type them. Each `parse` throws InputError naming `what`.

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/text.hpp"
#include "cem/system.hpp"

namespace cem::cli {

using detail::trim;

void parse(std::string_view what, std::string_view text, double& value);
void parse(std::string_view what, std::string_view text, int& value);
void parse(std::string_view what, std::string_view text, std::uint64_t& value);
void parse(std::string_view what, std::string_view text, bool& value);
void parse(std::string_view what, std::string_view text, std::string& value);
/// Separated by commas. "none" is the empty list.
void parse(std::string_view what, std::string_view text, std::vector<int>& values);
void parse(std::string_view what, std::string_view text, std::vector<double>& values);

/// For a count, 1.000 may mean one or a thousand.
void refuse_thousands(std::string_view what, std::string_view text);

template <class Enum>
requires std::is_enum_v<Enum>
void parse(std::string_view what, std::string_view text, Enum& value) {
  value = detail::parse_enum<Enum>(what, trim(text));
}

}  // namespace cem::cli
