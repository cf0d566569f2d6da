#pragma once

#include <string>
#include <vector>

namespace cem::cli {

/// One value of a settings file, as it would be typed after a flag, so that one parser serves both.
struct Setting {
  std::string table;  // empty for an option
  std::string name;   // in a table, as in `goal_x.low` or `weights[2]`
  std::string value;
  std::string place;  // the file and the line
};

/// Reads TOML. Throws InputError with the file, the line and the cause.
std::vector<Setting> parse_settings(const std::string& path, const std::string& text);

}  // namespace cem::cli
