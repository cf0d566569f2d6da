#pragma once

#include <memory>

#include "cem/options.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// Neither argument may be automatic.
std::unique_ptr<Engine> make_cpu_engine(InstructionSet instruction_set, int threads);

}  // namespace cem::detail
