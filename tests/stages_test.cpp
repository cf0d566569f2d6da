// Sampling, selection and the refit, each against float64.

#include <rapidcheck.h>

#include <Eigen/Cholesky>
#include <numeric>
#include <random>

#include "support/reference.hpp"
#include "support/rig.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

SUITE_ON_EVERY_TARGET(Stages);

int between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

template <class Number>
Eigen::Map<Eigen::MatrixX<Number>> matrix_of(const Rig& rig, Number* all, int problem) {
  return {all + rig.view.entry(problem, 0, 0), rig.view.dimension, rig.view.dimension};
}

VectorXd vector_of(const Rig& rig, const float* all, int problem = 0) {
  return reference::vector(std::span(all + rig.view.coordinate(problem, 0), rig.view.dimension));
}

/// Searches of a random size, each at a random Gaussian.
struct RandomSearches {
  explicit RandomSearches(cem::SearchOptions options) : random(between(0, 1000000)) {
    options.samples = between(2, 700);
    options.elite_fraction = between(1, 100) / 100.0;
    options.covariance = between(0, 1) == 0 ? cem::Covariance::diagonal : cem::Covariance::full;
    options.threads = between(1, 3);
    rig = std::make_unique<Rig>(options, cem::detail::SearchSpec{.dimension = between(1, 14),
                                                                 .problems = between(1, 3),
                                                                 .scenarios = between(1, 2)});
    const auto& view = rig->view;
    view.settings->iteration = between(0, 50);
    for (int i = 0; i < view.dimension; ++i) {
      view.lower[i] = draw(-5, -1);
      view.upper[i] = draw(1, 5);
      view.initial_stddev[i] = draw(0.5F, 2);
    }
    for (int problem = 0; problem < view.problems; ++problem) {
      MatrixXd factor = MatrixXd::Zero(view.dimension, view.dimension);
      for (int i = 0; i < view.dimension; ++i) {
        for (int j = 0; view.covariance != nullptr && j < i; ++j) factor(i, j) = draw(-0.5F, 0.5F);
        factor(i, i) = draw(0.1F, 2);
        view.mean[view.coordinate(problem, i)] = draw(-1, 1);
        view.stddev[view.coordinate(problem, i)] = static_cast<float>(factor.row(i).norm());
      }
      factors.push_back(factor);
      if (view.covariance == nullptr) continue;
      matrix_of(*rig, view.factor, problem) = factor.cast<float>();
      matrix_of(*rig, view.covariance, problem) = factor * factor.transpose();
    }
  }

  float draw(float low, float high) { return std::uniform_real_distribution(low, high)(random); }

  std::mt19937 random;
  std::unique_ptr<Rig> rig;
  std::vector<MatrixXd> factors;
};

TEST_P(Stages, SamplingGivesTheClippedGaussianOfThePhiloxStream) {
  EXPECT_TRUE(rc::check([] {
    const RandomSearches searches(here<cem::SearchOptions>());
    Rig& rig = *searches.rig;
    const auto& view = rig.view;
    rig.run([&](auto& /*stages*/) { rig.sample(3); });
    for (int problem = 0; problem < view.problems; ++problem) {
      const MatrixXd candidates = rig.read(rig.memory.candidates, problem);
      for (int n = 0; n < view.samples; ++n) {
        const reference::Sequence sequence{Rig::candidate_key, view.settings->iteration + 3U,
                                           static_cast<unsigned>(n),
                                           static_cast<unsigned>(problem)};
        VectorXd normals(view.dimension);
        for (int i = 0; i < view.dimension; ++i) normals[i] = sequence.normal(i);
        const VectorXd expected =
            (vector_of(rig, view.mean, problem) + searches.factors[problem] * normals)
                .cwiseMax(vector_of(rig, view.lower))
                .cwiseMin(vector_of(rig, view.upper));
        // A float angle near 2 pi is good to 5e-7, and radius times spread reaches about 15.
        RC_ASSERT((candidates.col(n) - expected).lpNorm<Eigen::Infinity>() < 1e-5);
      }
    }
  }));
}

/// Fills in small whole costs, so that ties are common, and returns the valid candidates in order.
std::vector<int> deal_costs(RandomSearches& searches, int problem) {
  const auto& view = searches.rig->view;
  const float invalid_share = std::array{0.0F, 0.1F, 0.97F, 1.1F}.at(between(0, 3));
  const std::array<float, 4> invalid{NAN, -NAN, INFINITY, -INFINITY};
  std::vector<double> totals(view.samples);
  std::vector<int> order;
  for (int n = 0; n < view.samples; ++n) {
    for (int scenario = 0; scenario < view.scenarios(); ++scenario) {
      float& cost = view.costs.at(problem, n, scenario);
      cost = searches.draw(0, 1) < invalid_share ? invalid.at(searches.random() % 4)
                                                 : std::round(searches.draw(-20, 20));
      totals[n] += cost;
    }
    if (std::isfinite(totals[n])) order.push_back(n);
  }
  std::ranges::stable_sort(order, {}, [&](int n) { return totals[n]; });
  return order;
}

struct Gaussian {
  VectorXd mean;
  MatrixXd covariance;
};

Gaussian textbook_refit(const Rig& rig, const Gaussian& old, const MatrixXd& elites) {
  const auto& settings = *rig.view.settings;
  const double weight = settings.smoothing;
  const VectorXd mean = elites.rowwise().mean();
  const MatrixXd centred = elites.colwise() - mean;
  Gaussian next{
      weight * mean + (1 - weight) * old.mean,
      weight * centred * centred.transpose() / elites.cols() + (1 - weight) * old.covariance};
  const double noise = settings.noise / (settings.noise_decreases ? settings.iteration + 1.0 : 1.0);
  const VectorXd initial = vector_of(rig, rig.view.initial_stddev);
  next.covariance.diagonal() = (next.covariance.diagonal().cwiseSqrt() + noise * initial)
                                   .cwiseMax(settings.min_spread * initial)
                                   .cwiseAbs2();
  return next;
}

void check_gaussian(const Rig& rig, int problem, const Gaussian& expected) {
  const auto& view = rig.view;
  const auto error = [](const MatrixXd& difference) {
    return difference.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
  };
  // Float sums of deviations up to 6 in size, and of their squares.
  RC_ASSERT(error(vector_of(rig, view.mean, problem) - expected.mean) < 2e-6);
  RC_ASSERT(error(vector_of(rig, view.stddev, problem) -
                  expected.covariance.diagonal().cwiseSqrt()) < 1e-4);
  if (view.covariance == nullptr) return;
  RC_ASSERT(
      error(MatrixXd(matrix_of(rig, view.covariance, problem).selfadjointView<Eigen::Lower>()) -
            expected.covariance) < 1e-10);
  MatrixXd floored = expected.covariance;
  floored.diagonal() +=
      (view.settings->min_spread * vector_of(rig, view.initial_stddev)).cwiseAbs2();
  RC_ASSERT(error(matrix_of(rig, view.factor, problem).cast<double>() -
                  MatrixXd(floored.llt().matrixL())) < 1e-6);
}

TEST_P(Stages, SelectionAndRefitFollowTheTextbook) {
  EXPECT_TRUE(rc::check([] {
    RandomSearches searches(here<cem::SearchOptions>());
    Rig& rig = *searches.rig;
    const auto& view = rig.view;
    view.settings->smoothing = between(0, 1) == 0 ? 1 : searches.draw(0.1F, 1);
    view.settings->noise = between(0, 1) == 0 ? 0 : searches.draw(0, 1);
    view.settings->noise_decreases = between(0, 1) == 0;
    view.settings->min_spread = searches.draw(0.05F, 0.8F);
    std::vector<std::vector<int>> orders;
    std::vector<Gaussian> before;
    for (int problem = 0; problem < view.problems; ++problem) {
      orders.push_back(deal_costs(searches, problem));
      before.push_back({vector_of(rig, view.mean, problem),
                        searches.factors[problem] * searches.factors[problem].transpose()});
    }
    rig.run([&](auto& stages) {
      rig.sample(0);
      rig.engine->upload(rig.memory.costs.buffer);
      stages.select(0);
      stages.refit(0);
    });

    for (int problem = 0; problem < view.problems; ++problem) {
      std::vector<int>& order = orders[problem];
      RC_ASSERT(view.standing[problem].invalid == view.samples - std::ssize(order));
      order.resize(std::min<std::size_t>(order.size(), view.elites));
      RC_ASSERT(view.standing[problem].elites == std::ssize(order));
      if (order.empty()) {
        RC_ASSERT(vector_of(rig, view.mean, problem) == before[problem].mean);
        RC_ASSERT(vector_of(rig, view.stddev, problem)
                      .isApprox(searches.factors[problem].rowwise().norm(), 1e-7));
        continue;
      }
      const MatrixXd elites = rig.read(rig.memory.candidates, problem)(Eigen::all, order);
      RC_ASSERT(vector_of(rig, view.best, problem) == elites.col(0));
      check_gaussian(rig, problem, textbook_refit(rig, before[problem], elites));
    }
  }));
}

// Thrust changes its algorithm above a few thousand keys, and a refit block then loops.
TEST_P(Stages, ManyCandidatesAndCoordinatesAreRefitted) {
  for (const auto& [samples, dimension] : {std::pair{20'001, 3}, std::pair{40, 270}}) {
    auto options = here<cem::SearchOptions>();
    options.samples = samples;
    options.covariance = cem::Covariance::full;
    Rig rig(options, {.dimension = dimension, .problems = 2});
    rig.view.settings->min_spread = 0.25F;
    for (int n = 0; n < 2 * samples; ++n)
      rig.view.costs.at(n / samples, n % samples, 0) = static_cast<float>(-n);
    rig.run([&](auto& stages) {
      rig.sample(0);
      rig.engine->upload(rig.memory.costs.buffer);
      stages.select(0);
      stages.refit(0);
    });
    const Gaussian old{VectorXd::Zero(dimension), MatrixXd::Zero(dimension, dimension)};
    const MatrixXd elites = rig.read(rig.memory.candidates, 1).rightCols(samples / 10);
    EXPECT_TRUE(rc::check([&] { check_gaussian(rig, 1, textbook_refit(rig, old, elites)); }));
  }
}

}  // namespace
}  // namespace test
