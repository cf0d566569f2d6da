#include "cem/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/require.hpp"
#include "fronts/make_engine.hpp"
#include "search/search.hpp"

namespace cem {
namespace {

using namespace detail;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr double worst_cost = std::numeric_limits<double>::infinity();

Range bounds_at(const OptimizerOptions& options, std::size_t index) {
  Range range{-infinity, infinity};
  if (!options.lower.empty()) range.low = options.lower[index];
  if (!options.upper.empty()) range.high = options.upper[index];
  return range;
}

int checked_dimension(const std::vector<float>& mean, const std::vector<float>& stddev,
                      const OptimizerOptions& options) {
  require_between("the length of mean", std::ssize(mean), 1, limit::dimension);
  const auto require_length = [&](std::string_view name, std::size_t length) {
    if (length != mean.size())
      refuse(concat("the length of ", name), length, mean.size(), ", like mean's");
  };
  require_length("stddev", stddev.size());
  if (!options.lower.empty()) require_length("lower", options.lower.size());
  if (!options.upper.empty()) require_length("upper", options.upper.size());
  for (std::size_t i = 0; i < mean.size(); ++i) {
    const auto name = [i](std::string_view array) { return concat(array, "[", i, "]"); };
    const auto [low, high] = bounds_at(options, i);
    require_between(name("mean"), mean[i], -limit::magnitude, limit::magnitude);
    require_between(name("stddev"), stddev[i], 0, limit::magnitude);
    require_between(name("upper"), high, -limit::magnitude, infinity);
    require_between(name("lower"), low, -infinity,
                    std::min(high, static_cast<float>(limit::magnitude)));
  }
  return static_cast<int>(mean.size());
}

std::size_t matrix_size(const SearchView& view) {
  return view.covariance == nullptr ? 0 : view.entry(1, 0, 0);
}

}  // namespace

struct Optimizer::State {
  State(int dimension, const OptimizerOptions& options)
      : engine(make_engine(options)),
        search(*engine, options, {.dimension = dimension}),
        iteration_limit(options.iterations),
        sorted_costs(options.samples) {}

  std::unique_ptr<Engine> engine;
  Search search;
  int iteration_limit;

  std::vector<double> sorted_costs;
  bool asked = false;
  bool converged = false;
  std::vector<float> best;
  double best_cost = worst_cost;
};

Optimizer::Optimizer(const std::vector<float>& mean, const std::vector<float>& stddev,
                     const OptimizerOptions& options)
    : state_(std::make_unique<State>(checked_dimension(mean, stddev, options), options)) {
  const SearchView& view = state_->search.view();
  std::ranges::copy(mean, view.mean);
  std::ranges::copy(stddev, view.initial_stddev);
  for (std::size_t i = 0; i < mean.size(); ++i) {
    view.lower[i] = bounds_at(options, i).low;
    view.upper[i] = bounds_at(options, i).high;
  }
  state_->search.restart(0);
  state_->best.assign(view.mean, view.mean + view.dimension);
}

Optimizer::Optimizer(Optimizer&& other) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&& other) noexcept = default;
Optimizer::~Optimizer() = default;

std::span<const float> Optimizer::ask() {
  Search& search = state_->search;
  if (!state_->asked) search.ask();
  state_->asked = true;
  return {search.rows(), search.view().coordinate(search.view().samples, 0)};
}

bool Optimizer::tell(std::span<const double> costs) {
  const SearchView& view = state_->search.view();
  if (!state_->asked) throw InputError("tell needs candidates to judge: call ask first");
  if (std::ssize(costs) != view.samples)
    refuse("the number of costs", costs.size(), view.samples, ": one for each candidate");

  const auto rank = [](double cost) {
    if (std::isfinite(cost)) return cost;
    return worst_cost;
  };
  const auto leader = std::ranges::min_element(costs, {}, rank);
  // The search ranks floats, which cannot hold every double apart. All that it needs of a cost is
  // which side of the last elite's it lies on.
  std::vector<double>& sorted = state_->sorted_costs;
  std::ranges::transform(costs, sorted.begin(), rank);
  std::ranges::nth_element(sorted, sorted.begin() + view.elites - 1);
  const double cut = sorted[view.elites - 1];
  for (int i = 0; i < view.samples; ++i) {
    const int side = (costs[i] > cut ? 1 : 0) - (costs[i] < cut ? 1 : 0);
    view.costs.at(0, i, 0) = std::isfinite(costs[i]) ? static_cast<float>(side) : infinity;
  }
  state_->search.tell();
  // It may go on for ever, but the count of iterations is an int.
  if (iterations() > limit::iterations) view.settings->iteration = limit::iterations / 2;
  state_->asked = false;
  state_->converged = state_->search.converged();

  if (!std::isfinite(*leader)) return false;
  if (*leader < state_->best_cost) {
    state_->best_cost = *leader;
    std::copy_n(state_->search.rows() + (leader - costs.begin()) * view.dimension, view.dimension,
                state_->best.begin());
  }
  return true;
}

bool Optimizer::done() const { return converged() || iterations() >= state_->iteration_limit; }
bool Optimizer::converged() const { return state_->converged; }
int Optimizer::iterations() const { return state_->search.iterations(); }

std::span<const float> Optimizer::mean() const {
  return {state_->search.view().mean, best().size()};
}
std::span<const float> Optimizer::stddev() const {
  return {state_->search.view().stddev, best().size()};
}

std::vector<double> Optimizer::covariance() const {
  const SearchView& view = state_->search.view();
  require_between("the dimension of a covariance matrix", view.dimension, 1,
                  limit::full_covariance_dimension);
  std::vector<double> result(view.entry(1, 0, 0));
  for (int i = 0; i < view.dimension; ++i) {
    result[view.entry(0, i, i)] = square<double>(view.stddev[i]);
    for (int j = 0; view.covariance != nullptr && j <= i; ++j) {
      result[view.entry(0, j, i)] = result[view.entry(0, i, j)] =
          view.covariance[view.entry(0, i, j)];
    }
  }
  return result;
}

std::span<const float> Optimizer::best() const { return state_->best; }
double Optimizer::best_cost() const { return state_->best_cost; }
std::int64_t Optimizer::invalid() const { return state_->search.view().standing->invalid; }
Backend Optimizer::backend() const { return state_->engine->backend(); }

Optimizer::Snapshot Optimizer::snapshot() const {
  const SearchView& view = state_->search.view();
  return {.mean = {view.mean, view.mean + view.dimension},
          .stddev = {view.stddev, view.stddev + view.dimension},
          .covariance = {view.covariance, view.covariance + matrix_size(view)},
          .factor = {view.factor, view.factor + matrix_size(view)},
          .best = state_->best,
          .best_cost = best_cost(),
          .invalid = invalid(),
          .iterations = iterations(),
          .converged = converged(),
          .asked = state_->asked};
}

void Optimizer::restore(const Snapshot& snapshot) {
  const SearchView& view = state_->search.view();
  const auto require_length = [](std::string_view name, std::size_t length, std::size_t wanted) {
    if (length != wanted) refuse(concat("the length of the snapshot's ", name), length, wanted);
  };
  require_length("mean", snapshot.mean.size(), view.dimension);
  require_length("stddev", snapshot.stddev.size(), view.dimension);
  require_length("best", snapshot.best.size(), view.dimension);
  require_length("covariance", snapshot.covariance.size(), matrix_size(view));
  require_length("factor", snapshot.factor.size(), matrix_size(view));
  require_between("the snapshot's iterations", snapshot.iterations, 0, limit::iterations);

  std::ranges::copy(snapshot.mean, view.mean);
  std::ranges::copy(snapshot.stddev, view.stddev);
  std::ranges::copy(snapshot.covariance, view.covariance);
  std::ranges::copy(snapshot.factor, view.factor);
  view.settings->iteration = snapshot.iterations;
  view.standing->invalid = snapshot.invalid;
  state_->best = snapshot.best;
  state_->best_cost = snapshot.best_cost;
  state_->converged = snapshot.converged;
  state_->asked = false;
  if (snapshot.asked) ask();
}

}  // namespace cem
