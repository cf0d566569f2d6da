#pragma once

// The fused rollout kernels: network, dynamics and cost in one thread. NVRTC compiles them with the
// model's header when a planner or trainer is set up.

#include "cem/detail/policy_jobs.hpp"
#include "cem/detail/pricing.hpp"
#include "kernels/thread.hpp"

namespace cem::detail {

template <class Model>
struct PlanKernel {
  using Job = PricingLaunch;

  CEM_INLINE static void run(const Job& launch, Thread thread) {
    if (!launch.includes(thread)) return;
    price_plan<Model, Single>(launch.job, thread.problem, thread.x, thread.row);
  }
};

template <class Model, class Shape>
struct PolicyKernel {
  using Job = PricingLaunch;

  CEM_INLINE static void run(const Job& launch, Thread thread) {
    if (!launch.includes(thread)) return;
    Single scratch[2 * Shape::widest];
    price_policy<Model>(launch.job, Shape{}, scratch, thread.problem, thread.x, thread.row);
  }
};

template <class Model, class Shape>
struct EpisodeKernel {
  using Job = EpisodeJob;

  CEM_INLINE static void run(const Job& job, Thread thread) {
    if (thread.x >= job.episodes) return;
    Single scratch[2 * Shape::widest];
    run_episode<Model>(job, Shape{}, scratch, thread.x);
  }
};

}  // namespace cem::detail
