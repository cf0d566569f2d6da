#pragma once

// Compiles a model while the program runs. docs/install.md describes the cache and the limits.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cem/any_model.hpp"

namespace cem {

struct LoadOptions {
  /// The model's struct, as C++ spells it. Needed only if the header defines several, or none.
  std::string type{};
  /// Searched for what the header includes, after its own folder.
  std::vector<std::filesystem::path> include_folders{};
};

struct LoadedModel : AnyModel {
  /// The header and all that it includes.
  std::vector<std::filesystem::path> files;
};

/// Compiles the model in a header with `$CXX`, or else `c++`, unless the cache has it, and loads
/// it. That runs the header's code, which stays loaded until the process ends. The model is named
/// after the file, as in "robot.hpp", or "robot.hpp:Arm" if `type` is given. Any number of threads
/// and processes may call this at once.
///
/// Throws InputError if the header cannot be read or does not compile, and Error if there is no
/// compiler or no cache that is writable and private.
LoadedModel load_model(const std::filesystem::path& header, const LoadOptions& options = {});

/// The same for the text of a header. The model is named after its struct.
AnyModel load_model_source(std::string_view source, const LoadOptions& options = {});

}  // namespace cem
