#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "search/keys.hpp"
#include "search/ranking.hpp"

namespace cem::detail {

// A graph's set-up grows with its length, and past this a launch's cost no longer shows.
constexpr int longest_burst = 128;

Search::Search(Engine& engine, const SearchOptions& options, const SearchSpec& spec, int burst)
    : engine_(engine),
      options_(options),
      memory_(engine, options, spec),
      stages_(engine.make_stages(memory_.device, spec.pricing)),
      // Convergence is judged on the host, after every iteration.
      burst_(options.tolerance > 0 ? 1 : std::min(burst, longest_burst)),
      previous_mean_(view().coordinate(spec.problems, 0)),
      previous_stddev_(previous_mean_.size()) {
  if (spec.pricing.model == nullptr) return;
  one_iteration_ = engine.record([this] { enqueue(1); });
  one_burst_ = burst_ == 1 ? one_iteration_ : engine.record([this] { enqueue(burst_); });
}

void Search::enqueue(int iterations) {
  engine_.upload(memory_.state);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    stages_->sample_and_price(iteration);
    stages_->select();
    stages_->refit(iteration);
  }
  engine_.download(memory_.state);
}

void Search::run(int iterations) {
  while (iterations > 0 && !converged_) {
    const int count = iterations >= burst_ ? burst_ : 1;
    execute(count == 1 ? one_iteration_ : one_burst_, count);
    iterations -= count;
  }
}

void Search::ask() {
  engine_.upload(memory_.state);
  stages_->sample(0);
  memory_.candidates.fetch(engine_);
}

void Search::tell() {
  execute(
      [this] {
        engine_.upload(memory_.costs.buffer);
        stages_->select();
        stages_->refit(0);
        engine_.download(memory_.state);
      },
      1);
}

void Search::execute(const Engine::Work& work, int iterations) {
  std::copy_n(view().mean, previous_mean_.size(), previous_mean_.begin());
  std::copy_n(view().stddev, previous_stddev_.size(), previous_stddev_.begin());
  work();
  engine_.wait();
  view().settings->iteration += iterations;
  converged_ = options_.tolerance > 0 && has_settled();
}

std::vector<std::vector<float>> Search::elites(int problem, int most) {
  SearchView fetched = view();
  fetched.candidates = memory_.candidates.fetch(engine_);
  fetched.costs = memory_.costs.fetch(engine_);
  std::vector<std::pair<std::uint32_t, int>> order(fetched.samples);
  for (int i = 0; i < fetched.samples; ++i) order[i] = {key_of_candidate(fetched, problem, i), i};
  const int count = fetched.standing[problem].elites;
  std::ranges::partial_sort(order, order.begin() + count);
  std::vector<std::vector<float>> result(std::clamp(most, 0, count));
  for (std::size_t i = 0; i < result.size(); ++i) {
    const int candidate = order[i * count / result.size()].second;
    for (int index = 0; index < fetched.dimension; ++index) {
      result[i].push_back(fetched.candidates.at(problem, candidate, index));
    }
  }
  return result;
}

bool Search::has_settled() const {
  const SearchView& now = view();
  for (int problem = 0; problem < now.problems; ++problem) {
    if (now.standing[problem].elites == 0) return false;
    for (int index = 0; index < now.dimension; ++index) {
      const std::size_t at = now.coordinate(problem, index);
      const float change = std::max(std::abs(now.mean[at] - previous_mean_[at]),
                                    std::abs(now.stddev[at] - previous_stddev_[at]));
      if (change > options_.tolerance * now.initial_stddev[index]) return false;
    }
  }
  return true;
}

void Search::set_model(ModelRef model) {
  std::memcpy(view().model, model.data(), model.type().size);
}

void Search::restart(std::uint64_t solve) {
  const SearchView& now = view();
  *now.settings = {.candidate_key = stream_key(options_.seed, Purpose::candidates, solve),
                   .scenario_key = stream_key(options_.seed, Purpose::scenarios, solve),
                   .first_step = 0,
                   .iteration = 0,
                   .smoothing = static_cast<float>(options_.smoothing),
                   .noise = static_cast<float>(options_.noise),
                   .noise_decreases = options_.noise_schedule == NoiseSchedule::decreasing,
                   .min_spread = static_cast<float>(options_.min_spread)};
  converged_ = false;

  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (int problem = 0; problem < now.problems; ++problem) {
    now.standing[problem] = {
        .invalid = 0, .best_cost = infinity, .latest_cost = infinity, .elites = 0, .new_best = -1};
    for (int index = 0; index < now.dimension; ++index) {
      const std::size_t at = now.coordinate(problem, index);
      now.best[at] = now.mean[at] = std::clamp(now.mean[at], now.lower[index], now.upper[index]);
      now.stddev[at] = now.initial_stddev[index];
      if (now.covariance == nullptr) continue;
      const std::size_t diagonal = now.entry(problem, index, index);
      std::fill_n(now.covariance + diagonal, now.dimension - index, 0.0);
      std::fill_n(now.factor + diagonal, now.dimension - index, 0.0F);
      now.covariance[diagonal] = square<double>(now.stddev[at]);
      now.factor[diagonal] = now.stddev[at];
    }
  }
}

void Search::continue_from(const Search& other, int problem) {
  const SearchView& from = other.view();
  const SearchView& to = view();
  *to.settings = *from.settings;
  *to.standing = from.standing[problem];
  for (float* SearchView::*array : {&SearchView::mean, &SearchView::stddev, &SearchView::best}) {
    std::copy_n(from.*array + from.coordinate(problem, 0), to.dimension, to.*array);
  }
  if (to.covariance == nullptr) return;
  std::copy_n(from.covariance + from.entry(problem, 0, 0), to.entry(1, 0, 0), to.covariance);
  std::copy_n(from.factor + from.entry(problem, 0, 0), to.entry(1, 0, 0), to.factor);
}

}  // namespace cem::detail
