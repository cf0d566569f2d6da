#include "cpu/host_memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "base/require.hpp"

namespace cem::detail {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// The number after a word of a file, such as "MemAvailable:", or else its first.
std::size_t number_in(const std::filesystem::path& path, const std::string& label,
                      std::size_t otherwise) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != label && file >> word;) {
  }
  std::size_t number = 0;
  return file >> number ? number : otherwise;
}

std::size_t left_of(std::size_t limit, std::size_t used) { return limit - std::min(limit, used); }

/// The least that the process's control group, or one above it, has left. A container is one.
std::size_t left_in_group() {
  std::size_t least = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const auto& part : std::filesystem::path(concat('.', line.substr(line.find('/'))))) {
      folder /= part;
      const std::size_t limit =
          number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes"), "", unlimited);
      const std::size_t used = number_in(folder / "memory.stat", unified ? "anon" : "total_rss", 0);
      least = std::min(least, left_of(limit, used));
    }
  }
  return least;
}

std::size_t free_memory() {
  const auto left_by_ulimit = [](auto resource, const char* used) {
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return left_of(limit.rlim_cur, 1024 * number_in("/proc/self/status", used, 0));
  };
  return std::min({1024 * number_in("/proc/meminfo", "MemAvailable:", unlimited / 1024),
                   left_in_group(), left_by_ulimit(RLIMIT_AS, "VmSize:"),
                   left_by_ulimit(RLIMIT_DATA, "VmData:")});
}

[[noreturn]] void refuse_memory(std::size_t bytes) {
  throw InputError(concat("this problem needs ", describe_bytes(bytes), " of memory, but only ",
                          describe_bytes(free_memory()),
                          " is free; use fewer samples or a smaller problem"));
}

}  // namespace

void require_host_memory(std::size_t bytes) {
  // Asking takes longer than a small set-up does.
  constexpr std::size_t trifle = 16 << 20;
  if (bytes > trifle && bytes > free_memory()) refuse_memory(bytes);
}

std::shared_ptr<std::byte> allocate_zeroed(std::size_t bytes) {
  require_host_memory(bytes);
  constexpr std::size_t huge_page = 2 << 20;
  const bool large = bytes >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, std::max(bytes, cache_line)) != 0)
    refuse_memory(bytes);
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  std::memset(memory, 0, bytes);
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace cem::detail
