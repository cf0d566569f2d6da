#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "base/interruption.hpp"
#include "search/colour.hpp"
#include "search/keys.hpp"
#include "search/ranking.hpp"
#include "search/sampling.hpp"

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

void Search::enqueue(int iterations) {
  engine_.upload(memory_.state);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    if (iteration > 0) Interruption::point();
    stages_->sample_and_price(iteration);
    if (exchange_) exchange_->run();
    stages_->select(iteration);
    stages_->refit(iteration);
  }
  engine_.download(memory_.state);
}

void Search::run(int iterations) {
  while (iterations > 0 && !converged_) {
    // Convergence is judged on the host, after every iteration.
    const int count = iterations >= burst_ && tolerance_ == 0 ? burst_ : 1;
    schedule(count);
    execute(count == 1 ? one_iteration_ : one_burst_, count);
    iterations -= count;
  }
}

bool Search::run_until(Clock::time_point deadline, int iterations) {
  // It is better to be early than late.
  constexpr double margin = 1.2;
  Clock::time_point now = Clock::now();
  const int affordable = pace_.affordable(view().samples, seconds_between(now, deadline));
  double latest = 0;
  for (int done = 0; done < iterations && !converged_; ++done) {
    if (done > 0 && margin * latest > seconds_between(now, deadline)) return true;
    schedule(1, affordable);
    execute(one_iteration_, 1);
    const Clock::time_point began = std::exchange(now, Clock::now());
    latest = seconds_between(began, now);
    if (done == 0) pace_.add(latest_population_, latest);
  }
  return affordable < view().samples;
}

void Search::ask() {
  schedule(1);
  enqueue_sampling();
  engine_.download(memory_.rows);
  engine_.wait();
}

void Search::tell() {
  engine_.upload(memory_.costs.buffer);
  execute([this] { enqueue_update(); }, 1);
}

void Search::set_pricer(Pricer price) {
  pricer_ = std::move(price);
  burst_ = 1;
  one_iteration_ = [this] {
    enqueue_sampling();
    this->price(latest_population_);
    enqueue_update();
  };
}

const float* Search::price_rows(int count) {
  engine_.upload({memory_.rows.host, memory_.rows.device,
                  row_major(view().controls, 0, count, 0) * sizeof(float)});
  price(count);
  return memory_.costs.fetch(engine_).data;
}

void Search::enqueue_sampling() {
  engine_.upload(memory_.state);
  stages_->sample(0);
}

void Search::price(int count) {
  try {
    engine_.on_device([&] { pricer_(memory_.device.rows, memory_.device.costs.data, count); });
  } catch (...) {
    // The host must not write to what is still being uploaded.
    engine_.wait();
    throw;
  }
}

void Search::enqueue_update() {
  stages_->select(0);
  stages_->refit(0);
  engine_.download(memory_.state);
}

int Search::population(int iteration) const {
  if (variation_.population_decay == 1) return view().samples;
  const double decayed = view().samples * std::pow(variation_.population_decay, -iteration);
  return std::min(std::max(static_cast<int>(decayed), 2 * view().elites), view().samples);
}

void Search::schedule(int iterations, int most) {
  const SearchView& now = view();
  SearchSettings& settings = *now.settings;
  most = std::min(most, now.samples);
  const auto thinned = [&](std::int64_t count) {
    return static_cast<int>((count * most + now.samples - 1) / now.samples);
  };
  for (int i = 0; i < iterations; ++i)
    settings.population[i] = std::min(population(settings.iteration + i), most);
  settings.elites = thinned(now.elites);
  settings.kept = thinned(now.most_kept);
  for (Standing& standing : std::span(now.standing, now.problems))
    standing.kept = std::min(standing.kept, settings.kept);
  latest_population_ = settings.population[iterations - 1];
}

void Search::execute(const Engine::Work& work, int iterations) {
  Interruption::point();
  if (tolerance_ > 0) {
    std::copy_n(view().mean, previous_mean_.size(), previous_mean_.begin());
    std::copy_n(view().stddev, previous_stddev_.size(), previous_stddev_.begin());
  }
  work();
  engine_.wait();
  view().settings->iteration += iterations;
  converged_ = tolerance_ > 0 && has_settled();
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

bool Search::has_settled() const {
  const SearchView& now = view();
  for (int problem = 0; problem < now.problems; ++problem) {
    if (now.standing[problem].elites == 0) return false;
    for (int index = 0; index < now.dimension; ++index) {
      const std::size_t at = now.coordinate(problem, index);
      const float change = std::max(std::abs(now.mean[at] - previous_mean_[at]),
                                    std::abs(now.stddev[at] - previous_stddev_[at]));
      if (change > tolerance_ * now.initial_stddev[index]) return false;
    }
  }
  return true;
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

}  // namespace cem::detail
