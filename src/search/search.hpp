#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/options.hpp"
#include "search/engine.hpp"
#include "search/exchange.hpp"
#include "search/memory.hpp"
#include "search/model_image.hpp"
#include "search/pace.hpp"

namespace cem::detail {

/// Departures from the plain method. Unlike a SearchSpec, they may change between runs.
struct Variation {
  /// Above 0, the mean is refitted to all candidates by exponential weights, and the spread stays.
  double temperature = 0;
  /// The population is divided by this in each iteration, down to twice the elites.
  double population_decay = 1;
  /// Of the noise's power over frequency, if the spec is `coloured`.
  double colour = 0;
  /// A candidate costs the mean of this share of its rollouts, the worst ones.
  double tail = 1;
  double discount = 1;
};

/// The cross-entropy method, for every front and back end. Nothing is allocated after construction.
///
/// A front sets the model, fills in the bounds, the initial spread and the mean through `view`,
/// calls `restart`, and then either `run`, or `ask` and `tell`.
class Search {
 public:
  /// `burst` is the usual length of a run, which a GPU gets as a single graph. With a `team`, every
  /// rank runs the same search and prices only its share of the candidates.
  Search(Engine& engine, const SearchOptions& options, const SearchSpec& spec, int burst = 1,
         Team* team = nullptr);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() = default;

  [[nodiscard]] const SearchView& view() const { return memory_.host; }

  /// Takes new values of the options that no size depends on.
  void tune(const SearchOptions& options, const Variation& variation);
  /// Copies the model, for the runs that follow.
  void set_model(ModelRef model) { model_->update(model, view().model); }
  [[nodiscard]] ModelImage& model() { return *model_; }

  /// Keeps the mean, within bounds, and resets all else. Each `solve` has its own random numbers.
  void restart(std::uint64_t solve);
  void restart(int problem, std::uint64_t solve);
  /// Takes over from one of another search's problems.
  void continue_from(const Search& other, int problem);

  /// Runs that many iterations, or fewer if it converges.
  void run(int iterations);
  /// The same, but starts none that would end late. The first always runs, with as many candidates
  /// as fit. Returns whether the deadline cut anything short.
  bool run_until(Clock::time_point deadline, int iterations);

  /// For a search with no model. `run` then calls `price(rows, costs, count)` in each iteration,
  /// with the back end's memory.
  using Pricer = std::function<void(const float* rows, float* costs, int count)>;
  void set_pricer(Pricer price);
  /// Has it price that many of `rows()`, and returns the costs.
  const float* price_rows(int count);
  [[nodiscard]] float* rows() const { return view().rows; }

  /// Fills `rows()`, with one for each candidate.
  void ask();
  /// Completes the iteration from `view().costs`.
  void tell();

  /// Evenly spaced elites of the latest iteration, best first. For inspection: it allocates.
  std::vector<std::vector<float>> elites(int problem, int most);

  [[nodiscard]] int iterations() const { return view().settings->iteration; }
  [[nodiscard]] bool converged() const { return converged_; }

 private:
  void enqueue(int iterations);
  void enqueue_sampling();
  void enqueue_update();
  void price(int count);
  [[nodiscard]] int population(int iteration) const;
  /// A population cut to `most` has fewer elites in proportion.
  void schedule(int iterations, int most = std::numeric_limits<int>::max());
  void execute(const Engine::Work& work, int iterations);
  [[nodiscard]] bool has_settled() const;

  Engine& engine_;
  SearchMemory memory_;
  std::unique_ptr<Stages> stages_;
  std::optional<ModelImage> model_;
  std::optional<Exchange> exchange_;
  std::uint64_t seed_ = 0;
  double tolerance_ = 0;
  Variation variation_;
  int burst_;
  Pricer pricer_;
  Engine::Work one_iteration_;
  Engine::Work one_burst_;
  std::vector<float> previous_mean_;
  std::vector<float> previous_stddev_;
  int latest_population_ = 0;
  bool converged_ = false;
  Pace pace_;
};

}  // namespace cem::detail
