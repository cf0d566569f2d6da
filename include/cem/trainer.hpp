#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "cem/any_model.hpp"
#include "cem/checkpoint.hpp"
#include "cem/episodes.hpp"
#include "cem/options.hpp"
#include "cem/policy.hpp"
#include "cem/team.hpp"

namespace cem {

/// Why training stopped. If several hold, the first is given.
enum class StopReason { target, converged, iteration_limit, time_budget, interrupted };

constexpr auto names(StopReason /*tag*/) {
  return std::array{"target", "converged", "iteration_limit", "time_budget", "interrupted"};
}

struct TrainingProgress {
  /// How many iterations have run.
  int iteration = 0;
  /// The lowest cost among the latest iteration's candidates.
  float cost = 0;
  /// The mean standard deviation of the weights.
  float spread = 0;
  /// Of the best policy so far, if any has been validated.
  std::optional<Validation> validation;
};

struct TrainingResult {
  /// The policy that did best on the validation episodes: the least violation and then the most
  /// successes, if the model defines those, and then the lowest cost.
  Policy policy;
  /// Its score on episodes that played no part in training or in choosing it.
  Score score;
  int iterations = 0;
  bool converged = false;
  /// Its score on the episodes that chose it, which is what a target is compared with.
  Validation validation;
  /// Empty if training is not done.
  std::optional<StopReason> stopped;
};

/// `Trainer` for a model whose type is known only at run time.
///
/// With a `team`, its ranks share the work and each gets the result of a lone run. All must make
/// the trainer, and then `step` or `run` alike. If their models or options differ, all throw
/// InputError. Ranks on one machine divide its cores and, unless `cuda_stream` is set, each makes
/// one of its GPUs current.
class AnyTrainer {
 public:
  AnyTrainer(const AnyModel& model, const TrainerOptions& options, std::shared_ptr<Team> team = {});
  /// Searches around a policy, keeping its shape and scaling whatever `hidden` and `activation`
  /// say. The result is never worse on the validation episodes.
  AnyTrainer(const AnyModel& model, const TrainerOptions& options, const Policy& start,
             std::shared_ptr<Team> team = {});
  /// Resumes a run, to the same bytes as if it had been unbroken. Throws InputError if the model or
  /// an option differs from the checkpoint's, except `iterations`, `time_budget`, the targets,
  /// `backend`, `instruction_set` and `threads`.
  AnyTrainer(const AnyModel& model, const TrainerOptions& options, const Checkpoint& checkpoint,
             std::shared_ptr<Team> team = {});
  AnyTrainer(AnyTrainer&& other) noexcept;
  AnyTrainer& operator=(AnyTrainer&& other) noexcept;
  ~AnyTrainer();

  [[nodiscard]] const TrainerOptions& options() const;
  /// Whether there is a `StopReason`.
  [[nodiscard]] bool done() const;
  /// Runs one iteration, unless done.
  TrainingProgress step();
  /// The result so far. Throws Error if no policy had a finite cost.
  TrainingResult result();
  /// Runs until done, reporting every few iterations, and returns the result. Stepping until done
  /// gives the same one.
  TrainingResult run(const std::function<void(const TrainingProgress&)>& report = {});
  /// Makes the trainer done. Call it between steps or from `report`, not from another thread.
  /// In a team any one rank may call it, and all are done after the next step.
  void interrupt();
  /// May be taken at any time, and does not change the run.
  [[nodiscard]] Checkpoint checkpoint() const;

 private:
  class Training;
  std::unique_ptr<Training> training_;
};

/// Evolves the weights of a small network that controls the model. The model needs `start` and
/// `steps`. The trainer scales observations and controls itself.
template <class Model>
class Trainer : public AnyTrainer {
 public:
  explicit Trainer(const Model& model = {}) : Trainer(model, train_defaults(model)) {}
  Trainer(const Model& model, const TrainerOptions& options, std::shared_ptr<Team> team = {})
      : AnyTrainer(model, options, std::move(team)) {}
  Trainer(const Model& model, const TrainerOptions& options, const Policy& start,
          std::shared_ptr<Team> team = {})
      : AnyTrainer(model, options, start, std::move(team)) {}
  Trainer(const Model& model, const Checkpoint& checkpoint, std::shared_ptr<Team> team = {})
      : Trainer(model, checkpoint.options, checkpoint, std::move(team)) {}
  Trainer(const Model& model, const TrainerOptions& options, const Checkpoint& checkpoint,
          std::shared_ptr<Team> team = {})
      : AnyTrainer(model, options, checkpoint, std::move(team)) {}
};

}  // namespace cem
