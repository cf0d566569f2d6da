#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "base/files.hpp"
#include "support/models.hpp"
#include "support/targets.hpp"
#include "support/temporary_folder.hpp"

namespace test {
namespace {

using cem::StopReason;
using cem::detail::concat;

class Trainer : public OnEveryTarget {
 protected:
  static cem::TrainerOptions quick() {
    auto options = here<cem::TrainerOptions>();
    options.hidden = {4};
    options.samples = 100;
    options.scenarios = 6;
    options.searches = 3;
    options.exploring_iterations = 5;
    options.iterations = 33;
    options.validation_episodes = 100;
    return options;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Trainer, every_target(), testing::PrintToStringParamName());

TEST_P(Trainer, LearnsAndSavesItsScalingWithThePolicy) {
  const Point model{.goal = {1000, 1000}, .origin = 1000};
  auto options = quick();
  options.exploring_iterations = 15;
  options.iterations = 100;
  options.samples = 300;
  options.scenarios = 16;
  const cem::TrainingResult result = cem::Trainer(model, options).run();
  // Standing still costs 23, and the best controller 0.32.
  EXPECT_LT(result.score.cost, 1);
  EXPECT_EQ(result.score.backend, GetParam().backend);
  EXPECT_FALSE(result.score.success_rate);
  EXPECT_EQ(result.policy.fields.at("origin"), 1000);

  const TemporaryFolder folder;
  result.policy.save(folder / "policy");
  const cem::Policy loaded = cem::Policy::load(folder / "policy");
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
  EXPECT_EQ(result.stopped, StopReason::converged);
  EXPECT_LT(result.iterations, 200);
}

TEST_P(Trainer, StopsAtTheFirstValidationThatMeetsTheTarget) {
  auto options = quick();
  options.iterations = 20;
  const cem::TrainingResult reference = cem::Trainer(Point{}, options).run();
  EXPECT_EQ(reference.stopped, StopReason::iteration_limit);

  options.iterations = 1'000'000'000;
  options.target_cost = reference.validation.cost;
  const cem::TrainingResult result = cem::Trainer(Point{}, options).run();
  EXPECT_EQ(result.stopped, StopReason::target);
  EXPECT_LE(result.iterations, 20);
  EXPECT_EQ(result.policy, reference.policy);
}

TEST_P(Trainer, ATimeBudgetThatEndsWhileExploringGivesTheBestSearch) {
  auto options = quick();
  options.iterations = 1;
  const cem::Policy expected = cem::Trainer(Point{}, options).run().policy;

  options.iterations = 1'000'000'000;
  options.time_budget = 1e-9;
  const cem::TrainingResult result = cem::Trainer(Point{}, options).run();
  EXPECT_EQ(result.stopped, StopReason::time_budget);
  EXPECT_EQ(result.policy, expected);
}

TEST_P(Trainer, ResumingWithAHigherLimitGivesTheBytesOfAnUnbrokenRun) {
  const TemporaryFolder folder;
  const auto finish = [&](cem::Trainer<Point> trainer) {
    const cem::Policy policy = trainer.run().policy;
    trainer.checkpoint().save(folder / "run");
    return std::pair{policy, cem::detail::read_file(folder / "run")};
  };
  for (const auto covariance : {cem::Covariance::diagonal, cem::Covariance::full}) {
    auto options = quick();
    options.covariance = covariance;
    options.smoothing = 0.7;
    options.seed = ~std::uint64_t{0};
    options.iterations = 14;
    const auto unbroken = finish({Point{}, options});

    // While exploring, as that ends, between validations, at one, and after the last.
    options.iterations = 2;
    finish({Point{}, options});
    for (const int limit : {5, 7, 10, 13}) {
      options.iterations = options.threads = limit;
      finish({Point{}, options, cem::Checkpoint::load(folder / "run")});
    }
    options.iterations = 14;
    EXPECT_EQ(finish({Point{}, options, cem::Checkpoint::load(folder / "run")}), unbroken);
    EXPECT_EQ(finish({Point{}, cem::Checkpoint::load(folder / "run")}), unbroken);
  }
}

TEST_P(Trainer, AValidationThatAnErrorCutShortIsMadeUp) {
  auto options = quick();
  options.iterations = 20;
  cem::Trainer trainer(Point{}, options);
  while (trainer.step().iteration < 9) {
  }
  const auto earlier = trainer.checkpoint().champion;
  trainer.step();
  cem::Checkpoint checkpoint = trainer.checkpoint();
  const std::vector<float> validated = std::exchange(checkpoint.champion, earlier)->weights;
  ASSERT_NE(validated, earlier->weights);
  EXPECT_EQ(cem::Trainer(Point{}, checkpoint).checkpoint().champion->weights, validated);
}

TEST_P(Trainer, AnInterruptedRunResumesAndAConvergedOneStaysDone) {
  auto options = quick();
  options.iterations = 400;
  options.noise = 0;
  options.tolerance = 0.02;
  cem::Trainer first(Point{}, options);
  EXPECT_EQ(first.run([&](const auto&) { first.interrupt(); }).stopped, StopReason::interrupted);
  cem::Trainer second(Point{}, first.checkpoint());
  EXPECT_EQ(second.run().policy, cem::Trainer(Point{}, options).run().policy);
  EXPECT_TRUE(cem::Trainer(Point{}, second.checkpoint()).done());
}

TEST_P(Trainer, RefusesACheckpointThatDoesNotFit) {
  const cem::Checkpoint good = cem::Trainer(Point{}, quick()).checkpoint();
  EXPECT_THAT([&] { cem::Trainer(Point{.origin = 1}, good); },
              is_refused("field 'origin' is 1, but must be 0"));
  cem::Checkpoint bad = good;
  bad.searches[2].mean.pop_back();
  EXPECT_THAT([&] { cem::Trainer(Point{}, bad); }, is_refused("length of searches[2].mean is 25"));
  bad = good;
  bad.phase = cem::Checkpoint::Phase::refining;
  EXPECT_THAT([&] { cem::Trainer(Point{}, bad); }, is_refused("number of searches is 3"));
}

TEST_P(Trainer, StartingFromAPolicyKeepsItsShapeAndScalingAndNeverLosesGround) {
  auto options = quick();
  const cem::TrainingResult start = cem::Trainer(Point{}, options).run();

  options.hidden = {9, 9};
  options.spread = 0.05;
  const cem::TrainingResult tuned = cem::Trainer(Point{}, options, start.policy).run();
  EXPECT_LT(tuned.validation.cost, start.validation.cost);
  EXPECT_EQ(tuned.policy.input, start.policy.input);
  EXPECT_EQ(tuned.policy.layers[0].bias.size(), 4);

  options.spread = 1000;
  options.iterations = 1;
  EXPECT_EQ(cem::Trainer(Point{}, options, start.policy).run().policy, start.policy);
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

TEST(OutputFile, WritersOfOneFileKeepTheirOwnDraftsAndRemoveAbandonedOnes) {
  const TemporaryFolder folder;
  const std::filesystem::path abandoned = cem::detail::OutputFile(folder / "file").draft();
  std::ofstream(abandoned) << "left by a process that was killed";

  cem::detail::OutputFile slow(folder / "file");
  slow.write("slow");
  cem::detail::write_file(folder / "file", "quick");
  slow.commit();
  EXPECT_EQ(cem::detail::read_file(folder / "file"), "slow");
  EXPECT_EQ(folder.count(), 1);
}

/// Three inputs, and two outputs whose ranges are 4 and 1.
cem::Policy random_policy(const std::vector<cem::Activation>& activations, std::mt19937& random) {
  cem::Policy policy{
      "", {}, {{1000, 0, -1}, {0.5, 1, 2}}, {}, {{0, 2.5}, {2, 0.5}, {-2, 2}, {2, 3}}};
  std::normal_distribution<float> normal(0, 0.7F);
  std::size_t inputs = 3;
  for (const cem::Activation activation : activations) {
    const std::size_t depth = policy.layers.size() + 1;
    const std::size_t width = depth == activations.size() ? 2 : 3 + depth;
    cem::Policy::Layer& layer = policy.layers.emplace_back();
    layer.activation = activation;
    for (std::size_t unit = 0; unit < width; ++unit) {
      layer.bias.push_back(normal(random));
      std::ranges::generate(layer.weight.emplace_back(inputs), [&] { return normal(random); });
    }
    inputs = width;
  }
  return policy;
}

TEST(Export, HeadersCompileTogetherAsCAndCppAndAgreeWithThePolicy) {
  if (std::system("cc --version >/dev/null && c++ --version >/dev/null") != 0)
    GTEST_SKIP() << "there is no compiler";
  using enum cem::Activation;
  const std::vector<std::vector<cem::Activation>> networks{{linear},
                                                           {silu},
                                                           {leaky_relu, linear},
                                                           {relu, relu, linear},
                                                           {tanh, silu, linear, leaky_relu, tanh}};
  const TemporaryFolder folder;
  std::mt19937 random(0);
  std::vector<cem::Actor> actors;
  std::string includes;
  std::string calls;
  for (const auto& activations : networks) {
    const std::string name = concat("net", actors.size());
    cem::Policy policy = random_policy(activations, random);
    policy.task = "*/ #error $@ /* ?\?/\n\\";
    cem::export_c(policy, folder / (name + ".h").c_str(), {.inputs = {"a", "*/", "c\\"}});
    actors.emplace_back(policy);
    includes += concat("#include \"", name, ".h\"\n#include \"", name, ".h\"\n");
    calls += concat("ok = ", name, R"(_act(x, u); printf("%d %.9g %.9g\n", ok, u[0], u[1]);)");
  }
  std::ofstream(folder / "main.c") << includes << R"(#include <stdio.h>
    int main(void) {
      float x[NET0_INPUTS], u[NET0_OUTPUTS];
      int ok;
      while (scanf("%f %f %f", x, x + 1, x + 2) == 3) {)"
                                   << calls << "}}\n";

  std::normal_distribution<float> normal;
  std::vector<std::array<float, 3>> observations(500);
  std::string lines;
  for (auto& observation : observations) {
    observation = {1000 + normal(random), normal(random), normal(random)};
    lines += cem::detail::join(observation, " ") + "\n";
  }
  std::ofstream(folder / "in") << lines << "nan 0 0\n1000 -inf 0\n1000 0 3e38\n";

  // Trained networks magnify rounding far more than these do, so unless the library fuses its
  // multiplications and additions, the two must round alike.
#ifdef __FP_FAST_FMAF
  constexpr double strict = 1e-5;
#else
  constexpr double strict = 0;
#endif
  for (const auto& [compiler, share] : {std::pair{"cc -std=c99", strict},
                                        {"c++ -x c++", strict},
                                        {"cc -std=c99 -O2 -ffast-math", 1e-5}}) {
    SCOPED_TRACE(compiler);
    const std::string command =
        concat("cd '", (folder / "").string(), "' && ", compiler,
               " -Wall -Wextra -Werror -pedantic -Wconversion main.c -lm && ./a.out <in >out");
    ASSERT_EQ(std::system(command.c_str()), 0);
    std::ifstream out(folder / "out");
    const auto expect_line = [&, tolerance = share](bool ok, std::span<const float> control) {
      std::array<float, 3> line{};
      ASSERT_TRUE(out >> line[0] >> line[1] >> line[2]);
      EXPECT_EQ(line[0], ok);
      EXPECT_NEAR(line[1], control[0], 4 * tolerance);
      EXPECT_NEAR(line[2], control[1], tolerance);
    };
    for (const auto& observation : observations) {
      for (cem::Actor& actor : actors) expect_line(true, actor.act(observation));
    }
    for (std::size_t i = 0; i < 3 * actors.size(); ++i) expect_line(false, std::array{0.0F, 2.0F});
  }
}

TEST(Actor, ActsAsThePolicyDoesAndRefusesBadObservations) {
  const cem::Policy policy{"", {}, {{1, 0}, {2, 1}}, {{{{1, -1}}, {1}}}, {{1}, {2}, {-9}, {9}}};
  cem::Actor actor(policy);
  EXPECT_THAT([&] { return actor.act(std::array{1.0F}); },
              is_refused("length of observation is 1"));
  EXPECT_THAT(
      [&] {
        return actor.act(std::array{1.0F, NAN});
      },
      is_refused("observation[1] is nan"));
  EXPECT_EQ(actor.act(std::array{2.0F, 1.0F})[0], 5);
  EXPECT_EQ(actor.act(std::array{9.0F, 1.0F})[0], 9);
  EXPECT_EQ(policy.act(std::array{2.0F, 1.0F}), std::vector{5.0F});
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
