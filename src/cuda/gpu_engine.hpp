#pragma once

#include <memory>
#include <string>

#include "search/engine.hpp"

namespace cem::detail {

/// The GPU's name. Throws Error, saying why, if none can be used.
std::string probe_gpu();

std::unique_ptr<Engine> make_gpu_engine();

}  // namespace cem::detail
