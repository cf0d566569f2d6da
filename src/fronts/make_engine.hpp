#pragma once

#include <memory>

#include "cem/options.hpp"
#include "search/engine.hpp"

namespace cem::detail {

/// The instruction set, as CpuVariants numbers them.
std::size_t cpu_variant(const ComputeOptions& options);

/// Throws InputError, saying why, if the options ask for something that this machine lacks.
std::unique_ptr<Engine> make_engine(const ComputeOptions& options);

}  // namespace cem::detail
