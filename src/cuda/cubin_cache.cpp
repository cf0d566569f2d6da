#include "cuda/cubin_cache.hpp"

#include <filesystem>
#include <functional>
#include <string_view>

#include "base/cache_folder.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "cem/error.hpp"

namespace cem::detail {
namespace {

namespace fs = std::filesystem;

std::size_t hash(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

/// An entry holds every input in full, so that no collision can give a wrong kernel, and ends in a
/// checksum, because the driver trusts a cubin's own sizes.
class Entry {
 public:
  Entry(const Program& program, const std::string& folder)
      : inputs_(concat(program.compiler, '\n', join(program.options, " "), '\n', program.source)),
        folder_(folder.empty() ? user_cache_folder() : fs::path(folder)) {}

  [[nodiscard]] std::string read() const {
    const std::string stored = read_file(file());
    std::string cubin = stored.substr(inputs_.size(), stored.rfind('\n') - inputs_.size());
    if (stored != text(cubin)) throw Error("the entry is damaged");
    return cubin;
  }

  void write(std::string_view cubin) const {
    std::error_code reported_by_the_write;
    fs::create_directories(folder_, reported_by_the_write);
    write_file(file(), text(cubin));
  }

 private:
  [[nodiscard]] fs::path file() const {
    if (folder_.empty())
      throw InputError("kernel_cache is empty, and there is no home folder for it");
    return folder_ / concat(hash(inputs_), ".rollout");
  }
  [[nodiscard]] std::string text(std::string_view cubin) const {
    return concat(inputs_, cubin, '\n', hash(cubin));
  }

  std::string inputs_;
  fs::path folder_;
};

}  // namespace

std::string cached_cubin(const Program& program, const std::string& folder) {
  const Entry entry(program, folder);
  try {
    return entry.read();
  } catch (const std::exception&) {
    // Missing or cut short: compile.
  }
  std::string cubin = compile(program).cubin;
  try {
    entry.write(cubin);
  } catch (const std::exception&) {
    // Read-only or full: the next run compiles again.
  }
  return cubin;
}

void store_cubin(const Program& program, const std::string& folder) {
  Entry(program, folder).write(compile(program).cubin);
}

}  // namespace cem::detail
