// Rate limits, delays, control periods and deadlines.

#include <rapidcheck.h>

#include <cmath>

#include "search/pace.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

using cem::Status;
using Controls = std::vector<Slider::Control<float>>;

PLANNING_SUITE(Actuators);

/// With no finite cost, a call returns the plan that it started from.
Slider broken(Slider model) {
  model.goal = NAN;
  return model;
}

TEST_P(Actuators, RateLimitsHoldFromTheFirstControlAndAreUsed) {
  const Slider model{.dt = 0.05F, .goal = 100};
  for (const cem::Method method : methods) {
    for (const int knots : {0, 4}) {
      auto limited = options(12, 4);
      limited.method = method;
      limited.temperature = 0.01;
      limited.knots = knots;
      limited.rate_limit = {0.1};
      limited.smoothing = 0.8;
      cem::Mpc mpc(model, limited);
      double sent = 0;
      for (int call = 0; call < 20; ++call) {
        const auto& plan = mpc.plan(model, {0});
        double before = std::exchange(sent, plan.control.u);
        for (const auto& control : plan.controls)
          ASSERT_LE(std::abs(control.u - std::exchange(before, control.u)), 0.005);
      }
      EXPECT_GT(sent, 0.07) << name_of(method) << knots;
    }
  }
}

TEST_P(Actuators, AnyOptionsGiveControlsWithinBoundsAndRates) {
  EXPECT_TRUE(rc::check([] {
    const auto whole = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
    };
    Slider model{.dt = 0.1F,
                 .goal = static_cast<float>(whole(-3, 3)),
                 .wall = static_cast<float>(whole(-1, 3))};
    model.range = {static_cast<float>(whole(-2, 1)), 2};
    auto settings = options(whole(3, 20), whole(1, 3));
    settings.samples = whole(4, 70);
    settings.method = methods.at(whole(0, 2));
    settings.knots = whole(0, 6);
    settings.rate_limit = {whole(1, 50) / 7.0};
    settings.control_period = whole(1, 30) / 100.0;
    settings.delay = whole(0, 40) / 100.0;
    settings.threads = 1;
    cem::Mpc mpc(model, settings);
    settings.threads = 3;
    cem::Mpc threaded(model, settings);
    double sent = std::max(model.range.low, 0.0F);
    for (int call = 0; call < 5; ++call) {
      for (auto* planner : {&mpc, &threaded}) planner->add_candidate(Controls{{9}, {-9}});
      const auto& plan = mpc.plan(model, {0});
      RC_ASSERT(plan.status == Status::iteration_limit);
      RC_ASSERT(numbers(plan) == numbers(threaded.plan(model, {0})));
      RC_ASSERT(std::abs(plan.control.u - sent) <=
                settings.rate_limit[0] * settings.control_period);
      double before = sent = plan.control.u;
      for (const auto& [u] : plan.controls) {
        RC_ASSERT(u >= model.range.low && u <= model.range.high);
        RC_ASSERT(std::abs(u - std::exchange(before, u)) <= settings.rate_limit[0] * 0.1);
      }
    }
  }));
}

TEST_P(Actuators, EachControlHasItsOwnRateFromTheOneThatWasApplied) {
  const Point model{.goal = {-9, -9}};
  auto limited = options(3);
  limited.rate_limit = {0.25, INFINITY};
  cem::Mpc mpc(model, limited);
  mpc.plan(model, {});
  mpc.set_applied_control({{0.75F, 0.75F}});
  const auto& plan = mpc.plan(model, {});
  EXPECT_NEAR(plan.control.move[0], 0.5, 0.01);
  EXPECT_LT(plan.control.move[1], -0.9);
}

TEST_P(Actuators, TightenedBoundsHoldThroughFailureAndReset) {
  Slider model{.goal = 100};
  auto limited = options(4);
  limited.rate_limit = {0.3};
  cem::Mpc mpc(model, limited);
  for (int call = 0; call < 5; ++call) mpc.plan(model, {0});
  model.range = {0.1F, 0.2F};
  const auto expect_within = [&](const cem::Plan<Slider>& plan, Status status) {
    EXPECT_EQ(plan.status, status);
    for (const auto& [u] : plan.controls) EXPECT_TRUE(u >= 0.1F && u <= 0.2F) << u;
  };
  expect_within(mpc.plan(broken(model), {0}), Status::failed);
  expect_within(mpc.plan(model, {0}), Status::iteration_limit);
  mpc.reset();
  expect_within(mpc.plan(broken(model), {0}), Status::failed);
}

TEST_P(Actuators, PendingControlsAreCountedOn) {
  const Slider model{.goal = 2};
  auto delayed = options(4, 10);
  delayed.delay = 2;
  cem::Mpc mpc(model, delayed);
  for (int call = 0; call < 2; ++call) EXPECT_NEAR(mpc.plan(model, {0}).control.u, 1, 0.03);
  const auto& plan = mpc.plan(model, {0});
  EXPECT_NEAR(plan.states[0].x, 2, 0.05);
  EXPECT_NEAR(plan.control.u, 0, 0.05);

  mpc.reset();
  mpc.set_applied_control({1});
  EXPECT_NEAR(mpc.plan(model, {0}).control.u, 0, 0.03);
}

TEST_P(Actuators, ADelayNeedNotBeWholeStepsOrPeriods) {
  const Slider model{.dt = 0.05F};
  auto delayed = options(3, 1);
  delayed.delay = 0.07;
  delayed.control_period = 0.02;
  cem::Mpc mpc(model, delayed);
  for (const float sent : {0.9F, 0.5F, -0.25F, 1.0F}) {
    mpc.plan(model, {0});
    mpc.set_applied_control({sent});
  }
  mpc.set_elapsed(0.025);
  EXPECT_NEAR(mpc.plan(model, {3}).states[0].x, 3 + 0.9 * 0.005 + (0.5 - 0.25) * 0.02 + 0.025,
              1e-6);

  delayed.control_period = 0;
  EXPECT_THAT([&] { cem::Mpc(Point{}, delayed); },
              is_refused("delay is 0.07, but must be a whole number of steps"));
}

TEST_P(Actuators, TheWarmStartShiftsByTheTimeThatPassed) {
  const Slider model = broken({.dt = 0.05F});
  auto quick = options(6, 1);
  quick.control_period = 0.02;
  cem::Mpc mpc(model, quick);
  mpc.set_initial_plan(Controls{{0}, {0.1F}, {0.2F}, {0.3F}, {0.4F}, {0.5F}});
  EXPECT_EQ(mpc.plan(model, {0}).controls[1].u, 0.1F);
  EXPECT_NEAR(mpc.plan(model, {0}).controls[1].u, 0.14, 1e-6);
  mpc.set_elapsed(0.1);
  EXPECT_NEAR(mpc.plan(model, {0}).control.u, 0.24, 1e-6);
  EXPECT_NEAR(mpc.plan(model, {0}).control.u, 0.28, 1e-6);
}

TEST_P(Actuators, TheClockFollowsThePeriodAndALongOneHoldsTheControl) {
  const Slider model{.dt = 0.5F, .goal_speed = 0.1F};
  auto slow = options(3, 12);
  slow.control_period = 1;
  cem::Mpc mpc(model, slow);
  for (int call = 0; call < 4; ++call) {
    const auto& plan = mpc.plan(model, {0});
    EXPECT_EQ(plan.controls[1].u, plan.control.u);
    // The least-squares fit of u / 2 and u to the goal after one step and after two.
    EXPECT_NEAR(plan.control.u, 0.12 * call + 0.1, 0.01);
  }
  slow.control_period = 2;
  EXPECT_THAT([&] { mpc.set_options(slow); },
              is_refused("control_period, in the model's steps, is 4"));
}

TEST_P(Actuators, TheClosedLoopSimulatesTheDelayAndThePeriod) {
  const Slider model{.dt = 0.5F, .goal = 1, .steps = 8};
  auto real = options(4, 8);
  real.delay = 0.6;
  real.control_period = 0.2;
  cem::EpisodeOptions episodes{.starts = {0}};
  episodes.on_episode = [](const cem::Episode& episode) {
    ASSERT_EQ(episode.steps(), 20);
    EXPECT_EQ(episode.state(3)[0], 0);
    EXPECT_NEAR(episode.state(4)[0], 0.2, 0.01);
    for (int step = 0; step <= 20; ++step) EXPECT_LT(episode.state(step)[0], 1.02) << "overshoot";
    EXPECT_NEAR(episode.state(20)[0], 1, 0.02);
  };
  EXPECT_EQ(cem::run_closed_loop(model, real, episodes).times_ms.size(), 20U);
}

TEST_P(Actuators, ADeadlineCutsTheSearchShortAndSaysSo) {
  const Slider model{.goal = 2};
  auto hurried = options(4, 1'000'000'000);
  hurried.deadline_ms = 2;
  cem::Mpc mpc(model, hurried);
  const auto& plan = mpc.plan(model, {0});
  EXPECT_EQ(plan.status, Status::deadline);
  EXPECT_GE(plan.iterations, 1);

  // With no time at all, a few candidates still improve on the start.
  hurried.deadline_ms = 1e-6;
  hurried.samples = 50'000;
  mpc.set_options(hurried);
  mpc.reset();
  EXPECT_EQ(mpc.plan(model, {0}).iterations, 1);
  mpc.reset();
  EXPECT_LT(mpc.plan(model, {0}).cost, 16);

  auto relaxed = options(4);
  relaxed.method = cem::Method::icem;
  const auto expected = numbers(cem::Mpc(model, relaxed).plan(model, {0}));
  relaxed.deadline_ms = 1e8;
  cem::Mpc unhurried(model, relaxed);
  EXPECT_EQ(numbers(unhurried.plan(model, {0})), expected);
  EXPECT_EQ(unhurried.plan(model, {0}).status, Status::iteration_limit);
}

/// The population on which a pace settles, if an iteration takes `fixed + each * population`.
int settled(double fixed, double each, double budget, int wanted) {
  cem::detail::Pace pace(32);
  int population = 0;
  for (int call = 0; call < 200; ++call) {
    population = pace.affordable(wanted, budget);
    const double interruption = call % 17 == 3 ? 5 * budget : 0;
    pace.add(population, fixed + each * population + interruption);
  }
  return population;
}

TEST(Pace, ThePopulationFillsTheBudgetAndIsNeverStarvedForNothing) {
  EXPECT_EQ(settled(0, 1, 1000, 512), 512);
  EXPECT_THAT(settled(0, 1, 1000, 100'000), testing::AllOf(testing::Gt(700), testing::Le(1000)));
  EXPECT_THAT(settled(500, 1, 1000, 100'000), testing::AllOf(testing::Gt(250), testing::Le(500)));
  EXPECT_EQ(settled(46, 0, 50, 512), 512);
  EXPECT_EQ(settled(60, 0, 50, 512), 512);
}

}  // namespace
}  // namespace test
