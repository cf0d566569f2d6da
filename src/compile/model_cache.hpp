#pragma once

// Compiled models on disk:
//
//     models/<recipe>/inputs           the files that the last compilation read
//     models/<recipe>/<contents>/...   what they compiled to, for each version of those files
//
// A file appears whole or not at all, so readers need no lock.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace cem::detail {

using Paths = std::vector<std::filesystem::path>;

/// The folder for one recipe: a text with every input except the contents of the user's files.
/// Throws Error if it cannot be made, or if another user could change what is in it.
std::filesystem::path recipe_folder(std::string_view recipe);

/// The folder in it for the files as they are now.
std::filesystem::path version_folder(const std::filesystem::path& recipe, const Paths& inputs);

/// Empty if the recipe has never been compiled.
Paths recorded_inputs(const std::filesystem::path& recipe);
void record_inputs(const std::filesystem::path& recipe, const Paths& inputs);

/// A stored file ends in a checksum, because loading a damaged library would crash. `fetch` gives
/// nothing for one that is missing or damaged.
void store(const std::filesystem::path& file, std::string_view bytes);
std::optional<std::string> fetch(const std::filesystem::path& file);

/// A scratch folder, and the sole right to compile a recipe: making one waits for any other to go.
class Workshop {
 public:
  explicit Workshop(const std::filesystem::path& recipe);
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  File lock_;
  std::filesystem::path folder_;
};

}  // namespace cem::detail
