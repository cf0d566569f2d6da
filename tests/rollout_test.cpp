// The fused rollouts against float64, candidate by candidate.

#include <cstring>
#include <random>

#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/navigate.hpp"
#include "cem/tasks/pendulum.hpp"
#include "fronts/make_engine.hpp"
#include "planning/trial.hpp"
#include "policy/packed_policy.hpp"
#include "support/models.hpp"
#include "support/planning.hpp"
#include "support/reference.hpp"
#include "support/rig.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

using cem::detail::NetworkShape;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using enum cem::Activation;

SUITE_ON_EVERY_TARGET(Rollouts);

constexpr int steps = 12;
constexpr int scenarios = 3;
constexpr int iteration = 2;

// A dozen steps of a few dozen float operations each, on mildly unstable dynamics.
void expect_same_cost(double actual, double expected) {
  EXPECT_NEAR(actual, expected, 2e-5 * (1 + std::abs(expected)));
}

auto noise_of(int scenario) {
  return [scenario](int step) {
    return reference::Sequence{Rig::scenario_key, iteration, static_cast<unsigned>(scenario), 1}
        .normal(step);
  };
}

template <class Model>
void check_plans(cem::SearchOptions options, const Model& model, const std::vector<float>& start) {
  const auto& type = cem::ModelRef(model).type();
  const int controls = type.control_size();
  const int inputs = type.state_size() + controls;
  options.samples = 45;
  Rig rig(options, {steps * controls,
                    2,
                    {&type, {}},
                    scenarios,
                    steps,
                    2 * inputs,
                    {type.state_size(), controls}});
  std::memcpy(rig.view.model, &model, sizeof model);
  std::ranges::copy(start, rig.view.inputs + inputs);
  std::fill_n(rig.view.lower, rig.view.dimension, -1.0F);
  std::fill_n(rig.view.upper, rig.view.dimension, 1.0F);
  rig.run([](auto& stages) { stages.sample_and_price(iteration); });

  const MatrixXd plans = rig.read(rig.memory.candidates, 1);
  const MatrixXd costs = rig.read(rig.memory.costs, 1);
  for (int n = 0; n < options.samples; ++n) {
    const auto follow = [&](Eigen::Index step, const VectorXd&) -> VectorXd {
      return plans.col(n).segment(step * controls, controls);
    };
    for (int scenario = 0; scenario < scenarios; ++scenario) {
      expect_same_cost(costs(scenario, n),
                       reference::episode_cost(model, reference::vector(start), steps, follow,
                                               noise_of(scenario)));
    }
  }
}

TEST_P(Rollouts, PlansOfEveryTask) {
  const auto options = here<cem::SearchOptions>();
  check_plans(options, cem::tasks::Navigate{}, {-30, 40, 2, 50, -60});
  check_plans(options, cem::tasks::CartPole{}, {0.1F, -0.2F, 3, 0.5F});
  check_plans(options, cem::tasks::Pendulum{}, {-2, 7.5F});
}

TEST_P(Rollouts, PlansUnderProcessNoise) {
  check_plans(here<cem::SearchOptions>(), DoubleIntegrator{}, {1, -1});
}

TEST_P(Rollouts, PlansThatEndAtDifferentStepsAndUseTheContext) {
  const Point model{.goal_speed = 0.25F, .jerk_weight = 2, .end_cost = 3, .end_x = 0.7F};
  check_plans(here<cem::SearchOptions>(), model, {0, 0, 0});
}

cem::Policy policy_of(const NetworkShape& network, const std::vector<float>& weights) {
  const auto each_output = [&](float value) {
    return std::vector<float>(network.layers.back().width, value);
  };
  return {"",
          {},
          {std::vector<float>(network.inputs, 0.25F), std::vector<float>(network.inputs, 0.5F)},
          cem::detail::unpack_layers(network, weights),
          {each_output(0.1F), each_output(0.75F), each_output(-1), each_output(0.9F)}};
}

template <class Model, class Start>
void check_policies(cem::SearchOptions options, const Model& model, const NetworkShape& network,
                    const Start& start) {
  const auto count = static_cast<int>(network.weight_count());
  const auto scaling = cem::detail::pack(policy_of(network, std::vector<float>(count))).scaling;
  options.samples = 37;
  Rig rig(options, {count,
                    2,
                    {&cem::ModelRef(model).type(), network},
                    scenarios,
                    steps,
                    static_cast<int>(scaling.size())});
  std::memcpy(rig.view.model, &model, sizeof model);
  std::ranges::copy(scaling, rig.view.inputs);
  std::fill_n(rig.view.stddev, 2 * count, 0.3F);
  rig.run([](auto& stages) { stages.sample_and_price(iteration); });

  const MatrixXd weights = rig.read(rig.memory.candidates, 1);
  const MatrixXd costs = rig.read(rig.memory.costs, 1);
  for (int n = 0; n < options.samples; ++n) {
    const cem::Policy policy = policy_of(network, {weights.col(n).begin(), weights.col(n).end()});
    const auto act = [&](int, const VectorXd& observation) {
      return reference::act(policy, observation);
    };
    for (int scenario = 0; scenario < scenarios; ++scenario) {
      const reference::Sequence random{Rig::scenario_key, iteration,
                                       static_cast<unsigned>(scenario), 0};
      expect_same_cost(costs(scenario, n), reference::episode_cost(model, start(random), steps, act,
                                                                   noise_of(scenario)));
    }
  }
}

const std::vector<NetworkShape>& networks() {
  static const std::vector<NetworkShape> all{
      {3, {{1, linear}}},
      {3, {{7, leaky_relu}, {1, linear}}},
      {3, {{4, tanh}, {5, relu}, {3, silu}, {1, tanh}}},
      {3, {{20, leaky_relu}, {17, leaky_relu}, {1, linear}}},  // too large for a GPU's registers
  };
  return all;
}

TEST_P(Rollouts, PoliciesOfEveryDepthAndActivation) {
  for (const NetworkShape& network : networks()) {
    check_policies(here<cem::SearchOptions>(), cem::tasks::Pendulum{}, network,
                   [](const reference::Sequence& random) {
                     return Eigen::Vector2d(cem::pi * (2 * random.uniform(0) - 1),
                                            2 * random.uniform(1) - 1);
                   });
  }
}

TEST_P(Rollouts, PoliciesUnderProcessNoise) {
  check_policies(here<cem::SearchOptions>(), DoubleIntegrator{}, {2, {{1, linear}}},
                 [](const reference::Sequence&) { return Eigen::Vector2d(1, 0); });
}

TEST_P(Rollouts, EpisodesOfOnePolicy) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 0.4F);
  cem::tasks::Pendulum model;
  model.steps = steps;
  for (const NetworkShape& network : networks()) {
    std::vector<float> weights(network.weight_count());
    std::ranges::generate(weights, [&] { return normal(random); });
    const cem::Policy policy = policy_of(network, weights);
    cem::EpisodeOptions episodes;
    episodes.episodes = 70;
    double total = 0;
    episodes.on_episode = [&](const cem::Episode& episode) {
      const auto act = [&](int, const VectorXd& observation) {
        return reference::act(policy, observation);
      };
      const double expected = reference::episode_cost(model, reference::vector(episode.state(0)),
                                                      steps, act, noise_of(0));
      expect_same_cost(episode.cost(), expected);
      total += expected;
      const std::array observation{std::cos(episode.state(0)[0]), std::sin(episode.state(0)[0]),
                                   episode.state(0)[1]};
      EXPECT_NEAR(policy.act(observation)[0], episode.control(0)[0], 1e-5);
    };
    const cem::Score score = cem::evaluate(model, policy, episodes, here<cem::ComputeOptions>());
    expect_same_cost(score.cost, total / 70);
  }
}

TEST_P(Rollouts, AFinalistCostsTheSameInLanesAsOneRolloutAtATime) {
  using namespace cem::detail;
  Rover model = plain_rover();
  model.gust = 0.3F;
  model.luck = {0, 4};
  model.stake = 1;
  const ModelType& type = cem::ModelRef(model).type();
  const std::array<float, 3> state{0.2F, 0.1F, 0};
  const auto report = [&](int rollouts, const CpuRollouts* lanes, float tail = 0.3F) {
    const Outset outset{.model = &model,
                        .state = state.data(),
                        .discount = 0.9F,
                        .tail = tail,
                        .fresh_rollouts = rollouts,
                        .lanes = lanes};
    cem::AnyPlan plan;
    prepare_plan(type, steps, plan);
    Trial trial(type);
    trial.controls.assign(std::size_t{2} * steps, 0.5F);
    trial.price(outset);
    trial.report(outset, plan);
    return plan;
  };
  const CpuRollouts* lanes = type.cpu.at(cpu_variant(here<cem::ComputeOptions>()));
  for (const int rollouts : {8, 21, 77}) {
    const cem::AnyPlan alone = report(rollouts, nullptr);
    const cem::AnyPlan together = report(rollouts, lanes);
    expect_same_cost(together.cost, alone.cost);
    expect_same_cost(together.terms[0].cost, alone.terms[0].cost);
    float sum = 0;
    for (const cem::CostTerm& term : together.terms) sum += term.cost;
    expect_same_cost(sum, report(rollouts, nullptr, 1).cost);
  }
}

}  // namespace
}  // namespace test
