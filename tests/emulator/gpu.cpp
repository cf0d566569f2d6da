// What nvcc and NVRTC would compile, as the real kernels' per-thread code on the host. Linked
// before the library, it takes the place of those parts.

#include "cuda/gpu.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "cem/error.hpp"
#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/cartpole_balance.hpp"
#include "cem/tasks/navigate.hpp"
#include "cem/tasks/pendulum.hpp"
#include "cuda/cubin_cache.hpp"
#include "kernels/launch.cuh"
#include "kernels/rollout.cuh"
#include "support/models.hpp"
#include "support/robots.hpp"
#include "support/shuttle.hpp"

namespace cem::detail {
namespace {

using namespace cem::tasks;
using namespace test;
using enum Activation;

/// Drops spaces, namespaces and the type before a brace, which the names below leave out.
std::string unqualified(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    if (letter == ':' || letter == '{') result.resize(result.find_last_of("<,") + 1);
    if (letter != ':' && letter != ' ') result += letter;
  }
  return result;
}

template <class Kernel>
emulator::Work bind_rollouts(const Grid& grid, const void* argument) {
  return [grid, job = *static_cast<const typename Kernel::Job*>(argument)] {
    for_each_block(grid, [&](const auto& thread_at) {
      for (int i = 0; i < grid.threads; ++i) Kernel::run(job, thread_at(i));
    });
  };
}

#define KERNEL(...) \
  { unqualified(#__VA_ARGS__), bind_rollouts<__VA_ARGS__> }
#define NETWORK(Model, ...)                             \
  KERNEL(PolicyKernel<Model, FixedShape<__VA_ARGS__>>), \
      KERNEL(EpisodeKernel<Model, FixedShape<__VA_ARGS__>>)

/// What NVRTC would compile for the tests.
const std::map<std::string, emulator::Cubin>& rollout_kernels() {
  using L = LayerShape;
  static const std::map<std::string, emulator::Cubin> kernels{
      KERNEL(PlanKernel<Navigate>),
      KERNEL(PlanKernel<CartPole>),
      KERNEL(PlanKernel<Pendulum>),
      KERNEL(PlanKernel<DoubleIntegrator>),
      KERNEL(PlanKernel<Point>),
      KERNEL(PlanKernel<Slider>),
      KERNEL(PlanKernel<Rover>),
      KERNEL(PlanKernel<CartPoleBalance>),
      KERNEL(EpisodeKernel<Surveyor, FixedShape<2, L{1, linear}>>),
      NETWORK(Shuttle, 6, L{3, linear}),
      NETWORK(Shuttle, 23, L{4, leaky_relu}, L{3, linear}),

      NETWORK(Calculator, 2, L{1, linear}),
      NETWORK(DoubleIntegrator, 3, L{1, linear}),
      NETWORK(Point, 26, L{4, leaky_relu}, L{2, linear}),
      NETWORK(Pendulum, 4, L{1, linear}),
      NETWORK(Pendulum, 36, L{7, leaky_relu}, L{1, linear}),
      NETWORK(Pendulum, 63, L{4, Activation::tanh}, L{5, relu}, L{3, silu}, L{1, Activation::tanh}),
      NETWORK(Pendulum, 455, L{20, leaky_relu}, L{17, leaky_relu}, L{1, linear}),
  };
  return kernels;
}

}  // namespace

void Gpu::require_kernels_to_load() {}

Gpu::Work Gpu::make_sort(std::uint32_t* keys, int* values, int count) {
  const Work sort = [=] {
    std::vector<std::pair<std::uint32_t, int>> pairs(count);
    for (int i = 0; i < count; ++i) pairs[i] = {keys[i], values[i]};
    std::ranges::stable_sort(pairs, {}, &std::pair<std::uint32_t, int>::first);
    for (int i = 0; i < count; ++i) std::tie(keys[i], values[i]) = pairs[i];
  };
  return [this, sort] { call([&] { CEM_CUDA(emulator::launch(stream(), sort)); }); };
}

std::string cached_cubin(const Program& program, const std::string& /*folder*/) {
  constexpr std::string_view before = "using CemKernel = ";
  const std::size_t first = program.source.rfind(before) + before.size();
  const std::string kernel = program.source.substr(first, program.source.find(';', first) - first);
  const auto found = rollout_kernels().find(unqualified(kernel));
  if (found == rollout_kernels().end()) throw Error("add this to the emulator: " + kernel);
  return {reinterpret_cast<const char*>(&found->second), sizeof found->second};
}

void store_cubin(const Program& /*program*/, const std::string& /*folder*/) {
  throw Error("the emulator compiles nothing");
}

}  // namespace cem::detail
