#include "cem/system.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

#include "base/require.hpp"
#include "cpu/cpu_engine.hpp"
#include "cuda/gpu_engine.hpp"
#include "fronts/make_engine.hpp"

namespace cem {

std::string_view version() { return CEM_VERSION; }

GpuStatus gpu_status() {
  try {
    return {true, detail::probe_gpu()};
  } catch (const Error& error) {
    return {false, error.what()};
  }
}

// These must cover the flags in cmake/InstructionSets.cmake.
InstructionSet widest_instruction_set() {
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512vl");
    return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::baseline;
}

int available_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

std::size_t detail::cpu_variant(const ComputeOptions& options) {
  const InstructionSet chosen = options.instruction_set == InstructionSet::automatic
                                    ? widest_instruction_set()
                                    : options.instruction_set;
  return static_cast<std::size_t>(chosen) - static_cast<std::size_t>(InstructionSet::baseline);
}

std::unique_ptr<detail::Engine> detail::make_engine(const ComputeOptions& options) {
  require_between("threads", options.threads, 0, limit::threads);
  const InstructionSet widest = widest_instruction_set();
  if (options.instruction_set > widest) {
    refuse("instruction_set", name_of(options.instruction_set),
           "one that this CPU has; its widest is ", name_of(widest));
  }
  const int threads = options.threads == 0 ? available_cores() : options.threads;
  if (options.backend != Backend::cpu) {
    const GpuStatus gpu = gpu_status();
    if (gpu.available) return make_gpu_engine(options, threads);
    if (options.backend == Backend::cuda) {
      throw InputError(concat("backend is cuda, but no GPU can be used: ", gpu.description));
    }
  }
  return make_cpu_engine(cpu_variant(options), threads);
}

}  // namespace cem
