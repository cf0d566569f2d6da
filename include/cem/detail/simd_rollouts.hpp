#pragma once

// Compiled once for each model and instruction set, by cemkit_add_model.

#include "cem/detail/cpu_rollouts.hpp"
#include "cem/detail/lanes.hpp"
#include "cem/detail/policy_jobs.hpp"
#include "cem/detail/pricing.hpp"
#include "cem/detail/simulate.hpp"

namespace cem::detail {

// `flatten` inlines the model's own functions, so that a rollout's state stays in registers.
template <class Model>
struct SimdRollouts {
  [[gnu::flatten]] static void price_plans(const PricingJob& job, int problem, int tile) {
    for_lanes(tile, [&](int candidate) {
      for (int scenario = 0; scenario < job.search.scenarios(); ++scenario) {
        price_plan<Model, Lanes>(job, problem, candidate, scenario);
      }
    });
  }

  [[gnu::flatten]] static void price_policies(const PricingJob& job, const DynamicShape& shape,
                                              void* scratch, int problem, int tile) {
    for_lanes(tile, [&](int candidate) {
      for (int scenario = 0; scenario < job.search.scenarios(); ++scenario) {
        price_policy<Model>(job, shape, static_cast<Lanes*>(scratch), problem, candidate, scenario);
      }
    });
  }

  [[gnu::flatten]] static void run_episodes(const EpisodeJob& job, const DynamicShape& shape,
                                            void* scratch, int tile) {
    for_lanes(tile, [&](int episode) {
      run_episode<Model>(job, shape, static_cast<Lanes*>(scratch), episode);
    });
  }

  [[gnu::flatten]] static void try_plan(const void* model, const Simulation& simulation, int count,
                                        float* records) {
    if constexpr (has_Noise<Model> || has_randomize<Model>) {
      for (int lane = 0; lane < count; lane += Lanes::lanes) {
        simulate<Lanes>(*static_cast<const Model*>(model), simulation,
                        {static_cast<std::uint32_t>(simulation.episode + lane), 1},
                        following<Model, Lanes>(simulation.controls), records + lane, tile_size);
      }
    }
  }

  static constexpr CpuRollouts table{price_plans, price_policies, run_episodes, try_plan};
};

}  // namespace cem::detail
