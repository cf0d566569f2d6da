#pragma once

#include <vector>

#include "base/json.hpp"
#include "cem/episodes.hpp"

namespace cem::detail {

/// Turns episodes into the page's `Episode` (page/types.d.ts), thinning long ones to a bounded
/// size.
class ReplayWriter {
 public:
  /// `horizon` is 0 for a policy.
  ReplayWriter(ModelRef model, int horizon);

  /// Steps from one row of a replay to the next.
  [[nodiscard]] int stride() const { return stride_; }

  /// Notes a plan of the episode under way. `forget_plans` starts the next episode.
  void add_plan(int step, const AnyPlan& plan, AnyMpc& planner);
  void forget_plans() { plans_.clear(); }

  [[nodiscard]] Json write(const Episode& episode) const;

 private:
  using States = std::vector<float>;

  [[nodiscard]] Json write_plan(std::size_t row) const;
  [[nodiscard]] Json write_path(const States& states, bool is_elite) const;

  ModelRef model_;
  std::vector<int> offsets_;  // the steps of a plan that are kept
  int stride_;
  std::vector<std::vector<States>> plans_;  // for each row: the plan, then some elites
};

}  // namespace cem::detail
