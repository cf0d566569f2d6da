#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cem/any_model.hpp"
#include "cem/options.hpp"
#include "search/engine.hpp"
#include "search/memory.hpp"

namespace cem::detail {

/// The cross-entropy method, for every front and back end. Nothing is allocated after construction.
///
/// A front fills in the bounds, the initial spread, the mean and the model through `view`, calls
/// `restart`, and then either `run`, or `ask` and `tell`.
class Search {
 public:
  /// `burst` is the usual length of a run, which a GPU gets as a single graph.
  Search(Engine& engine, const SearchOptions& options, const SearchSpec& spec, int burst = 1);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() = default;

  [[nodiscard]] const SearchView& view() const { return memory_.host; }

  /// Copies the model, for the runs that follow.
  void set_model(ModelRef model);
  /// Keeps the mean, within bounds, and resets all else. Each `solve` has its own random numbers.
  void restart(std::uint64_t solve);
  /// Takes over from one of another search's problems.
  void continue_from(const Search& other, int problem);

  /// Runs that many iterations, or fewer if it converges.
  void run(int iterations);

  /// Fills `view().candidates`.
  void ask();
  /// Completes the iteration from `view().costs`.
  void tell();

  /// Evenly spaced elites of the latest iteration, best first. For inspection: it allocates.
  std::vector<std::vector<float>> elites(int problem, int most);

  [[nodiscard]] int iterations() const { return view().settings->iteration; }
  [[nodiscard]] bool converged() const { return converged_; }

 private:
  void enqueue(int iterations);
  void execute(const Engine::Work& work, int iterations);
  [[nodiscard]] bool has_settled() const;

  Engine& engine_;
  SearchOptions options_;
  SearchMemory memory_;
  std::unique_ptr<Stages> stages_;
  int burst_;
  Engine::Work one_iteration_;
  Engine::Work one_burst_;
  std::vector<float> previous_mean_;
  std::vector<float> previous_stddev_;
  bool converged_ = false;
};

}  // namespace cem::detail
