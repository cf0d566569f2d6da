// Sets a search up, and reads and writes its state between runs.

#include <algorithm>
#include <limits>
#include <utility>

#include "search/colour.hpp"
#include "search/keys.hpp"
#include "search/ranking.hpp"
#include "search/search.hpp"

namespace cem::detail {

Search::Search(Engine& engine, const SearchOptions& options, const SearchSpec& spec, int burst,
               Team* team)
    : engine_(engine),
      memory_(engine, options, spec),
      stages_(engine.make_stages(memory_.device, spec.pricing)),
      burst_(std::min(burst, longest_run)),
      previous_mean_(view().coordinate(spec.problems, 0)),
      previous_stddev_(previous_mean_.size()),
      pace_(divide_up(2 * spec.proposals + 1, tile_size) * tile_size) {
  if (spec.coloured) design_colour(variation_.colour, view().knots(), view().colour);
  tune(options, {});
  if (spec.pricing.model == nullptr) return;
  model_.emplace(engine, *spec.pricing.model);
  one_iteration_ = [this] { enqueue(1); };
  one_burst_ = [this] { enqueue(burst_); };
  if (team != nullptr && team->size() > 1) {
    // An exchange waits for the host, which a graph cannot hold.
    stages_->price_only(exchange_.emplace(*team, engine, memory_.prices, spec.problems).share());
    return;
  }
  one_iteration_ = engine.record(one_iteration_);
  one_burst_ = burst_ == 1 ? one_iteration_ : engine.record(one_burst_);
}

void Search::tune(const SearchOptions& options, const Variation& variation) {
  if (view().colour != nullptr && variation.colour != variation_.colour)
    design_colour(variation.colour, view().knots(), view().colour);
  seed_ = options.seed;
  tolerance_ = options.tolerance;
  variation_ = variation;
  SearchSettings& settings = *view().settings;
  settings.smoothing = static_cast<float>(options.smoothing);
  settings.noise = static_cast<float>(options.noise);
  settings.noise_decreases = options.noise_schedule == NoiseSchedule::decreasing;
  settings.min_spread = static_cast<float>(options.min_spread);
  settings.temperature = static_cast<float>(variation.temperature);
  settings.tail = static_cast<float>(variation.tail);
  settings.discount = static_cast<float>(variation.discount);
}

void Search::restart(std::uint64_t solve) {
  for (int problem = 0; problem < view().problems; ++problem) restart(problem, solve);
}

void Search::restart(int problem, std::uint64_t solve) {
  const SearchView& now = view();
  now.settings->iteration = 0;
  converged_ = false;
  now.given[problem] = {};
  now.given[problem].candidate_key = stream_key(seed_, Purpose::candidates, solve);
  now.given[problem].scenario_key = stream_key(seed_, Purpose::scenarios, solve);
  Standing& standing = now.standing[problem] = {};
  standing.best_cost = standing.latest_cost = std::numeric_limits<float>::infinity();

  float* mean = now.mean + now.coordinate(problem, 0);
  for (int index = 0; index < now.dimension; ++index)
    mean[index] = cem::clamp(mean[index], now.lower[index], now.upper[index]);
  std::copy_n(mean, now.dimension, now.best + now.coordinate(problem, 0));
  std::copy_n(now.initial_stddev, now.dimension, now.stddev + now.coordinate(problem, 0));
  for (int index = 0; now.covariance != nullptr && index < now.dimension; ++index) {
    const std::size_t diagonal = now.entry(problem, index, index);
    std::fill_n(now.covariance + diagonal, now.dimension - index, 0.0);
    std::fill_n(now.factor + diagonal, now.dimension - index, 0.0F);
    now.covariance[diagonal] = square<double>(now.initial_stddev[index]);
    now.factor[diagonal] = now.initial_stddev[index];
  }
}

void Search::continue_from(const Search& other, int problem) {
  const SearchView& from = other.view();
  const SearchView& to = view();
  to.settings->iteration = from.settings->iteration;
  *to.given = from.given[problem];
  *to.standing = from.standing[problem];
  for (float* SearchView::*array : {&SearchView::mean, &SearchView::stddev, &SearchView::best}) {
    std::copy_n(from.*array + from.coordinate(problem, 0), to.dimension, to.*array);
  }
  if (to.covariance == nullptr) return;
  std::copy_n(from.covariance + from.entry(problem, 0, 0), to.entry(1, 0, 0), to.covariance);
  std::copy_n(from.factor + from.entry(problem, 0, 0), to.entry(1, 0, 0), to.factor);
}

std::vector<std::vector<float>> Search::elites(int problem, int most) {
  SearchView fetched = view();
  fetched.candidates = memory_.candidates.fetch(engine_);
  fetched.prices = memory_.prices.fetch(engine_);
  std::vector<std::pair<std::uint64_t, int>> order(latest_population_);
  for (int i = 0; i < latest_population_; ++i)
    order[i] = {rank_key(price_of(fetched, problem, i)), i};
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

}  // namespace cem::detail
