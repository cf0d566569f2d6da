#include <filesystem>

#include "support/models.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

class Trainer : public OnEveryTarget {
 protected:
  static cem::TrainerOptions quick() {
    auto options = here<cem::TrainerOptions>();
    options.hidden = {4};
    options.samples = 100;
    options.scenarios = 6;
    options.searches = 3;
    options.iterations = 33;
    options.validation_episodes = 100;
    return options;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Trainer, every_target(), testing::PrintToStringParamName());

TEST_P(Trainer, LearnsAndSavesItsScalingWithThePolicy) {
  const Point model{.goal = {1000, 1000}, .origin = 1000};
  auto options = quick();
  options.iterations = 100;
  options.samples = 300;
  options.scenarios = 16;
  const cem::TrainingResult result = cem::Trainer(model, options).run();
  // Standing still costs 23, and the best controller 0.32.
  EXPECT_LT(result.score.cost, 1);
  EXPECT_EQ(result.score.backend, GetParam().backend);
  EXPECT_FALSE(result.score.success_rate);
  EXPECT_EQ(result.policy.fields.at("origin"), 1000);

  const auto file =
      std::filesystem::path(testing::TempDir()) / ("policy-" + std::to_string(getpid()));
  result.policy.save(file);
  const cem::Policy loaded = cem::Policy::load(file);
  std::filesystem::remove(file);
  EXPECT_EQ(loaded, result.policy);
  EXPECT_LT(loaded.act(std::array{1002.0F, 1000.0F, 0.0F})[0], -0.5F);
}

TEST_P(Trainer, SteppingLookingAndThreadsDoNotChangeTheResult) {
  for (const auto covariance : {cem::Covariance::diagonal, cem::Covariance::full}) {
    auto options = quick();
    options.covariance = covariance;
    options.threads = 1;
    const cem::TrainingResult expected = cem::Trainer(Point{}, options).run();
    EXPECT_EQ(expected.iterations, 33);

    options.threads = 7;
    cem::Trainer trainer(Point{}, options);
    for (int iteration = 1; !trainer.done(); ++iteration) {
      EXPECT_EQ(trainer.step().iteration, iteration);
      EXPECT_EQ(trainer.result().iterations, iteration);
    }
    EXPECT_EQ(trainer.result().policy, expected.policy);
    EXPECT_EQ(trainer.result().score.cost, expected.score.cost);
  }
}

TEST_P(Trainer, StopsOnConvergence) {
  auto options = quick();
  options.iterations = 400;
  options.noise = 0;
  options.tolerance = 0.02;
  const cem::TrainingResult result = cem::Trainer(Point{}, options).run();
  EXPECT_TRUE(result.converged);
  EXPECT_LT(result.iterations, 200);
}

TEST_P(Trainer, NothingCountsAfterTheEnd) {
  cem::Trainer trainer(Point{.goal_weight = 0, .tolls = {2, 3, 500}, .end_time = 2}, quick());
  EXPECT_FLOAT_EQ(trainer.step().cost, 5);
  EXPECT_EQ(trainer.result().score.cost, 5);
}

TEST_P(Trainer, ReportsAModelWithNoFiniteCost) {
  EXPECT_THAT(
      [] { cem::Trainer(Point{.broken = true}, quick()).run(); },
      testing::ThrowsMessage<cem::Error>(testing::HasSubstr("no policy had a finite cost")));
}

TEST_P(Trainer, RefusesBadInputByName) {
  auto options = quick();
  EXPECT_THAT([&] { cem::Trainer(Calculator{}, options); }, is_refused("has no `start`"));
  EXPECT_THAT([&] { cem::Trainer(Point{.steps = 0}, options); }, is_refused("steps is 0"));
  options.hidden = {4, 0};
  EXPECT_THAT([&] { cem::Trainer(Point{}, options); }, is_refused("hidden layer is 0"));
}

SUITE_ON_EVERY_TARGET(Evaluation);

TEST_P(Evaluation, EpisodesComeInOrderAcrossBatchesAndMatchTheHostsSimulation) {
  // Long enough that 100 traced episodes need several batches. With no control authority, the
  // policy and the planner meet the same noise and so take the same path.
  DoubleIntegrator model{.limit = 0, .steps = 12'000};
  const cem::Policy policy{"", {}, {{0, 0}, {1, 1}}, {{{{1, 1}}, {1}}}, {{0}, {1}, {-9}, {9}}};
  cem::EpisodeOptions episodes;
  for (int i = 0; i < 100; ++i)
    episodes.starts.insert(episodes.starts.end(), {static_cast<float>(i), 0});
  std::vector<float> velocities;
  episodes.on_episode = [&](const cem::Episode& episode) {
    EXPECT_EQ(episode.index(), std::ssize(velocities));
    EXPECT_EQ(episode.state(0)[0], episode.index());
    EXPECT_EQ(episode.steps(), model.steps);
    velocities.push_back(episode.state(9)[1]);
  };
  cem::evaluate(model, policy, episodes, here<cem::ComputeOptions>());
  const std::vector<float> evaluated = std::exchange(velocities, {});
  EXPECT_NE(evaluated[0], evaluated[1]);

  model.steps = 10;
  auto options = here<cem::MpcOptions>();
  options.samples = 2;
  options.horizon = options.iterations = options.rollouts = 1;
  cem::run_closed_loop(model, options, episodes);
  EXPECT_THAT(velocities, testing::Pointwise(testing::FloatNear(2e-6F), evaluated));
}

}  // namespace
}  // namespace test
