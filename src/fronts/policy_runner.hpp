#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cem/episodes.hpp"
#include "policy/packed_policy.hpp"
#include "search/engine.hpp"
#include "search/memory.hpp"
#include "search/model_image.hpp"

namespace cem::detail {

struct PolicyScore : Score {
  /// The mean over episodes, if the model defines `violation`.
  std::optional<double> violation;
};

/// Runs policies of one shape and scaling through the same number of episodes, a batch at a time.
class PolicyRunner {
 public:
  PolicyRunner(Engine& engine, ModelRef model, const PackedPolicy& policy, EpisodeOptions episodes);

  /// `key` chooses the starts and the process noise.
  PolicyScore run(std::span<const float> weights, std::uint64_t key);

 private:
  Engine& engine_;
  const ModelType& type_;
  ModelImage model_;
  EpisodeOptions episodes_;
  Engine::EpisodeKernel kernel_;
  Buffer inputs_;
  float* weights_ = nullptr;
  TileBuffer starts_;
  TileBuffer records_;
  EpisodeJob job_{};
};

}  // namespace cem::detail
