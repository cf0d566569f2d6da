#include "cuda/cubin_cache.hpp"

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string_view>

#include "base/files.hpp"
#include "base/text.hpp"

namespace cem::detail {
namespace {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = secure_getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (const fs::path cache = variable("XDG_CACHE_HOME"); cache.is_absolute())
    return cache / "cemkit";
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache" / "cemkit";
  return {};
}

std::size_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

/// An entry holds every input in full, so that no collision can give a wrong kernel, and ends in a
/// checksum, because the driver trusts a cubin's own sizes.
std::string entry(std::string_view inputs, std::string_view cubin) {
  return concat(inputs, cubin, '\n', hash(cubin));
}

}  // namespace

std::string cached_cubin(const Program& program) {
  const fs::path folder = cache_folder();
  if (folder.empty()) return compile(program).cubin;
  const std::string inputs =
      concat(program.compiler, '\n', join(program.options, " "), '\n', program.source);
  const fs::path file = folder / concat(hash(inputs), ".rollout");

  try {
    const std::string stored = read_file(file);
    std::string cubin = stored.substr(inputs.size(), stored.rfind('\n') - inputs.size());
    if (stored == entry(inputs, cubin)) return cubin;
  } catch (const std::exception&) {
    // Missing or cut short: compile.
  }

  std::string cubin = compile(program).cubin;
  try {
    fs::create_directories(folder);
    write_file(file, entry(inputs, cubin));
  } catch (const std::exception&) {
    // Read-only or full: the next run compiles again.
  }
  return cubin;
}

}  // namespace cem::detail
