// MPC against the optimal controller of a linear system with a quadratic cost.

#include <Eigen/Core>

#include "support/models.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

using Riccati = OnEveryTarget;
INSTANTIATE_TEST_SUITE_P(On, Riccati,
                         testing::Values(Target{cem::Backend::cpu, cem::InstructionSet::automatic},
                                         Target{cem::Backend::cuda,
                                                cem::InstructionSet::automatic}),
                         testing::PrintToStringParamName());

cem::Policy optimal_policy() {
  const Eigen::Matrix2d a{{1, 0.1}, {0, 1}};
  const Eigen::Vector2d b{0, 0.1};
  const Eigen::Matrix2d q{{1, 0}, {0, 0.1}};
  Eigen::Matrix2d p = q;
  Eigen::RowVector2d gain;
  for (int i = 0; i < 1000; ++i) {
    gain = b.transpose() * p * a / (0.1 + b.dot(p * b));
    p = q + a.transpose() * p * (a - b * gain);
  }
  const Eigen::RowVector2f weights = -gain.cast<float>();
  return {"", {}, {{0, 0}, {1, 1}}, {{{{weights[0], weights[1]}}, {0}}}, {{0}, {1}, {-100}, {100}}};
}

TEST_P(Riccati, MpcComesWithinThreePercentOnTheSameNoise) {
  cem::EpisodeOptions episodes;
  episodes.episodes = 20;
  auto options = here<cem::MpcOptions>();
  options.samples = 1024;
  options.iterations = 10;
  options.horizon = 20;
  const double optimal =
      cem::evaluate(DoubleIntegrator{.limit = 100}, optimal_policy(), episodes, options).cost;
  for (const auto covariance : {cem::Covariance::diagonal, cem::Covariance::full}) {
    options.covariance = covariance;
    const double ratio = cem::run_closed_loop(DoubleIntegrator{}, options, episodes).cost / optimal;
    RecordProperty(std::string(name_of(covariance)), std::to_string(ratio));
    EXPECT_NEAR(ratio, 1, 0.03) << name_of(covariance);
  }
}

}  // namespace
}  // namespace test
