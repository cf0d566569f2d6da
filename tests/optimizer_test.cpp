#include <rapidcheck.h>

#include <cmath>
#include <numeric>

#include "support/targets.hpp"

namespace test {
namespace {

using cem::OptimizerOptions;
using testing::Each;
using testing::ElementsAreArray;
using Vector = std::span<const float>;

SUITE_ON_EVERY_TARGET(Optimizer);

std::vector<float> copy(Vector values) { return {values.begin(), values.end()}; }

template <class Function>
bool iterate(cem::Optimizer& optimizer, const Function& function) {
  const Vector candidates = optimizer.ask();
  const std::size_t size = optimizer.mean().size();
  std::vector<double> costs;
  for (std::size_t at = 0; at < candidates.size(); at += size)
    costs.push_back(function(candidates.subspan(at, size)));
  return optimizer.tell(costs);
}

auto bowl_at(double centre) {
  return [centre](Vector x) {
    return std::accumulate(x.begin(), x.end(), 0.0, [&](double sum, float value) {
      return sum + cem::square(value - centre);
    });
  };
}

TEST_P(Optimizer, FindsAMinimumAndStopsAtTheLimit) {
  cem::Optimizer optimizer(std::vector(5, 0.0F), std::vector(5, 1.0F), here<OptimizerOptions>());
  while (!optimizer.done()) iterate(optimizer, bowl_at(0.7));
  EXPECT_EQ(optimizer.iterations(), 100);
  EXPECT_FALSE(optimizer.converged());
  EXPECT_THAT(copy(optimizer.mean()), Each(testing::FloatNear(0.7F, 3e-3F)));
  EXPECT_EQ(optimizer.best_cost(), bowl_at(0.7)(optimizer.best()));
  EXPECT_EQ(optimizer.backend(), GetParam().backend);
}

TEST_P(Optimizer, RefitsToTheElitesAsFloat64Does) {
  for (const auto& [size, samples] : {std::pair{1, 33}, {37, 301}, {1000, 70}}) {
    auto options = here<OptimizerOptions>();
    options.samples = samples;
    options.min_spread = options.noise = 0;
    options.smoothing = 1;
    cem::Optimizer optimizer(std::vector(size, 3.0F), std::vector(size, 2.0F), options);
    const std::vector<float> rows = copy(optimizer.ask());
    std::vector<double> costs(samples);
    std::iota(costs.rbegin(), costs.rend(), 0);
    optimizer.tell(costs);

    const int elites = static_cast<int>(options.elite_fraction * samples);
    for (int i = 0; i < size; ++i) {
      double mean = 0;
      double square = 0;
      for (int n = samples - elites; n < samples; ++n) {
        mean += double{rows[n * size + i]} / elites;
        square += cem::square<double>(rows[n * size + i]) / elites;
      }
      ASSERT_NEAR(optimizer.mean()[i], mean, 1e-5);
      ASSERT_NEAR(cem::square(optimizer.stddev()[i]), square - mean * mean, 1e-5);
    }
  }
}

TEST_P(Optimizer, StopsOnConvergence) {
  auto options = here<OptimizerOptions>();
  options.tolerance = 1e-5;
  options.min_spread = 0;
  cem::Optimizer optimizer({0, 0}, {1, 1}, options);
  while (!optimizer.done()) iterate(optimizer, bowl_at(0.7));
  EXPECT_TRUE(optimizer.converged());
  EXPECT_LT(optimizer.iterations(), 30);
  EXPECT_THAT(copy(optimizer.mean()), Each(testing::FloatNear(0.7F, 1e-5F)));
}

TEST_P(Optimizer, FiniteCostsWinAndTheRestAreCounted) {
  auto options = here<OptimizerOptions>();
  options.samples = 4;
  options.elite_fraction = 0.5;
  options.tolerance = 1e-3;
  cem::Optimizer optimizer({0}, {1}, options);
  const std::vector<float> asked = copy(optimizer.ask());
  EXPECT_TRUE(optimizer.tell(std::array<double, 4>{NAN, 1, 2, INFINITY}));
  EXPECT_NEAR(optimizer.mean()[0], (asked[1] + asked[2]) / 2, 1e-6);
  EXPECT_NEAR(optimizer.stddev()[0], std::abs(asked[1] - asked[2]) / 2, 1e-5);
  EXPECT_EQ(optimizer.invalid(), 2);

  const std::array before{optimizer.mean()[0], optimizer.stddev()[0]};
  EXPECT_FALSE(iterate(optimizer, [](Vector) { return NAN; }));
  EXPECT_EQ((std::array{optimizer.mean()[0], optimizer.stddev()[0]}), before);
  EXPECT_EQ(optimizer.invalid(), 6);
  EXPECT_EQ(optimizer.best()[0], asked[1]);
  EXPECT_FALSE(optimizer.converged());
}

TEST_P(Optimizer, CostsBeyondAFloatStillRank) {
  for (const auto& [offset, scale] : {std::pair{1e9, 1.0}, {0.0, 1e200}, {0.0, 1e-200}}) {
    cem::Optimizer optimizer({0}, {1}, here<OptimizerOptions>());
    for (int i = 0; i < 10; ++i)
      iterate(optimizer, [&, &offset = offset, &scale = scale](Vector x) {
        return offset + scale * bowl_at(0.5)(x);
      });
    EXPECT_NEAR(optimizer.mean()[0], 0.5, 2e-3) << offset << " " << scale;
  }
}

TEST_P(Optimizer, FollowsAnOptimumThatMovesAfterConvergence) {
  cem::Optimizer optimizer({0.3F}, {1}, here<OptimizerOptions>());
  for (int i = 0; i < 50; ++i) iterate(optimizer, bowl_at(0));
  for (int i = 0; i < 80; ++i) iterate(optimizer, bowl_at(1));
  EXPECT_NEAR(optimizer.mean()[0], 1, 0.01);
}

TEST_P(Optimizer, IdenticalElitesLeaveSpreadInEveryCoordinate) {
  auto options = here<OptimizerOptions>();
  options.covariance = cem::Covariance::full;
  options.samples = 300;
  options.elite_fraction = 0.01;
  options.upper.assign(10, 0);
  cem::Optimizer optimizer(std::vector(10, 0.0F), std::vector(10, 1.0F), options);
  // Clipping piles candidates onto the corner, which is the optimum.
  for (int i = 0; i < 30; ++i)
    iterate(optimizer, [](Vector x) { return -std::accumulate(x.begin(), x.end(), 0.0); });
  const Vector candidates = optimizer.ask();
  for (std::size_t i = 0; i < 10; ++i) {
    float lowest = 0;
    for (std::size_t at = i; at < candidates.size(); at += 10) {
      ASSERT_TRUE(std::isfinite(candidates[at]));
      lowest = std::min(lowest, candidates[at]);
    }
    EXPECT_LT(lowest, optimizer.mean()[i] - 0.01F);
  }
}

TEST_P(Optimizer, FullCovarianceNeedsFewerIterationsInARotatedValley) {
  // Condition number 10,000, with axes turned by a reflection across (1, ..., 1).
  const auto valley = [](Vector x) {
    const double along = std::accumulate(x.begin(), x.end(), 0.0) / 3;
    double cost = 0;
    for (int i = 0; i < 6; ++i) cost += std::pow(1e4, i / 5.0) * cem::square(x[i] - along);
    return cost;
  };
  const auto iterations_with = [&](cem::Covariance covariance) {
    auto options = here<OptimizerOptions>();
    options.covariance = covariance;
    options.samples = 1000;
    options.min_spread = 1e-4;
    options.noise = 0.003;
    cem::Optimizer optimizer({1, -1, 0.5F, 0, 1, -0.5F}, std::vector(6, 2.0F), options);
    while (!optimizer.done() && valley(optimizer.mean()) > 1e-3) iterate(optimizer, valley);
    return optimizer.iterations();
  };
  const int full = iterations_with(cem::Covariance::full);
  const int diagonal = iterations_with(cem::Covariance::diagonal);
  RecordProperty("full", full);
  RecordProperty("diagonal", diagonal);
  EXPECT_LT(2 * full, diagonal);
}

TEST_P(Optimizer, AnyOptionsGiveFiniteCandidatesInBoundsAndTheSameBytesOnAnyThreads) {
  EXPECT_TRUE(rc::check([](bool full, bool floored, std::uint64_t seed) {
    auto options = here<OptimizerOptions>();
    const int size = *rc::gen::inRange(1, 40);
    options.samples = *rc::gen::inRange(2, 600);
    options.elite_fraction = *rc::gen::inRange(1, 101) / 100.0;
    options.smoothing = *rc::gen::element(1.0, 0.3);
    options.covariance = full ? cem::Covariance::full : cem::Covariance::diagonal;
    options.min_spread = floored ? 0.01 : 0;
    options.seed = seed;
    options.lower.assign(size, 2);
    options.upper.assign(size, 3);
    std::vector<std::vector<float>> outcomes;
    for (const int threads : {1, 7}) {
      options.threads = threads;
      cem::Optimizer optimizer(std::vector(size, 0.0F), std::vector(size, 5.0F), options);
      for (int i = 0; i < 4; ++i) {
        RC_ASSERT(std::ranges::all_of(optimizer.ask(), [](float x) { return x >= 2 && x <= 3; }));
        iterate(optimizer, bowl_at(2.5));
      }
      outcomes.push_back(copy(optimizer.ask()));
    }
    RC_ASSERT(outcomes[0] == outcomes[1]);
  }));
}

TEST_P(Optimizer, RefusesBadInputByNameAndLosesNothing) {
  auto options = here<OptimizerOptions>();
  EXPECT_THAT([&] { cem::Optimizer({}, {}, options); }, is_refused("the length of mean is 0"));
  EXPECT_THAT(
      [&] {
        cem::Optimizer({0, 0}, {1}, options);
      },
      is_refused("the length of stddev is 1, but must be 2"));
  EXPECT_THAT([&] { cem::Optimizer({0, NAN}, {1, 1}, options); }, is_refused("mean[1] is nan"));
  EXPECT_THAT([&] { cem::Optimizer({0}, {-1}, options); }, is_refused("stddev[0] is -1"));

  cem::Optimizer optimizer({0}, {1}, options);
  EXPECT_THAT([&] { optimizer.tell(std::vector(512, 0.0)); }, is_refused("call ask first"));
  const std::vector<float> asked = copy(optimizer.ask());
  EXPECT_THAT([&] { optimizer.tell(std::vector(3, 0.0)); },
              is_refused("the number of costs is 3, but must be 512"));
  EXPECT_THAT(copy(optimizer.ask()), ElementsAreArray(asked));

  options.lower = {2};
  options.upper = {1};
  EXPECT_THAT([&] { cem::Optimizer({0}, {1}, options); }, is_refused("lower[0] is 2"));
}

}  // namespace
}  // namespace test
