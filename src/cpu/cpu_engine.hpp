#pragma once

#include <memory>

#include "cem/options.hpp"
#include "search/engine.hpp"

namespace cem::detail {

std::unique_ptr<Engine> make_cpu_engine(std::size_t variant, int threads);

}  // namespace cem::detail
