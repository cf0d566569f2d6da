#pragma once

#include <cstdlib>
#include <filesystem>

namespace cem::detail {

/// cemkit's part of the user's cache folder. It may not exist yet. Empty if the user has no home.
inline std::filesystem::path user_cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = secure_getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (const auto cache = variable("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "cemkit";
  if (const auto home = variable("HOME"); home.is_absolute()) return home / ".cache" / "cemkit";
  return {};
}

}  // namespace cem::detail
