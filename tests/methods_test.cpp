// The variations of the one loop: methods, splines, risk and constraints.

#include <rapidcheck.h>

#include "search/colour.hpp"
#include "search/ranking.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"
#include "support/rig.hpp"

namespace test {
namespace {

using cem::Method;
using Eigen::MatrixXd;
using Eigen::VectorXd;

PLANNING_SUITE(Methods);

TEST_P(Methods, ColouredNoiseHasUnitVarianceAndAPowerLawsCorrelation) {
  constexpr int knots = 24;
  for (const double colour : {0.5, 2.0, 4.0}) {
    auto settings = here<cem::SearchOptions>();
    settings.samples = 6000;
    Rig rig(settings, {.dimension = 2 * knots, .steps = knots, .plan = {0, 2}, .coloured = true});
    cem::detail::design_colour(colour, knots, rig.view.colour);
    rig.run([&](auto& /*stages*/) { rig.sample(0); });
    const MatrixXd noise = rig.read(rig.memory.candidates, 0);
    const MatrixXd covariance = noise * noise.transpose() / settings.samples;

    for (const int lag : {0, 1, 3, 8}) {
      double expected = 0, total = 0;
      for (int half_cycles = 1 - knots; half_cycles <= knots; ++half_cycles) {
        const double power = std::pow(std::max(std::abs(half_cycles) / 2.0, 1.0), -colour);
        expected += power * std::cos(cem::pi * half_cycles * lag / knots);
        total += power;
      }
      // Four standard errors of a variance from 6,000 samples.
      for (const int knot : {0, 5, knots - 1 - lag}) {
        EXPECT_NEAR(covariance(2 * knot + 1, 2 * (knot + lag) + 1), expected / total, 0.075)
            << colour << " " << lag;
        EXPECT_NEAR(covariance(2 * knot, 2 * (knot + lag) + 1), 0, 0.075);
      }
    }
  }
}

TEST_P(Methods, MppiMovesTheMeanByExponentialWeightsAndKeepsTheSpread) {
  auto settings = here<cem::SearchOptions>();
  settings.samples = 333;
  Rig rig(settings, {.dimension = 5, .problems = 2});
  rig.view.settings->temperature = 0.7F;
  VectorXd weights(333);
  for (int n = 0; n < 333; ++n) {
    const float cost = n % 50 == 3 ? std::array{NAN, -INFINITY}.at(n % 100 / 50)
                                   : 1000 + static_cast<float>(n * 37 % 101) / 16;
    rig.view.costs.at(1, n, 0) = cost;
    weights[n] = std::isfinite(cost) ? std::exp((1000 - cost) / 0.7) : 0;
  }
  rig.run([&](auto& stages) {
    rig.sample(0);
    rig.engine->upload(rig.memory.costs.buffer);
    stages.select(0);
    stages.refit(0);
  });
  const VectorXd expected = rig.read(rig.memory.candidates, 1) * weights / weights.sum();
  for (int i = 0; i < 5; ++i) {
    EXPECT_NEAR(rig.view.mean[5 + i], expected[i], 2e-6);
    EXPECT_EQ(rig.view.stddev[5 + i], 1);
  }
}

TEST_P(Methods, TheBestElitesAreCandidatesAgainAfterTheProposals) {
  auto settings = here<cem::SearchOptions>();
  settings.samples = 200;
  Rig rig(settings, {.dimension = 3, .proposals = 2, .kept_share = 0.25});
  for (int n = 0; n < 200; ++n) rig.view.costs.at(0, n, 0) = static_cast<float>(-n);
  rig.view.settings->population[0] = 150;
  rig.run([&](auto& stages) {
    rig.sample(0);
    rig.engine->upload(rig.memory.costs.buffer);
    stages.select(0);
    stages.refit(0);
  });
  const MatrixXd best = rig.read(rig.memory.candidates, 0).middleCols(145, 5);
  EXPECT_EQ(rig.view.standing->invalid, 0);

  rig.view.given->proposals = 1;
  std::fill_n(rig.view.proposals, 3, 7.0F);
  rig.run([&](auto& /*stages*/) { rig.sample(1); });
  const MatrixXd next = rig.read(rig.memory.candidates, 0);
  EXPECT_EQ(next.col(0), VectorXd::Constant(3, 7));
  for (const auto& elite : best.colwise())
    EXPECT_EQ(std::ranges::count_if(next.leftCols(6).colwise(),
                                    [&](const auto& column) { return column == elite; }),
              1);
}

TEST_P(Methods, IcemShrinksItsPopulationToTwiceTheElites) {
  const Point model{.broken = true};
  auto settings = options(3, 5);
  settings.method = Method::icem;
  settings.population_decay = 2;
  EXPECT_EQ(cem::Mpc(model, settings).plan(model, {}).invalid, 300 + 150 + 75 + 60 + 60);
}

TEST_P(Methods, IcemCarriesItsElitesShiftedIntoTheNextCall) {
  // The candidate is not the best in the first call, but shifted it is perfect in the next.
  using Controls = std::vector<Slider::Control<float>>;
  for (const double keep : {0.0, 0.3}) {
    auto settings = options(6, 1);
    settings.method = Method::icem;
    settings.keep_fraction = keep;
    cem::Mpc mpc(Slider{}, settings);
    mpc.add_candidate(Controls{{0}, {0.0625F}, {0}});
    EXPECT_EQ(mpc.plan({}, {0}).cost, 0);
    EXPECT_EQ(mpc.plan({}, {-0.0625F}).cost == 0, keep > 0);
  }
}

TEST_P(Methods, ASplinePlanIsSmoothAndServesALongHorizon) {
  const Slider model{.dt = 0.01F, .goal = 0.5F, .effort_weight = 0.1F};
  auto settings = options(201, 5);
  settings.samples = 64;
  const float rough = cem::Mpc(model, settings).plan(model, {0}).cost;
  settings.knots = 5;
  cem::Mpc mpc(model, settings);
  const auto& plan = mpc.plan(model, {0});
  EXPECT_LT(plan.cost, 0.6 * rough);
  const auto knot = [&](int index) { return double{plan.controls[50 * index].u}; };
  // Catmull-Rom, midway between two knots.
  EXPECT_NEAR(plan.controls[125].u, (9 * (knot(2) + knot(3)) - knot(1) - knot(4)) / 16, 1e-6);
  for (int step = 1; step < 201; ++step)
    EXPECT_NEAR(plan.controls[step].u, plan.controls[step - 1].u, 0.06);
}

TEST_P(Methods, EachReachesAKnownOptimum) {
  // From 0 to 1 with equal weights, the optimal gain is the golden ratio's inverse.
  const Slider model{.goal = 1, .effort_weight = 1};
  for (const Method method : methods) {
    auto settings = options(6, 25);
    settings.method = method;
    settings.temperature = 0.05;
    settings.spread = method == Method::mppi ? 0.1 : 0.5;
    cem::Mpc mpc(model, settings);
    const auto& plan = mpc.plan(model, {0});
    EXPECT_NEAR(plan.control.u, 0.618, 0.03) << name_of(method);
    EXPECT_NEAR(plan.cost, 0.618, 0.01) << name_of(method);
  }
}

TEST(Risk, TheTailMeanIsThatOfTheSortedCosts) {
  EXPECT_TRUE(rc::check([] {
    const auto whole = *rc::gen::nonEmpty(
        rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(-30, 30))));
    const float share = static_cast<float>(*rc::gen::resize(100, rc::gen::inRange(0, 21))) / 20;
    std::vector<float> costs(whole.begin(), whole.end());
    const auto tail = [&] {
      return cem::detail::tail_mean<float>([&](int i) { return costs[i]; },
                                           static_cast<int>(costs.size()), share);
    };
    const float got = tail();
    std::ranges::sort(costs, std::greater{});
    const double count = std::max(1.0, share * static_cast<double>(costs.size()));
    double expected = 0;
    for (std::size_t i = 0; i < costs.size(); ++i)
      expected += costs[i] * std::clamp(count - static_cast<double>(i), 0.0, 1.0) / count;
    RC_ASSERT(std::abs(got - expected) < 5e-5);
    costs.back() = share < 0.5F ? NAN : -INFINITY;
    RC_ASSERT(!std::isfinite(tail()));
  }));
}

TEST_P(Methods, RiskDecidesWhetherAGambleIsTaken) {
  // Going forward wins `luck`, which is 1 on average, -0.5 over the worst quarter and -1 at worst.
  Rover model = plain_rover();
  model.path_weight = 0;
  model.stake = 1;
  model.luck = {-1, 3};
  auto settings = options(1, 8);
  settings.samples = 64;
  settings.spread = 1;
  settings.rollouts = 200;
  cem::Mpc mpc(model, settings);
  const auto plan_with = [&](cem::Risk risk, double fraction) {
    settings.risk = risk;
    settings.cvar_fraction = fraction;
    mpc.set_options(settings);
    mpc.reset();
    return mpc.plan(model, {});
  };
  const auto bold = plan_with(cem::Risk::mean, 1);
  EXPECT_GT(bold.control.vx, 0.9);
  EXPECT_NEAR(bold.cost, -1, 0.3);
  const auto fair = plan_with(cem::Risk::cvar, 0.8);
  EXPECT_GT(fair.control.vx, 0.9);
  EXPECT_NEAR(fair.cost, -0.6, 0.3);
  EXPECT_NEAR(plan_with(cem::Risk::cvar, 0.25).control.vx, 0, 0.02);
  EXPECT_NEAR(plan_with(cem::Risk::worst, 1).control.vx, 0, 0.02);
}

TEST_P(Methods, AFeasiblePlanOutranksAnyCost) {
  for (const Method method : methods) {
    auto settings = options(3, 30);
    settings.method = method;
    settings.spread = method == Method::mppi ? 0.2 : 0.5;
    Slider model{.goal = 3, .goal_weight = 1e20F, .wall = 0.5F};
    cem::Mpc mpc(model, settings);
    const auto& plan = mpc.plan(model, {0});
    EXPECT_TRUE(plan.feasible);
    EXPECT_EQ(plan.violation, 0);
    for (int step = 1; step <= 3; ++step)
      EXPECT_THAT(plan.states[step].x, testing::AllOf(testing::Le(0.5F), testing::Gt(0.4F)))
          << name_of(method);

    // From beyond the wall, it comes back as fast as it can, and no farther.
    mpc.plan(model, {2});
    EXPECT_FALSE(plan.feasible);
    EXPECT_EQ(plan.status, cem::Status::iteration_limit);
    EXPECT_NEAR(plan.violation, 0.5, 0.02) << name_of(method);
    EXPECT_NEAR(plan.states[3].x, 0.5, 0.1) << name_of(method);
  }
}

TEST_P(Methods, AnEpisodeWithAViolationIsNoSuccess) {
  const Slider model{.goal = 3};
  cem::EpisodeOptions episodes{.starts = {0, 0}};
  EXPECT_EQ(cem::run_closed_loop(model, options(3), episodes).success_rate, 1);
  episodes.plant = Slider{.goal = 3, .wall = 2};
  const cem::ClosedLoopScore score = cem::run_closed_loop(model, options(3), episodes);
  EXPECT_EQ(score.success_rate, 0);
  EXPECT_EQ(score.violation_rate, 1);
  EXPECT_EQ(score.infeasible_plans, 0);
}

}  // namespace
}  // namespace test
