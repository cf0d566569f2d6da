#pragma once

#include "cem/detail/job_arguments.hpp"
#include "cem/detail/network.hpp"

namespace cem::detail {

/// One model's rollouts, compiled for one instruction set. Each call handles one tile.
/// `scratch` holds `2 * shape.widest * tile_size` floats, aligned to 64 bytes.
struct CpuRollouts {
  void (*price_plans)(const PricingJob& job, int problem, int tile);
  void (*price_policies)(const PricingJob& job, const DynamicShape& shape, void* scratch,
                         int problem, int tile);
  void (*run_episodes)(const EpisodeJob& job, const DynamicShape& shape, void* scratch, int tile);
  /// Only for a model with chance in it: runs the same controls in `count` successive episodes.
  void (*try_plan)(const void* model, const Simulation& simulation, int count, float* records);
};

}  // namespace cem::detail
