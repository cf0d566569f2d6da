#include "cli/outputs.hpp"

#include <filesystem>
#include <map>

#include "base/files.hpp"
#include "base/require.hpp"

namespace cem::cli {

using namespace detail;
namespace fs = std::filesystem;

std::vector<NamedOutput> named(const Outputs& files) {
  return {{"out", files.out}, {"html", files.html}};
}

void check_outputs(const std::vector<NamedOutput>& outputs,
                   const std::vector<std::string>& inputs) {
  std::error_code missing;
  std::map<fs::path, const char*> taken;
  for (const auto& [option, path] : outputs) {
    if (path.empty()) continue;
    for (const std::string& input : inputs) {
      if (fs::equivalent(path, input, missing))
        refuse(option, quote(path), "a file that this command does not read");
    }
    // Opening a pipe twice would end it.
    if (!fs::is_fifo(path, missing)) const OutputFile trial(path);
    const auto [other, is_new] =
        taken.emplace(fs::weakly_canonical(fs::absolute(path), missing), option);
    if (!is_new) refuse(option, quote(path), "a different file from ", other->second);
  }
}

std::optional<Page> page_if_wanted(const Outputs& files, const AnyModel& model,
                                   const std::string& what) {
  if (files.html.empty()) return {};
  return Page(model, concat(model.name(), " ", what));
}

}  // namespace cem::cli
