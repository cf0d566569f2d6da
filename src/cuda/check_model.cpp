// Run by cemkit_add_model, so that a model that NVRTC rejects fails the build and not the robot.
// Usage: cemkit-check-model PREPROCESSED_SOURCE TYPE

#include <exception>
#include <iostream>
#include <string>

#include "base/files.hpp"
#include "cuda/kernel_names.hpp"
#include "cuda/nvrtc.hpp"

int main(int argc, char** argv) try {
  using namespace cem::detail;
  if (argc != 3) return 2;
  // The kernel for plans holds step and cost. This adds the parts that only training uses.
  const std::string source = concat(read_file(argv[1]),
                                    "\n__global__ void check_policy(const cem::detail::EpisodeJob "
                                    "job, cem::detail::DynamicShape shape) {",
                                    "cem::detail::run_episode<", argv[2],
                                    ", cem::detail::Single>(job, shape, nullptr, 0); }");
  constexpr int any_architecture = 80;
  compile(rollout_program(source, pricing_kernel_name(argv[2], {}), any_architecture));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
