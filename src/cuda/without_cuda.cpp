// Takes the place of this folder's other files in a build without CUDA.

#include "cem/error.hpp"
#include "cuda/gpu_engine.hpp"

namespace cem::detail {

constexpr const char* reason = "this build of cemkit was made without CUDA";

std::string probe_gpu() { throw Error(reason); }

void take_gpu(int /*turn*/) {}

std::unique_ptr<Engine> make_gpu_engine(const ComputeOptions& /*options*/, int /*threads*/) {
  throw Error(reason);
}

void compile_into_cache(const ModelType& /*model*/, int /*architecture*/,
                        const std::string& /*folder*/) {
  throw Error(reason);
}

}  // namespace cem::detail
