#pragma once

#include <functional>
#include <memory>

#include "cem/any_model.hpp"
#include "cem/episodes.hpp"
#include "cem/options.hpp"
#include "cem/policy.hpp"

namespace cem {

struct TrainingProgress {
  /// How many iterations have run.
  int iteration = 0;
  /// The lowest cost among the latest iteration's candidates.
  float cost = 0;
  /// The mean standard deviation of the weights.
  float spread = 0;
};

struct TrainingResult {
  /// The policy that did best on the validation episodes: the most successes, if the model defines
  /// `success`, and then the lowest cost.
  Policy policy;
  /// Its score on episodes that played no part in training or in choosing it.
  Score score;
  int iterations = 0;
  bool converged = false;
};

/// `Trainer` for a model whose type is known only at run time.
class AnyTrainer {
 public:
  AnyTrainer(const AnyModel& model, const TrainerOptions& options);
  AnyTrainer(AnyTrainer&& other) noexcept;
  AnyTrainer& operator=(AnyTrainer&& other) noexcept;
  ~AnyTrainer();

  /// Whether the iteration limit is reached or the search has converged.
  [[nodiscard]] bool done() const;
  /// Runs one iteration, unless done.
  TrainingProgress step();
  /// The result so far. Throws Error if no policy had a finite cost.
  TrainingResult result();
  /// Runs until done, reporting every few iterations, and returns the result. Stepping until done
  /// gives the same one.
  TrainingResult run(const std::function<void(const TrainingProgress&)>& report = {});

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
  Trainer(const Model& model, const TrainerOptions& options) : AnyTrainer(model, options) {}
};

}  // namespace cem
