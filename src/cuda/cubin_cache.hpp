#pragma once

#include <string>

#include "cuda/nvrtc.hpp"

namespace cem::detail {

/// Compiles the program, or takes its cubin from $XDG_CACHE_HOME/cemkit (by default
/// ~/.cache/cemkit). A cache that cannot be read or written only costs a compilation.
std::string cached_cubin(const Program& program);

}  // namespace cem::detail
