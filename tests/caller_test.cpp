// What a caller can tell a planner and ask of it: hints, new options, batches, insight, and a
// simulator of its own.

#include <cmath>
#include <stdexcept>

#include "cem/tasks/cartpole_balance.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"

namespace test {
namespace {

using cem::Status;
using Controls = std::vector<Slider::Control<float>>;

PLANNING_SUITE(Caller);

TEST_P(Caller, AnInitialPlanIsWhereTheSearchStarts) {
  const Slider model{.goal = 3};
  auto narrow = options(4, 1);
  narrow.spread = 1e-3;
  narrow.warm_start = false;
  cem::Mpc mpc(model, narrow);
  mpc.set_initial_plan(Controls{{5}, {0.5F}});
  const auto& plan = mpc.plan(model, {0});
  EXPECT_NEAR(plan.controls[0].u, 1, 0.01);
  EXPECT_NEAR(plan.controls[3].u, 0.5, 0.01);
  EXPECT_NEAR(mpc.plan(model, {0}).control.u, 0, 0.01);
}

TEST_P(Caller, TheStartingPlanIsNeverTradedForAWorseOne) {
  const Slider model{.goal = 1, .wall = 1};
  for (const cem::Method method : methods) {
    for (const int knots : {0, 3}) {
      auto settings = options(20, 1);
      settings.method = method;
      settings.knots = knots;
      cem::Mpc mpc(model, settings);
      mpc.set_initial_plan(Controls{{1}, {0}});
      EXPECT_EQ(mpc.plan(model, {0}).cost, 0);
      EXPECT_EQ(mpc.plan(model, {1}).cost, 0);
    }
  }
}

TEST_P(Caller, UnderNoiseASafeCandidateKeepsEveryPlanFeasible) {
  // The path runs along the edge of a wall, which the cost does not see.
  Rover model = plain_rover();
  model.gust = 0.02F;
  model.lethal = 1e-4F;
  for (int column = 0; column < 20; ++column) model.map.set(column, 10, 1e-3F);
  auto settings = options(6, 3);
  settings.samples = 64;
  settings.rollouts = 2;
  cem::Mpc mpc(model, settings);
  const std::vector<Rover::Control<float>> retreat{{0, -1}};
  int infeasible_alone = 0;
  for (int call = 0; call < 20; ++call) {
    infeasible_alone += mpc.plan(model, {0, -0.02F, 0}).feasible ? 0 : 1;
    mpc.add_candidate(retreat);
    EXPECT_TRUE(mpc.plan(model, {0, -0.02F, 0}).feasible);
  }
  EXPECT_GT(infeasible_alone, 0);
}

TEST_P(Caller, EachControlHasItsOwnSpread) {
  const Point model{.goal = {9, 9}};
  auto settings = options(1, 1);
  settings.control_spread = {1e-3, 0.2};
  cem::Mpc mpc(model, settings);
  const auto& plan = mpc.plan(model, {});
  EXPECT_NEAR(plan.control.move[0], 0, 0.005);
  EXPECT_GT(plan.control.move[1], 0.3);
}

TEST_P(Caller, ABrakingPlanIsTakenWhenNothingElseIsFeasible) {
  const Slider model{.goal = 9, .wall = -1};
  const Controls braking{{-1}, {0}};
  for (const cem::Method method : methods) {
    for (const int knots : {0, 3}) {
      auto narrow = options(8, 1);
      narrow.method = method;
      narrow.knots = knots;
      narrow.spread = 0.01;
      cem::Mpc mpc(model, narrow);
      EXPECT_FALSE(mpc.plan(model, {0}).feasible);
      mpc.add_candidate(Controls{{1}});
      mpc.add_candidate(braking);
      const auto& plan = mpc.plan(model, {0});
      EXPECT_TRUE(plan.feasible) << name_of(method) << knots;
      EXPECT_EQ(plan.states.back().x, -1);
    }
  }
}

TEST_P(Caller, ADiscountWeighsTheNearFutureMore) {
  // u^2 + discount (u - 1)^2 is least at discount / (1 + discount).
  const Slider model{.goal = 1, .goal_weight = 0, .effort_weight = 1, .end_weight = 1};
  auto settings = options(1, 10);
  settings.discount = 0.25;
  cem::Mpc mpc(model, settings);
  EXPECT_NEAR(mpc.plan(model, {0}).control.u, 0.2, 0.005);

  const Point ending{.goal_weight = 0, .end_cost = 8, .tolls = {2, 4, 500}, .end_time = 2};
  settings.horizon = 5;
  EXPECT_EQ(cem::Mpc(ending, settings).plan(ending, {}).cost, 2 + 4 / 4.0 + 16 / 16.0);
}

TEST_P(Caller, TheTermsAddUpAndARolloutRepeatsThePlan) {
  const Slider model{.goal = 3, .effort_weight = 2, .end_weight = 5};
  auto settings = options(2);
  settings.discount = 0.5;
  cem::Mpc mpc(model, settings);
  const auto& given = mpc.roll_out(model, {1}, Controls{{0.5F}, {7}, {0}});
  ASSERT_EQ(given.states.size(), 4U);
  EXPECT_EQ(given.controls[1].u, 1);
  ASSERT_EQ(given.terms.size(), 3U);
  EXPECT_EQ(given.terms[0].name, "goal");
  EXPECT_EQ(given.terms[0].cost, 2.25 + 0.25 / 2 + 0.25 / 4);
  EXPECT_EQ(given.terms[1].cost, 0.5 + 2.0 / 2);
  EXPECT_EQ(given.terms[2].name, "final_cost");
  EXPECT_EQ(given.terms[2].cost, 1.25 / 8);
  EXPECT_EQ(given.cost, 2.4375 + 1.5 + 0.15625);

  const DoubleIntegrator noisy;
  cem::Mpc planner(noisy, options(5, 2));
  cem::Mpc undisturbed(noisy, options(5, 2));
  for (int call = 0; call < 2; ++call) {
    const auto& plan = planner.plan(noisy, {1, 0});
    EXPECT_EQ(numbers(plan), numbers(undisturbed.plan(noisy, {1, 0})));
    EXPECT_NEAR(plan.terms.at(0).cost, plan.cost, 1e-5);
    EXPECT_EQ(numbers(planner.roll_out(noisy, {1, 0}, plan.controls)), numbers(plan));
  }
}

TEST_P(Caller, ElitesComeBestFirstAndObeyTheLimits) {
  const Slider model{.goal = 9};
  auto settings = options(6, 1);
  settings.knots = 3;
  settings.rate_limit = {0.25};
  cem::Mpc mpc(model, settings);
  EXPECT_TRUE(mpc.elite_states(5).empty());
  mpc.plan(model, {2});
  const auto elites = mpc.elite_states(1000);
  ASSERT_EQ(elites.size(), 30U);
  double last_cost = 0;
  for (const auto& states : elites) {
    ASSERT_EQ(states.size(), 7U);
    EXPECT_NEAR(states[1].x, 2, 0.25);
    double cost = 0;
    for (int step = 1; step <= 6; ++step) cost += cem::square(states[step].x - 9.0);
    EXPECT_GE(cost, std::exchange(last_cost, cost) - 1e-3);
  }
}

TEST_P(Caller, NewOptionsKeepTheWarmStart) {
  Slider model{.goal = 100};
  auto settings = options(4, 10);
  cem::Mpc mpc(model, settings);
  mpc.plan(model, {0});
  settings.spread = 1e-3;
  model.goal_weight = 3;
  mpc.set_options(settings);
  EXPECT_GT(mpc.plan(model, {0}).control.u, 0.9);
  settings.horizon = 9;
  settings.samples = 77;
  settings.method = cem::Method::icem;
  mpc.set_options(settings);
  EXPECT_GT(mpc.plan(model, {0}).controls.at(8).u, 0.9);

  mpc.reset();
  const auto expected = numbers(cem::Mpc(model, settings).plan(model, {0}));
  settings.samples = 1;
  EXPECT_THAT([&] { mpc.set_options(settings); }, is_refused("samples is 1"));
  EXPECT_EQ(numbers(mpc.plan(model, {0})), expected);
}

TEST_P(Caller, EachProblemOfABatchIsItsOwn) {
  const DoubleIntegrator model;
  auto settings = options(6, 3);
  settings.samples = 70;
  settings.rollouts = 2;
  settings.method = cem::Method::icem;
  settings.delay = 0.1;
  cem::Mpc single(model, settings);
  settings.batch = 3;
  cem::Mpc mpc(model, settings);
  std::vector<DoubleIntegrator::State<float>> states{{1, 0}, {-3, 0}, {3, 0}};
  const auto first = numbers(mpc.plan_batch(model, states)[1]);
  single.plan(model, states[0]);

  mpc.reset(1);
  states[2] = {9, 0};
  const auto plans = mpc.plan_batch(model, states);
  EXPECT_EQ(numbers(plans[0]), numbers(single.plan(model, states[0])));
  EXPECT_EQ(numbers(plans[1]), first);
  EXPECT_GT(plans[1].control.u, 0);
  EXPECT_LT(plans[2].control.u, 0);

  states[2].v = NAN;
  EXPECT_THAT([&] { mpc.plan_batch(model, states); }, is_refused("problem 2: state 'v' is nan"));
  EXPECT_THAT([&] { mpc.plan_batch(model, std::span(states).first(2)); },
              is_refused("states is 2, but must be 3"));
  EXPECT_THAT([&] { mpc.plan(model, {}); }, is_refused("plan_batch"));
  EXPECT_THAT([&] { mpc.reset(3); }, is_refused("problem is 3"));
}

TEST_P(Caller, BadHintsAreRefusedByName) {
  auto settings = options(3);
  settings.extra_candidates = 1;
  cem::Mpc mpc(Slider{}, settings);
  EXPECT_THAT(([&] {
                mpc.set_initial_plan(Controls{{0}, {NAN}});
              }),
              is_refused("'u' of the initial plan at step 1 is nan"));
  EXPECT_THAT([&] { mpc.add_candidate({}); }, is_refused("the length of the candidate is 0"));
  EXPECT_THAT([&] { mpc.set_applied_control({INFINITY}); },
              is_refused("'u' of the applied control is inf"));
  EXPECT_THAT([&] { mpc.set_elapsed(-1); }, is_refused("elapsed time is -1"));
  mpc.add_candidate(Controls{{0}});
  EXPECT_THAT([&] { mpc.add_candidate(Controls{{0}}); }, is_refused("extra_candidates"));
  settings.rate_limit = {1, 2};
  EXPECT_THAT([&] { mpc.set_options(settings); }, is_refused("the length of rate_limit is 2"));
  EXPECT_EQ(mpc.plan({}, {0}).cost, 0);
}

TEST_P(Caller, ADiscreteControlIsAlwaysOneOfItsChoices) {
  const cem::tasks::CartPoleBalance model;
  auto settings = options(40);
  settings.spread = 2;
  cem::Mpc mpc(model, settings);
  const auto& plan = mpc.plan(model, {0, 0, 0.1F, 0.5F});
  EXPECT_EQ(plan.cost, -40);
  for (const auto& [action] : plan.controls) EXPECT_TRUE(action == 0 || action == 1) << action;
}

/// DoubleIntegrator's cost with steps of 1 and no noise, from (1, 0).
void price_by_hand(const cem::PlanBatch& batch) {
  for (std::ptrdiff_t sample = 0; sample < batch.samples; ++sample) {
    float x = 1, v = 0, cost = 0;
    for (const float u : std::span(batch.controls + sample * batch.horizon, batch.horizon)) {
      cost += x * x + 0.1F * (v * v + u * u);
      x += v;
      v += u;
    }
    batch.costs[sample] = cost;
  }
}

TEST_P(Caller, AnOutsideSimulatorGetsTheSameSearchAsAModel) {
  if (on_gpu() && !cem::gpu_status().description.starts_with("the host"))
    GTEST_SKIP() << "this simulator reads host memory";
  const DoubleIntegrator model{.dt = 1, .velocity_noise = 0, .limit = 1};
  bool failing = false;
  const cem::Simulator simulator({{-1, 1}}, [&](const cem::PlanBatch& batch) {
    if (failing) throw std::domain_error("the simulator broke");
    price_by_hand(batch);
  });
  for (const cem::Method method : methods) {
    auto settings = options(7, 3);
    settings.method = method;
    settings.knots = 4;
    settings.rate_limit = {0.7};
    cem::Mpc inside(model, settings);
    cem::AnyMpc outside(simulator, settings);
    for (int call = 0; call < 3; ++call) {
      const cem::AnyPlan& plan = outside.plan(simulator, {});
      const auto& expected = inside.plan(model, {1, 0});
      EXPECT_NEAR(plan.cost, expected.cost, 1e-3) << name_of(method);
      for (int step = 0; step < 7; ++step)
        EXPECT_NEAR(plan.controls[step], expected.controls[step].u, 1e-3);
    }
    failing = true;
    EXPECT_THROW(outside.plan(simulator, {}), std::domain_error);
    failing = false;
    EXPECT_EQ(outside.plan(simulator, {}).status, Status::iteration_limit);
    settings.delay = 1;
    EXPECT_THAT([&] { outside.set_options(settings); },
                is_refused("delay is 1, but must be 0 for a Simulator"));
  }
}

}  // namespace
}  // namespace test
