#pragma once

#include <string>

#include "cuda/nvrtc.hpp"

namespace cem::detail {

/// Compiles the program, or takes its cubin from `folder`. With none, that is
/// $XDG_CACHE_HOME/cemkit, by default ~/.cache/cemkit. A cache that cannot be read or written only
/// costs a compilation.
std::string cached_cubin(const Program& program, const std::string& folder = {});

/// Compiles the program into the cache, and throws if it cannot be stored.
void store_cubin(const Program& program, const std::string& folder);

}  // namespace cem::detail
