// The cross-entropy method's loop, and when it stops.

#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/interruption.hpp"

namespace cem::detail {

void Search::enqueue(int iterations) {
  engine_.upload(memory_.state);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    if (iteration > 0) Interruption::point();
    stages_->sample_and_price(iteration);  // draw candidates from the Gaussian, and roll each out
    if (exchange_) exchange_->run();       // learn the prices that other ranks found
    stages_->select(iteration);            // the cheapest are the elites
    stages_->refit(iteration);             // their mean and spread are the next Gaussian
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

int Search::population(int iteration) const {
  if (variation_.population_decay == 1) return view().samples;
  const double decayed = view().samples * std::pow(variation_.population_decay, -iteration);
  return std::min(std::max(static_cast<int>(decayed), 2 * view().elites), view().samples);
}

}  // namespace cem::detail
