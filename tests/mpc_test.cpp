#include <cmath>
#include <thread>

#include "support/models.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

using cem::Status;

PLANNING_SUITE(Mpc);

TEST_P(Mpc, ReportsTheStatesAndCostOfItsOwnPlan) {
  const Point model{.goal = {2.5F, -1}};
  cem::Mpc mpc(model, options(5, 12));
  const auto& plan = mpc.plan(model, {});
  EXPECT_EQ(mpc.backend(), GetParam().backend);
  EXPECT_EQ(plan.status, Status::iteration_limit);
  EXPECT_EQ(plan.iterations, 12);
  ASSERT_EQ(plan.controls.size(), 5U);
  ASSERT_EQ(plan.states.size(), 6U);
  EXPECT_EQ(plan.control.move[0], plan.controls[0].move[0]);

  Point::State<float> state{};
  double cost = 0;
  for (int step = 0; step < 5; ++step) {
    state = model.step(state, plan.controls[step]);
    EXPECT_EQ(plan.states[step + 1].at, state.at);
    cost += cem::square(state.at[0] - 2.5) + cem::square(state.at[1] + 1.0);
  }
  EXPECT_NEAR(plan.cost, cost, 1e-5);
  // At full speed the best plan misses by 1.5, then by 0.5.
  EXPECT_NEAR(plan.cost, 2.5, 0.1);
}

TEST_P(Mpc, TheModelNeverSeesAControlOutOfBounds) {
  // Point's cost is NaN outside its range.
  Point model{.range = {2, 3}};
  auto wide = options(4);
  wide.spread = 10;
  for (const auto covariance : {cem::Covariance::diagonal, cem::Covariance::full}) {
    wide.covariance = covariance;
    cem::Mpc mpc(model, wide);
    for (const cem::Range range : {cem::Range{2, 3}, {-0.1F, 0.1F}, {7, 7}}) {
      model.range = range;
      const auto& plan = mpc.plan(model, {});
      EXPECT_EQ(plan.invalid, 0);
      EXPECT_EQ(plan.status, Status::iteration_limit);
    }
  }
}

TEST_P(Mpc, CountsAndAvoidsInvalidCandidates) {
  const Point model{.goal = {5, 0}, .nan_above = 0.3F};
  cem::Mpc mpc(model, options(2));
  const auto& plan = mpc.plan(model, {});
  EXPECT_GT(plan.invalid, 0);
  EXPECT_EQ(plan.status, Status::iteration_limit);
  EXPECT_THAT(plan.control.move[0], testing::AllOf(testing::Gt(0.25F), testing::Le(0.3F)));
}

TEST_P(Mpc, WithNoFiniteCostItFailsKeepsItsPlanAndRecovers) {
  Point model{.goal = {1.5F, 0}, .broken = true};
  cem::Mpc mpc(model, options(3));
  const auto failed = mpc.plan(model, {});
  EXPECT_EQ(failed.status, Status::failed);
  EXPECT_EQ(failed.invalid, 6 * 300);
  EXPECT_EQ(failed.control.move[0], 0);

  model.broken = false;
  const auto good = mpc.plan(model, {});
  EXPECT_EQ(good.status, Status::iteration_limit);

  model.broken = true;
  const auto shifted = mpc.plan(model, {});
  EXPECT_EQ(shifted.controls[0].move[0], good.controls[1].move[0]);
  EXPECT_EQ(shifted.controls[1].move[1], good.controls[2].move[1]);
  EXPECT_EQ(shifted.controls[2].move[1], good.controls[2].move[1]);
}

TEST_P(Mpc, WithoutAWarmStartEachCallBeginsAtZero) {
  Point model{.goal = {9, 9}};
  auto cold = options(3);
  cold.warm_start = false;
  cem::Mpc mpc(model, cold);
  EXPECT_GT(mpc.plan(model, {}).controls[1].move[0], 0.5F);
  model.broken = true;
  EXPECT_EQ(mpc.plan(model, {}).control.move[0], 0);
}

TEST_P(Mpc, NothingCountsAfterTheEnd) {
  const Point model{.goal_weight = 0, .tolls = {2, 3, 500}, .end_time = 2};
  cem::Mpc mpc(model, options(5));
  const auto& plan = mpc.plan(model, {});
  EXPECT_EQ(plan.cost, 5);
  EXPECT_EQ(plan.terms[0].cost, 5);
  EXPECT_EQ(plan.states.back().time, 2);
  EXPECT_EQ(plan.controls[2].move[0], 0);
  for (int call = 0; call < 3; ++call) EXPECT_EQ(mpc.plan(model, {{0, 0}, 2}).control.move[1], 0);
}

TEST_P(Mpc, GoesRoundAnObstacleDeadAhead) {
  const Point model{.goal = {6, 0}, .obstacle_weight = 1e4F};
  // After one iteration the elites pass on both sides, and their mean goes through.
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    auto brief = options(8, 1);
    brief.seed = seed;
    cem::Mpc mpc(model, brief);
    EXPECT_LT(mpc.plan(model, {{1, 0}, 0}).cost, 1e4F) << seed;
  }
}

TEST_P(Mpc, FollowsAGoalThatMovesAfterConvergence) {
  Point model;
  auto patient = options(1, 40);
  patient.tolerance = 1e-2;
  cem::Mpc mpc(model, patient);
  const auto& plan = mpc.plan(model, {});
  EXPECT_EQ(plan.status, Status::converged);
  EXPECT_LT(plan.iterations, 20);
  model.goal = {1, 0};
  EXPECT_NEAR(mpc.plan(model, {}).control.move[0], 1, 0.01);
}

TEST_P(Mpc, TheContextCarriesTheStepAndTheLastControl) {
  Point model{.goal_speed = 0.25F};
  cem::Mpc mpc(model, options(1));
  for (int step = 0; step < 4; ++step)
    EXPECT_NEAR(mpc.plan(model, {}).control.move[0], 0.25 * step, 0.01);
  model.goal_weight = 0;
  model.jerk_weight = 1;
  model.range = {-0.9F, 5};
  EXPECT_NEAR(mpc.plan(model, {}).control.move[0], 0.75, 0.03);
}

TEST_P(Mpc, ResetGivesANewPlannersBytesOnAnyThreads) {
  const DoubleIntegrator model;
  auto settings = options(6, 3);
  settings.rollouts = 3;
  settings.covariance = cem::Covariance::full;
  const auto two_calls = [&](cem::Mpc<DoubleIntegrator>& mpc) {
    return std::pair{numbers(mpc.plan(model, {1, 0})), numbers(mpc.plan(model, {0.9F, -1}))};
  };
  cem::Mpc first(model, settings);
  const auto expected = two_calls(first);
  first.reset();
  std::thread([&] { EXPECT_EQ(two_calls(first), expected); }).join();
  for (const int threads : {1, 2, 7}) {
    settings.threads = threads;
    cem::Mpc other(model, settings);
    EXPECT_EQ(two_calls(other), expected) << threads;
  }
  settings.seed = 1;
  cem::Mpc reseeded(model, settings);
  EXPECT_NE(two_calls(reseeded), expected);
}

TEST_P(Mpc, TheReportedCostIsNotALuckyDraw) {
  const DoubleIntegrator model{.velocity_noise = 1};
  auto lucky = options(5, 2);
  lucky.rollouts = 1;
  lucky.samples = 64;
  cem::Mpc mpc(model, lucky);
  constexpr int calls = 400;
  double reported = 0;
  double expected = 0;
  for (int call = 0; call < calls; ++call) {
    const auto& plan = mpc.plan(model, {0, 0});
    reported += plan.cost / calls;
    // The cost along the noise-free states, and what their variance adds.
    double xx = 0, xv = 0, vv = 0;
    for (int step = 0; step < 5; ++step) {
      expected += (model.cost(plan.states[step], plan.controls[step]) + xx + 0.1 * vv) / calls;
      xx += 0.2 * xv + 0.01 * vv;
      xv += 0.1 * vv;
      vv += 1;
    }
  }
  // 3,200 rollouts give a standard error of 2%.
  EXPECT_NEAR(reported / expected, 1, 0.06);
}

TEST_P(Mpc, RefusesBadInputByNameAndLosesNothing) {
  Point model;
  cem::Mpc mpc(model, options(3));
  cem::Mpc undisturbed(model, options(3));
  EXPECT_EQ(numbers(mpc.plan(model, {})), numbers(undisturbed.plan(model, {})));
  EXPECT_THAT(
      [&] {
        mpc.plan(model, {{0, NAN}, 0});
      },
      is_refused("state 'at[1]' is nan, but must be finite"));
  EXPECT_THAT(
      [&] {
        mpc.plan(Point{.range = {1, -1}}, {});
      },
      is_refused("control 'move[0]' is [1, -1]"));
  EXPECT_EQ(numbers(mpc.plan(model, {})), numbers(undisturbed.plan(model, {})));

  EXPECT_THAT([&] { cem::Mpc(model, options(0)); }, is_refused("horizon is 0"));
  auto huge = options(100'000);
  huge.samples = 1 << 24;
  EXPECT_THAT([&] { cem::Mpc(model, huge); },
              is_refused(on_gpu() ? "needs 13421.8 GB" : "needs 13422 GB"));
  cem::AnyMpc any(model, options(3));
  EXPECT_THAT(
      [&] {
        any.plan(DoubleIntegrator{}, std::array{0.0F, 0.0F});
      },
      is_refused("test::Point"));
  EXPECT_THAT([&] { any.plan(model, std::array{0.0F}); },
              is_refused("the state's length is 1, but must be 3"));
}

}  // namespace
}  // namespace test
