#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cem/load.hpp"
#include "compile/compiler.hpp"
#include "compile/model_cache.hpp"

namespace cem::detail {

/// All that decides what a model compiles to, except the contents of its files. Paths are absolute.
struct Recipe {
  Compiler compiler;
  std::filesystem::path header;
  LoadOptions options;

  [[nodiscard]] std::string text() const;
};

/// One version of a model in the cache. Each instruction set has a shared object of its own, so
/// that none can be given another's copy of an inline function.
struct Build {
  Paths inputs;
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path bridge() const { return folder / "bridge.so"; }
  [[nodiscard]] std::filesystem::path host() const { return folder / "host.so"; }
  [[nodiscard]] std::filesystem::path gpu_source() const { return folder / "gpu.cu"; }
  [[nodiscard]] std::filesystem::path rollouts(int instruction_set) const;
};

/// What the host's shared object offers. It describes the type, and returns a default model.
using HostEntry = std::shared_ptr<void> (*)(ModelType& type);

/// The model as its files are now, with rollouts for that instruction set. Compiles what the cache
/// lacks.
Build build(const Recipe& recipe, int instruction_set);

}  // namespace cem::detail
