#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cem/page.hpp"
#include "cli/settings.hpp"

namespace cem::cli {

/// A file to write, and the option that named it. An empty path is no file.
struct NamedOutput {
  const char* option;
  std::string path;
};

std::vector<NamedOutput> named(const Outputs& files);

/// Finds a bad path now rather than after the work, and before any file is touched.
void check_outputs(const std::vector<NamedOutput>& outputs, const std::vector<std::string>& inputs);

std::optional<Page> page_if_wanted(const Outputs& files, const AnyModel& model,
                                   const std::string& what);

}  // namespace cem::cli
