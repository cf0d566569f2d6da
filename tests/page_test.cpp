// A user's own model gets a page too, with or without a drawing.

#include "support/models.hpp"
#include "support/targets.hpp"
#include "viewer/placement.hpp"
#include "viewer/recording.hpp"

namespace test {
namespace {

using cem::detail::Json;
using cem::detail::Scene;

SUITE_ON_EVERY_TARGET(Recording);

TEST_P(Recording, WithNoDrawingTheFanIsOfStatesAndTheBestComesFirst) {
  const DoubleIntegrator model{.velocity_noise = 0, .steps = 3};
  auto options = here<cem::MpcOptions>();
  options.horizon = 4;
  options.rollouts = options.iterations = 1;
  cem::detail::Recording recording(model, "");
  recording.run_closed_loop(options, {1, {}, {}});
  const Json& episode = recording.data()["groups"][0]["episodes"][0];
  EXPECT_TRUE(episode["frames"].is_null());
  EXPECT_EQ(recording.data()["term_names"], Json::array({"cost"}));

  std::vector<double> costs;
  for (const Json& elite : episode["plans"][0]["elites"]) {
    const auto states = elite["states"].get<std::vector<std::array<double, 2>>>();
    double& cost = costs.emplace_back();
    for (int step = 0; step < 4; ++step) {
      const auto [x, v] = states.at(step);
      cost += model.cost<double>({x, v}, {(states.at(step + 1)[1] - v) / 0.1});
    }
  }
  ASSERT_EQ(costs.size(), 6U);
  EXPECT_TRUE(std::ranges::is_sorted(costs));
  // Doing nothing costs 4, and an average candidate 6.5.
  EXPECT_LT(costs.back(), 5);
}

TEST(Page, KeepsATitleAsText) {
  cem::Page page(Point{}, "</script><b>\xff");
  EXPECT_THAT([&] { return page.html(); }, is_refused("the page is empty"));
  page.run_closed_loop(cem::plan_defaults(Point{}), {1, {}, {}});
  EXPECT_THAT(page.html(), testing::HasSubstr(R"(\u003c/script>\u003cb>)"));
  EXPECT_THAT(page.html(), testing::HasSubstr(R"(["polygon","obstacle",2.0,-1.0,)"));
}

TEST(Placement, AGoalThatIsAFieldMovesThatFieldAlone) {
  cem::AnyModel model = Point{};
  std::vector<float> state{1, 2, 3};
  cem::detail::place(&Scene::goal, {-4, 250}, model, state);
  EXPECT_THAT(state, testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(model.fields(), cem::AnyModel(Point{.goal = {-4, 250}}).fields());

  cem::AnyModel undrawn = DoubleIntegrator{};
  EXPECT_THAT([&] { cem::detail::place(&Scene::goal, {}, undrawn, state); },
              is_refused("no such point"));
}

}  // namespace
}  // namespace test
