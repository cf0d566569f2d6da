// Policies for models with discrete controls, randomised parameters, constraints and tables.

#include <cstring>
#include <fstream>

#include "cem/tasks/diffdrive.hpp"
#include "policy/packed_policy.hpp"
#include "support/reference.hpp"
#include "support/rig.hpp"
#include "support/shuttle.hpp"
#include "support/targets.hpp"
#include "support/temporary_folder.hpp"

namespace test {
namespace {

using cem::detail::NetworkShape;
using enum cem::Activation;

/// Strides towards zero, and waits once within a quarter of it. At exactly a quarter, the outputs
/// tie.
cem::Policy homing() {
  return {"", {}, {{0}, {1}}, {{{{-1}, {1}, {0}}, {0, 0, 0.25F}}}, {.choices = {0.5F, -0.5F, 0}}};
}

double reference_choice(cem::Policy policy, double x) {
  const std::vector<float> choices = policy.output.choices;
  policy.output = {{0, 0, 0}, {1, 1, 1}, {-1e9F, -1e9F, -1e9F}, {1e9F, 1e9F, 1e9F}};
  const Eigen::VectorXd y = reference::act(policy, Eigen::VectorXd::Constant(1, x));
  return choices[std::max_element(y.begin(), y.end()) - y.begin()];
}

class Discrete : public OnEveryTarget {
 protected:
  static cem::TrainerOptions quick() {
    auto options = here<cem::TrainerOptions>();
    options.hidden = {4};
    options.samples = 100;
    options.scenarios = 16;
    options.searches = 3;
    options.exploring_iterations = 5;
    options.iterations = 30;
    options.validation_episodes = 200;
    return options;
  }

  static std::vector<float> first_controls(const Shuttle& model, const std::vector<float>& starts) {
    std::vector<float> controls;
    cem::EpisodeOptions episodes;
    episodes.starts = starts;
    episodes.on_episode = [&](const cem::Episode& run) { controls.push_back(run.control(0)[0]); };
    cem::evaluate(model, homing(), episodes, here<cem::ComputeOptions>());
    return controls;
  }
};
INSTANTIATE_TEST_SUITE_P(On, Discrete, every_target(), testing::PrintToStringParamName());

TEST_P(Discrete, CandidatesCostWhatFloat64GivesInEachScenariosOwnWind) {
  constexpr unsigned scenarios = 3;
  constexpr int iteration = 2;
  const Shuttle model;
  for (const NetworkShape& network :
       {NetworkShape{1, {{3, linear}}}, NetworkShape{1, {{4, leaky_relu}, {3, linear}}}}) {
    cem::Policy policy = homing();
    const std::vector<float> scaling = cem::detail::pack(policy).scaling;
    auto options = here<cem::SearchOptions>();
    options.samples = 37;
    Rig rig(options, {static_cast<int>(network.weight_count()),
                      2,
                      {&cem::ModelRef(model).type(), network},
                      scenarios,
                      model.steps,
                      static_cast<int>(scaling.size())});
    std::memcpy(rig.view.model, &model, sizeof model);
    std::ranges::copy(scaling, rig.view.inputs);
    rig.run([](auto& stages) { stages.sample_and_price(iteration); });

    const Eigen::MatrixXf weights = rig.read(rig.memory.candidates, 1).cast<float>();
    const Eigen::MatrixXd costs = rig.read(rig.memory.costs, 1);
    for (int n = 0; n < options.samples; ++n) {
      policy.layers = cem::detail::unpack_layers(network, {&weights(0, n), network.weight_count()});
      for (unsigned scenario = 0; scenario < scenarios; ++scenario) {
        const auto draw = [&](unsigned channel) {
          return 2 * reference::Sequence{Rig::scenario_key, iteration, scenario, channel}.uniform(
                         0) -
                 1;
        };
        double x = 2 * draw(0);
        double cost = 0;
        for (int step = 0; step < model.steps; ++step) {
          cost += x * x;
          x += reference_choice(policy, x) + model.most_wind * draw(2);
        }
        // A dozen roundings of x, at 1e-7 each.
        EXPECT_NEAR(costs(scenario, n), cost, 1e-5 * (1 + cost));
      }
    }
  }
}

TEST_P(Discrete, TheLargestOutputChoosesAndTheFirstWinsATie) {
  const std::vector<float> starts{-2, -0.25F, -0.2F, 0.2F, 0.25F, 2};
  const std::vector<float> expected{0.5F, 0.5F, 0, 0, -0.5F, -0.5F};
  EXPECT_EQ(first_controls({}, starts), expected);
  for (std::size_t i = 0; i < starts.size(); ++i)
    EXPECT_EQ(homing().act(std::array{starts[i]}), std::vector{expected[i]});
}

TEST_P(Discrete, AModelSeesOnlyItsOwnChoices) {
  EXPECT_EQ(first_controls({.stride = 0.3F}, {-2, 0, 2}), (std::vector<float>{0.3F, 0, -0.3F}));
}

TEST_P(Discrete, ChoicesThatAFieldMovesStayDistinct) {
  EXPECT_EQ(first_controls({.stride = 5}, {-2, 0, 2}), (std::vector<float>{5, 0, -5}));
}

TEST_P(Discrete, TrainingLearnsSavesAndResumes) {
  const TemporaryFolder folder;
  auto options = quick();
  const cem::TrainingResult result = cem::Trainer(Shuttle{}, options).run();
  cem::EpisodeOptions episodes;
  episodes.episodes = 1000;
  const auto cost_of = [&](const cem::Policy& policy) {
    return cem::evaluate(Shuttle{}, policy, episodes, options).cost;
  };
  EXPECT_LT(cost_of(result.policy), 1.05 * cost_of(homing()));
  EXPECT_EQ(result.policy.output, homing().output);
  result.policy.save(folder / "policy");
  EXPECT_EQ(cem::Policy::load(folder / "policy"), result.policy);

  options.iterations = 12;
  cem::Trainer first(Shuttle{}, options);
  first.run();
  first.checkpoint().save(folder / "run");
  const cem::Checkpoint checkpoint = cem::Checkpoint::load(folder / "run");
  EXPECT_EQ(checkpoint.champion.value().validation.violation, 0);
  EXPECT_EQ(cem::Trainer(Shuttle{}, quick(), checkpoint).run().policy, result.policy);
}

TEST_P(Discrete, ACheapPolicyThatBreaksAConstraintLosesAndMeetsNoTarget) {
  const cem::TrainingResult reckless = cem::Trainer(Shuttle{.goal = 5}, quick()).run();
  auto options = quick();
  options.spread = 3;
  options.target_cost = 1e9;
  const cem::TrainingResult careful =
      cem::Trainer(Shuttle{.goal = 5, .wall = 3}, options, reckless.policy).run();
  EXPECT_EQ(careful.stopped, cem::StopReason::target);
  EXPECT_EQ(careful.validation.violation, 0);
  EXPECT_GT(careful.validation.cost, reckless.validation.cost);
}

TEST_P(Discrete, TheSearchWithTheLeastViolationContinues) {
  cem::Checkpoint checkpoint = cem::Trainer(Shuttle{.goal = 5, .wall = -9}, quick()).checkpoint();
  // Each search stays on one choice: towards the goal, away from it, or waiting. Each breaks the
  // constraint in every episode, and the dearest breaks it least.
  const auto bias_of_output = [](std::size_t output) { return 8 + 5 * output; };
  for (std::size_t i = 0; i < 3; ++i) checkpoint.searches[i].mean[bias_of_output(i)] = 1000;
  checkpoint.iteration = checkpoint.options.exploring_iterations - 1;
  cem::Trainer trainer(Shuttle{.goal = 5, .wall = -9}, checkpoint);
  trainer.step();
  ASSERT_EQ(trainer.checkpoint().phase, cem::Checkpoint::Phase::refining);
  EXPECT_GT(trainer.checkpoint().searches[0].mean[bias_of_output(1)], 900);
  EXPECT_EQ(trainer.result().policy.act(std::array{0.0F})[0], -0.5F);
}

TEST(DiscretePolicy, MustSuitTheModel) {
  cem::Policy policy = homing();
  policy.output = {{0, 0, 0}, {1, 1, 1}, {-1, -1, -1}, {1, 1, 1}};
  EXPECT_THAT(
      [&] { cem::evaluate(Shuttle{}, policy); },
      is_refused("output.choices is 0, but must be 3 for this model, whose control is discrete"));
  policy.output.choices = {1, 2};
  EXPECT_THAT([&] { cem::Actor{policy}; }, is_refused("output.choices is 2, but must be 3"));
}

TEST(DiscretePolicy, AFileMayHoldScalingBesideItsChoices) {
  const TemporaryFolder folder;
  std::ofstream(folder / "policy")
      << R"({"format": 1, "task": "", "input": {"offset": [0], "scale": [1]},
    "layers": [{"weight": [[-1], [1], [0]], "bias": [0, 0, 0.25], "activation": "linear"}],
    "output": {"choices": [0.5, -0.5, 0], "offset": [0], "scale": [1], "low": [0], "high": [0]}})";
  EXPECT_EQ(cem::Policy::load(folder / "policy"), homing());
}

TEST(Tables, APolicyRecordsThemAndACheckpointNeedsTheSame) {
  const TemporaryFolder folder;
  cem::AnyModel model = cem::tasks::DiffDrive{};
  cem::TrainerOptions options;
  options.backend = cem::Backend::cpu;
  options.searches = options.iterations = options.validation_episodes = 1;
  cem::AnyTrainer(model, options).checkpoint().save(folder / "run");
  const cem::Checkpoint checkpoint = cem::Checkpoint::load(folder / "run");

  cem::AnyTrainer(model, options, checkpoint).run().policy.save(folder / "policy");
  EXPECT_THAT(cem::Policy::load(folder / "policy").tables,
              testing::ElementsAreArray(model.tables()));

  std::ofstream(folder / "map.csv") << "0,1\n1,0\n";
  model.load("map", folder / "map.csv");
  EXPECT_THAT([&] { cem::AnyTrainer(model, options, checkpoint); },
              is_refused("the checksum of table 'map' is '" + model.tables()[0].second + "'"));
}

}  // namespace
}  // namespace test
