#include "cem/trainer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/require.hpp"
#include "fronts/make_engine.hpp"
#include "fronts/policy_runner.hpp"
#include "model/checks.hpp"
#include "search/keys.hpp"
#include "search/search.hpp"
#include "training/scaling.hpp"

namespace cem {
namespace {

using namespace detail;

constexpr int validation_interval = 10;
constexpr double exploring_share = 0.15;
constexpr double infinity = std::numeric_limits<double>::infinity();

NetworkShape checked_network(const ModelType& type, const TrainerOptions& options) {
  require_start(type);
  require_positive("spread", options.spread, limit::spread);
  require_between("scenarios", options.scenarios, 1, limit::scenarios);
  require_between("searches", options.searches, 1, limit::searches);
  require_between("validation_episodes", options.validation_episodes, 1, limit::episodes);
  require_between("the number of hidden layers", std::ssize(options.hidden), 0,
                  limit::hidden_layers);
  NetworkShape network{type.observation_size(), {}};
  for (const int width : options.hidden) {
    require_between("the width of a hidden layer", width, 1, limit::layer_width);
    network.layers.push_back({width, options.activation});
  }
  network.layers.push_back({type.control_size(), Activation::linear});
  require_between("the number of weights", network.weight_count(), 1U,
                  std::size_t{limit::dimension});
  return network;
}

/// A policy with everything but its weights.
Policy blank_policy(const AnyModel& model, const TrainerOptions& options) {
  const NetworkShape network = checked_network(ModelRef(model).type(), options);
  const auto fields = model.fields();
  return {.task = model.name(),
          .fields = {fields.begin(), fields.end()},
          .input = input_scaling(model, options.seed),
          .layers = unpack_layers(network, std::vector<float>(network.weight_count())),
          .output = output_scaling(model)};
}

EpisodeOptions drawn_episodes(int count) {
  EpisodeOptions options;
  options.episodes = count;
  return options;
}

}  // namespace

class AnyTrainer::Training {
 public:
  Training(const AnyModel& model, const TrainerOptions& options)
      : options_(options),
        blank_(blank_policy(model, options)),
        packed_(pack(blank_)),
        engine_(make_engine(options)),
        explorers_(options.searches > 1 ? make_search(model, options.searches) : nullptr),
        finalist_(make_search(model, 1)),
        current_(explorers_ ? explorers_.get() : finalist_.get()),
        exploring_iterations_(
            std::max(1, static_cast<int>(std::lround(exploring_share * options.iterations)))),
        runner_(*engine_, model, packed_, drawn_episodes(options.validation_episodes)) {}

  [[nodiscard]] bool done() const {
    return finalist_->converged() || current_->iterations() >= options_.iterations;
  }

  /// Runs up to `most` iterations, but not past the next validation.
  TrainingProgress advance(int most) {
    if (done()) return progress();
    const bool exploring = current_ == explorers_.get();
    const int from = current_->iterations();
    const int next_validation =
        exploring
            ? exploring_iterations_
            : std::min(options_.iterations, (from / validation_interval + 1) * validation_interval);
    current_->run(std::min(most, next_validation - from));
    validated_ = current_->iterations() == next_validation || current_->converged();
    if (validated_) {
      const int cheapest = validate(champion_);
      if (exploring) {
        finalist_->continue_from(*explorers_, cheapest);
        current_ = finalist_.get();
      }
    }
    return progress();
  }

  TrainingResult result() {
    // A copy, so that looking does not change the outcome.
    Champion champion = champion_;
    if (!validated_) validate(champion);
    if (champion.weights.empty()) {
      throw Error(
          "no policy had a finite cost on every validation episode; check the model for NaN and "
          "infinity");
    }
    TrainingResult result{
        blank_, runner_.run(champion.weights, stream_key(options_.seed, Purpose::reporting_policy)),
        current_->iterations(), finalist_->converged()};
    result.policy.layers = unpack_layers(packed_.network, champion.weights);
    return result;
  }

 private:
  /// Success counts before cost: rare failures barely move a mean, but are what a user minds most.
  struct Champion {
    std::vector<float> weights;
    std::pair<double, double> failures_and_cost{infinity, infinity};
  };

  std::unique_ptr<Search> make_search(ModelRef model, int problems) {
    const SearchSpec spec{.dimension = static_cast<int>(packed_.weights.size()),
                          .problems = problems,
                          .pricing = {&model.type(), packed_.network},
                          .scenarios = options_.scenarios,
                          .steps = episode_steps(model),
                          .inputs = static_cast<int>(packed_.scaling.size())};
    auto search = std::make_unique<Search>(*engine_, options_, spec, validation_interval);
    const SearchView& view = search->view();
    search->set_model(model);
    std::ranges::copy(packed_.scaling, view.inputs);
    std::fill_n(view.lower, view.dimension, static_cast<float>(-limit::magnitude));
    std::fill_n(view.upper, view.dimension, static_cast<float>(limit::magnitude));
    std::fill_n(view.initial_stddev, view.dimension, static_cast<float>(options_.spread));
    search->restart(0);
    return search;
  }

  /// Tries each search's mean on the validation episodes, which are the same every time.
  /// Returns the search whose cost was lowest.
  int validate(Champion& champion) {
    const SearchView& view = current_->view();
    std::pair cheapest{infinity, 0};
    for (int problem = 0; problem < view.problems; ++problem) {
      const std::span weights(view.mean + view.coordinate(problem, 0), view.dimension);
      const Score score = runner_.run(weights, stream_key(options_.seed, Purpose::validation));
      if (!std::isfinite(score.cost)) continue;
      cheapest = std::min(cheapest, {score.cost, problem});
      const std::pair rank{1 - score.success_rate.value_or(1), score.cost};
      if (rank < champion.failures_and_cost) champion = {{weights.begin(), weights.end()}, rank};
    }
    return cheapest.second;
  }

  [[nodiscard]] TrainingProgress progress() const {
    const SearchView& view = current_->view();
    TrainingProgress progress{current_->iterations(), view.standing->latest_cost, 0};
    for (const Standing& standing : std::span(view.standing, view.problems))
      progress.cost = std::fmin(progress.cost, standing.latest_cost);
    const std::size_t count = view.coordinate(view.problems, 0);
    progress.spread = std::reduce(view.stddev, view.stddev + count) / static_cast<float>(count);
    return progress;
  }

  TrainerOptions options_;
  Policy blank_;
  PackedPolicy packed_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Search> explorers_;
  std::unique_ptr<Search> finalist_;
  Search* current_;
  int exploring_iterations_;
  PolicyRunner runner_;
  Champion champion_;
  bool validated_ = false;
};

AnyTrainer::AnyTrainer(const AnyModel& model, const TrainerOptions& options)
    : training_(std::make_unique<Training>(model, options)) {}
AnyTrainer::AnyTrainer(AnyTrainer&& other) noexcept = default;
AnyTrainer& AnyTrainer::operator=(AnyTrainer&& other) noexcept = default;
AnyTrainer::~AnyTrainer() = default;

bool AnyTrainer::done() const { return training_->done(); }
TrainingProgress AnyTrainer::step() { return training_->advance(1); }
TrainingResult AnyTrainer::result() { return training_->result(); }

TrainingResult AnyTrainer::run(const std::function<void(const TrainingProgress&)>& report) {
  while (!done()) {
    const TrainingProgress progress = training_->advance(validation_interval);
    if (report) report(progress);
  }
  return result();
}

}  // namespace cem
