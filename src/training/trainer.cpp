#include "cem/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "base/require.hpp"
#include "fronts/make_engine.hpp"
#include "fronts/policy_runner.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"
#include "search/search.hpp"
#include "training/agreement.hpp"
#include "training/ranks.hpp"
#include "training/resume.hpp"
#include "training/setup.hpp"

namespace cem {
namespace {

using namespace detail;
using Champion = Checkpoint::Champion;
using Phase = Checkpoint::Phase;
using std::chrono::steady_clock;

constexpr int default_validation_interval = 10;
constexpr double exploring_share_of_budget = 0.5;

bool is_finite(const Validation& validation) {
  return std::isfinite(validation.cost) && std::isfinite(validation.violation.value_or(0));
}

/// Success counts before cost: rare failures barely move a mean, but are what a user minds most.
bool beats(const Validation& one, const Validation& other) {
  if (one.violation != other.violation) return one.violation < other.violation;
  if (one.success_rate != other.success_rate) return one.success_rate > other.success_rate;
  return one.cost < other.cost;
}

bool meets_targets(const Validation& validation, const TrainerOptions& options) {
  // A cost that is bought by breaking constraints does not count. Success already excludes that.
  const bool feasible = validation.violation.value_or(0) == 0;
  return (options.target_cost || options.target_success) &&
         (!options.target_cost || (feasible && validation.cost <= *options.target_cost)) &&
         (!options.target_success || validation.success_rate >= *options.target_success);
}

EpisodeOptions drawn_episodes(int count) {
  EpisodeOptions options;
  options.episodes = count;
  return options;
}

}  // namespace

/// The course of a run never depends on its iteration limit, so a run that is resumed with a higher
/// limit equals one that had that limit from the start.
class AnyTrainer::Training {
 public:
  Training(const AnyModel& model, const TrainerOptions& options, Ranks ranks, Policy start,
           int validation_interval = default_validation_interval)
      : options_(checked(ModelRef(model).type(), options)),
        ranks_(std::move(ranks)),
        start_(std::move(start)),
        packed_(pack(start_)),
        validation_interval_(validation_interval),
        engine_(make_engine(options)),
        explorers_(options.searches > 1 ? make_search(model, options.searches) : nullptr),
        finalist_(make_search(model, 1)),
        runner_(*engine_, model, packed_, drawn_episodes(options.validation_episodes)),
        phase_(explorers_ ? Phase::exploring : Phase::refining) {}

  /// Makes the starting policy the one to beat.
  void validate_start() { challenge(champion_, packed_.weights); }

  void resume(const Checkpoint& checkpoint) {
    if (checkpoint.phase == Phase::exploring && !explorers_)
      refuse("searches", options_.searches, "above 1 for a checkpoint that is exploring");
    phase_ = checkpoint.phase;
    restore(current(), checkpoint);
    if (checkpoint.champion) reinstate(*checkpoint.champion);
    make_up_validation();
  }

  /// Refuses ranks that would not make the same run.
  void compare_ranks(const AnyModel& model) {
    if (ranks_.size() == 1) return;
    Facts facts;
    ranks_.together([&] { facts = facts_of(model, checkpoint(), engine_->backend(), runner_); });
    ranks_.require_same(facts);
  }

  [[nodiscard]] Checkpoint checkpoint() const {
    return {.options = options_,
            .start = start_,
            .validation_interval = validation_interval_,
            .iteration = current().iterations(),
            .phase = phase_,
            .searches = gaussians_of(current()),
            .champion = champion_};
  }

  [[nodiscard]] const TrainerOptions& options() const { return options_; }
  void interrupt() {
    wants_to_stop_ = true;
    interrupted_ = ranks_.size() == 1 || interrupted_;
  }

  [[nodiscard]] std::optional<StopReason> stop_reason() const {
    if (champion_ && meets_targets(champion_->validation, options_)) return StopReason::target;
    if (phase_ == Phase::converged) return StopReason::converged;
    if (current().iterations() >= options_.iterations) return StopReason::iteration_limit;
    if (budget_spent_ >= 1) return StopReason::time_budget;
    if (interrupted_) return StopReason::interrupted;
    return {};
  }

  /// Runs up to `most` iterations, but not past the next validation.
  TrainingProgress advance(int most) {
    make_up_validation();
    if (stop_reason()) return progress();
    Search& search = current();
    const bool exploring = phase_ == Phase::exploring;
    const int from = search.iterations();
    const int next_validation = exploring
                                    ? options_.exploring_iterations
                                    : (from / validation_interval_ + 1) * validation_interval_;
    search.run(std::min({most, next_validation - from, options_.iterations - from}));
    if (options_.time_budget > 0) {
      budget_spent_ = std::chrono::duration<double>(steady_clock::now() - began_).count() /
                      options_.time_budget;
    }
    if (ranks_.size() > 1) agree_on_stopping();

    validated_ = false;
    const bool due = search.iterations() == next_validation || search.converged() ||
                     (exploring && budget_spent_ >= exploring_share_of_budget);
    if (!due) return progress();
    const int leader = validate(champion_);
    validated_ = true;
    // Every rank validates for itself. If they differed, they would part ways.
    if (ranks_.size() > 1) ranks_.require_same(standing_of(checkpoint(), leader));
    if (exploring) {
      finalist_->continue_from(search, leader);
      phase_ = Phase::refining;
    } else if (search.converged()) {
      phase_ = Phase::converged;
    }
    return progress();
  }

  TrainingResult result() {
    // A copy, so that neither looking nor stopping changes what a checkpoint holds.
    std::optional<Champion> champion = champion_;
    if (!validated_ && stop_reason() != StopReason::target) validate(champion);
    if (!champion) {
      throw Error(
          "no policy had a finite cost on every validation episode; check the model for NaN and "
          "infinity");
    }
    TrainingResult result{
        .policy = start_,
        .score =
            runner_.run(champion->weights, stream_key(options_.seed, Purpose::reporting_policy)),
        .iterations = current().iterations(),
        .converged = phase_ == Phase::converged,
        .validation = champion->validation,
        .stopped = stop_reason()};
    result.policy.layers = unpack_layers(packed_.network, champion->weights);
    if (result.stopped && meets_targets(result.validation, options_))
      result.stopped = StopReason::target;
    return result;
  }

 private:
  [[nodiscard]] Search& current() const {
    return phase_ == Phase::exploring ? *explorers_ : *finalist_;
  }

  /// The model's code may have been edited, and then the stored score would be unbeatable or
  /// false. A smaller difference is rounding, on another back end.
  void reinstate(const Champion& champion) {
    const Validation& stored = champion.validation;
    const Validation now = challenge(champion_, champion.weights);
    const auto near = [](std::optional<double> a, std::optional<double> b) {
      return std::abs(a.value_or(0) - b.value_or(0)) <= 1e-3 * std::abs(b.value_or(0));
    };
    if (near(now.cost, stored.cost) && near(now.violation, stored.violation) &&
        near(now.success_rate, stored.success_rate))
      champion_ = champion;
  }

  /// An error may have cut a validation short, and a checkpoint does not say. Repeating one that
  /// was whole changes nothing.
  void make_up_validation() {
    const int done = current().iterations();
    if (validated_ || phase_ != Phase::refining || done == 0 || done % validation_interval_ != 0)
      return;
    validate(champion_);
    validated_ = true;
  }

  /// Each rank has its own clock and signals, but all must stop at one iteration.
  void agree_on_stopping() {
    for (const auto& [spent, stop] :
         ranks_.gather(std::array{budget_spent_, wants_to_stop_ ? 1.0 : 0.0})) {
      budget_spent_ = std::max(budget_spent_, spent);
      interrupted_ = interrupted_ || stop != 0;
    }
  }

  std::unique_ptr<Search> make_search(ModelRef model, int problems) {
    const SearchSpec spec{.dimension = static_cast<int>(packed_.weights.size()),
                          .problems = problems,
                          .pricing = {&model.type(), packed_.network},
                          .scenarios = options_.scenarios,
                          .steps = episode_steps(model),
                          .inputs = static_cast<int>(packed_.scaling.size())};
    auto search = std::make_unique<Search>(*engine_, options_, spec, validation_interval_,
                                           ranks_.team().get());
    const SearchView& view = search->view();
    search->set_model(model);
    std::ranges::copy(packed_.scaling, view.inputs);
    std::fill_n(view.lower, view.dimension, static_cast<float>(-limit::magnitude));
    std::fill_n(view.upper, view.dimension, static_cast<float>(limit::magnitude));
    std::fill_n(view.initial_stddev, view.dimension, static_cast<float>(options_.spread));
    for (int problem = 0; problem < problems; ++problem)
      std::ranges::copy(packed_.weights, view.mean + view.coordinate(problem, 0));
    search->restart(0);
    return search;
  }

  /// Tries the weights on the validation episodes. They become the champion if they beat it.
  Validation challenge(std::optional<Champion>& champion, std::span<const float> weights) {
    const PolicyScore score = runner_.run(weights, stream_key(options_.seed, Purpose::validation));
    const Validation validation{score.cost, score.success_rate, score.violation};
    if (is_finite(validation) && (!champion || beats(validation, champion->validation)))
      champion = Champion{{weights.begin(), weights.end()}, validation};
    return validation;
  }

  /// Tries each search's mean, and returns the search with the least violation, and then cost.
  int validate(std::optional<Champion>& champion) {
    const SearchView& view = current().view();
    constexpr double worst = std::numeric_limits<double>::infinity();
    std::tuple leader{worst, worst, 0};
    for (int problem = 0; problem < view.problems; ++problem) {
      const Validation found =
          challenge(champion, std::span(view.mean + view.coordinate(problem, 0), view.dimension));
      if (is_finite(found))
        leader = std::min(leader, {found.violation.value_or(0), found.cost, problem});
    }
    return std::get<int>(leader);
  }

  [[nodiscard]] TrainingProgress progress() const {
    const SearchView& view = current().view();
    TrainingProgress progress{current().iterations(), view.standing->latest_cost, 0, {}};
    if (champion_) progress.validation = champion_->validation;
    for (const Standing& standing : std::span(view.standing, view.problems))
      progress.cost = std::fmin(progress.cost, standing.latest_cost);
    progress.spread = mean_spread({view.stddev, view.coordinate(view.problems, 0)});
    return progress;
  }

  steady_clock::time_point began_ = steady_clock::now();
  TrainerOptions options_;
  Ranks ranks_;
  Policy start_;
  PackedPolicy packed_;
  int validation_interval_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Search> explorers_;
  std::unique_ptr<Search> finalist_;
  PolicyRunner runner_;
  Phase phase_;
  std::optional<Champion> champion_;
  bool validated_ = false;   // whether the current means have met the champion
  double budget_spent_ = 0;  // as a share of the time budget, after the latest iteration
  bool wants_to_stop_ = false;
  bool interrupted_ = false;  // which all ranks know
};

AnyTrainer::AnyTrainer(const AnyModel& model, const TrainerOptions& options,
                       std::shared_ptr<Team> team) {
  const Ranks ranks(std::move(team));
  const TrainerOptions own = ranks.share_machine(options);
  ranks.together(
      [&] { training_ = std::make_unique<Training>(model, own, ranks, blank_policy(model, own)); });
  training_->compare_ranks(model);
}

AnyTrainer::AnyTrainer(const AnyModel& model, const TrainerOptions& options, const Policy& start,
                       std::shared_ptr<Team> team) {
  const Ranks ranks(std::move(team));
  const TrainerOptions own = ranks.share_machine(options);
  ranks.together([&] {
    training_ = std::make_unique<Training>(model, with_shape_of(start, own), ranks,
                                           adopt_policy(model, with_bounds_of(model, start)));
    training_->validate_start();
  });
  training_->compare_ranks(model);
}

AnyTrainer::AnyTrainer(const AnyModel& model, const TrainerOptions& options,
                       const Checkpoint& checkpoint, std::shared_ptr<Team> team) {
  const Ranks ranks(std::move(team));
  const TrainerOptions own = ranks.share_machine(options);
  ranks.together([&] {
    check_resumable(checkpoint, model, own);
    training_ = std::make_unique<Training>(model, own, ranks, adopt_policy(model, checkpoint.start),
                                           checkpoint.validation_interval);
    training_->resume(checkpoint);
  });
  training_->compare_ranks(model);
}

AnyTrainer::AnyTrainer(AnyTrainer&& other) noexcept = default;
AnyTrainer& AnyTrainer::operator=(AnyTrainer&& other) noexcept = default;
AnyTrainer::~AnyTrainer() = default;

const TrainerOptions& AnyTrainer::options() const { return training_->options(); }
bool AnyTrainer::done() const { return training_->stop_reason().has_value(); }
void AnyTrainer::interrupt() { training_->interrupt(); }
Checkpoint AnyTrainer::checkpoint() const { return training_->checkpoint(); }
TrainingProgress AnyTrainer::step() { return training_->advance(1); }
TrainingResult AnyTrainer::result() { return training_->result(); }

TrainingResult AnyTrainer::run(const std::function<void(const TrainingProgress&)>& report) {
  // The clock is read between bursts.
  const int burst = options().time_budget > 0 ? 1 : default_validation_interval;
  while (!done()) {
    const TrainingProgress progress = training_->advance(burst);
    if (report) report(progress);
  }
  return result();
}

}  // namespace cem
