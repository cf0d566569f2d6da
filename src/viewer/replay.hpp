#pragma once

#include <vector>

#include "base/json.hpp"
#include "cem/episodes.hpp"

namespace cem::detail {

/// When plans are made and take effect, in the steps of the model that is simulated.
struct PlanSchedule {
  /// In the planner's own steps. It is 0 if there are no plans to show.
  int horizon = 0;
  int period = 1;
  double delay = 0;
  double planners_step = 1;
};

/// Turns episodes into the page's `Episode` (page/types.d.ts), thinning long ones to a bounded
/// size.
class ReplayWriter {
 public:
  /// `model` is what is simulated, for at most `steps` steps.
  ReplayWriter(ModelRef model, int steps, const PlanSchedule& schedule = {});

  /// Steps from one row of a replay to the next.
  [[nodiscard]] int stride() const { return stride_; }

  /// Notes a plan of the episode under way. `forget_plans` starts the next episode.
  void add_plan(int step, const AnyPlan& plan, AnyMpc& planner);
  void forget_plans() { plans_.clear(); }

  [[nodiscard]] Json write(const Episode& episode) const;

 private:
  using States = std::vector<float>;
  struct Forecast {
    int age = 0;                // steps from the call to the row
    std::vector<States> paths;  // the plan, then some elites
  };

  [[nodiscard]] Json write_plan(std::size_t row) const;
  [[nodiscard]] Json write_path(const States& states, bool is_elite) const;

  ModelRef model_;
  PlanSchedule schedule_;
  std::vector<int> offsets_;  // the steps of a plan that are kept
  int stride_;
  std::vector<Forecast> plans_;  // for each row, the latest
};

}  // namespace cem::detail
