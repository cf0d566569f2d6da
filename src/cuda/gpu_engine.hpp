#pragma once

#include <memory>
#include <string>

#include "search/engine.hpp"

namespace cem::detail {

/// The GPU's name. Throws Error, saying why, if none can be used.
std::string probe_gpu();

/// Makes this thread's current GPU the one whose turn it is, if there are any.
void take_gpu(int turn);

/// `threads` is for work on the host.
std::unique_ptr<Engine> make_gpu_engine(const ComputeOptions& options, int threads);

/// Puts a model's planning kernel for an architecture, such as 87, into a cache. Needs no GPU.
void compile_into_cache(const ModelType& model, int architecture, const std::string& folder);

}  // namespace cem::detail
