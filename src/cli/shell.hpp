#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace cem::cli {

/// Text as one word of a command to paste. Control characters, which a terminal would obey, become
/// question marks.
inline std::string shell_word(std::string_view text) {
  const auto is_plain = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 ||
           std::string_view("_-+=./:,").find(byte) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char byte : text) {
    if (byte == '\'') {
      word += R"('\'')";
    } else {
      word += std::iscntrl(static_cast<unsigned char>(byte)) != 0 ? '?' : byte;
    }
  }
  return word + "'";
}

}  // namespace cem::cli
