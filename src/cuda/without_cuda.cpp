// Takes the place of this folder's other files in a build without CUDA.

#include "cem/error.hpp"
#include "cuda/gpu_engine.hpp"

namespace cem::detail {

constexpr const char* reason = "this build of cemkit was made without CUDA";

std::string probe_gpu() { throw Error(reason); }

std::unique_ptr<Engine> make_gpu_engine() { throw Error(reason); }

}  // namespace cem::detail
