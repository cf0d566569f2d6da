// The error bounds that docs/models.md states, on every back end.

#include <cmath>
#include <random>

#include "support/models.hpp"
#include "support/targets.hpp"

namespace test {
namespace {

SUITE_ON_EVERY_TARGET(Maths);

using Results = Calculator::State<float>;

struct Input {
  float x, y = 1, divisor = 1;
};

std::vector<Results> calculate(const cem::ComputeOptions& options,
                               const std::vector<Input>& inputs) {
  constexpr std::size_t width = sizeof(Results) / sizeof(float);
  cem::EpisodeOptions episodes;
  for (const Input& input : inputs) {
    episodes.starts.insert(episodes.starts.end(), {input.x, input.y, input.divisor});
    episodes.starts.resize(episodes.starts.size() + width - 3);
  }
  std::vector<Results> results;
  episodes.on_episode = [&](const cem::Episode& episode) {
    results.push_back(cem::detail::assemble<Results>([&](int i) { return episode.state(1)[i]; }));
  };
  const cem::Policy idle{"", {}, {{0}, {1}}, {{{{0}}, {0}}}, {{0}, {0}, {0}, {0}}};
  cem::evaluate(Calculator{}, idle, episodes, options);
  EXPECT_EQ(results.size(), inputs.size());
  return results;
}

/// Both signs, with sizes spread evenly over the exponents.
std::vector<Input> spread(double smallest, double largest) {
  std::mt19937 random(1);
  const auto draw = [&] {
    const double size =
        std::exp(std::uniform_real_distribution(std::log(smallest), std::log(largest))(random));
    return static_cast<float>(random() % 2 == 0 ? size : -size);
  };
  std::vector<Input> inputs(20'000);
  std::ranges::generate(inputs, [&] { return Input{draw(), draw()}; });
  return inputs;
}

TEST_P(Maths, AnglesAreAccurateAndStayInRangeAtAnySize) {
  std::vector<Input> inputs = spread(1e-30, 3e38);
  for (int i = -20'000; i <= 20'000; ++i) inputs.push_back({static_cast<float>(i * 1e-3)});
  for (int i = -10'000; i <= 10'000; ++i)
    inputs.push_back({static_cast<float>(cem::pi / 2 + i * 1.2e-7)});
  for (const Results& r : calculate(here<cem::ComputeOptions>(), inputs)) {
    const double x = r.x;
    ASSERT_LE(std::abs(r.sin), 1) << x;
    ASSERT_LE(std::abs(r.cos), 1) << x;
    ASSERT_LE(std::abs(r.wrap), static_cast<float>(cem::pi)) << x;
    // From here on, floats are a radian or more apart.
    if (std::abs(x) > 1e7) continue;
    const double bound = 2.5e-7 + std::abs(x) * (std::abs(x) < 1e4 ? 1e-10 : 1.2e-7);
    ASSERT_NEAR(r.sin, std::sin(x), bound) << x;
    ASSERT_NEAR(r.cos, std::cos(x), bound) << x;
    ASSERT_NEAR(std::remainder(r.wrap - std::remainder(x, 2 * cem::pi), 2 * cem::pi), 0, bound)
        << x;
    if (std::abs(x) > 1) continue;
    ASSERT_NEAR(r.sin, std::sin(x), 2.5e-7 * std::abs(x)) << x;
    ASSERT_NEAR(r.tan, std::tan(x), 8e-7 * std::abs(x)) << x;
  }
}

TEST_P(Maths, Atan2IsAccurateInEveryQuadrant) {
  std::vector<Input> inputs = spread(1e-37, 3e38);
  std::ranges::copy(spread(0.1, 10), std::back_inserter(inputs));
  inputs.insert(inputs.end(), {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}, {-1, -0.0F}});
  for (const Results& r : calculate(here<cem::ComputeOptions>(), inputs)) {
    ASSERT_NEAR(r.atan2, std::atan2(double{r.y}, double{r.x}), 5e-7) << r.y << " " << r.x;
    ASSERT_NEAR(r.atan, std::atan(double{r.x}), 5e-7) << r.x;
  }
}

TEST_P(Maths, TanhIsAccurateAndStaysInRange) {
  std::vector<Input> inputs = spread(1e-30, 3e38);
  std::ranges::copy(spread(0.1, 12), std::back_inserter(inputs));
  inputs.insert(inputs.end(), {{0}, {1, 1, 0}, {-1, 1, 0}});
  for (const Results& r : calculate(here<cem::ComputeOptions>(), inputs)) {
    const double expected = std::tanh(double{r.x});
    ASSERT_NEAR(r.tanh, expected, 6e-7 * std::abs(expected)) << r.x;
    ASSERT_LE(std::abs(r.tanh), 1) << r.x;
  }
}

TEST_P(Maths, LibraryFunctionsAgreeWithTheStandardOnes) {
  for (const Results& r : calculate(here<cem::ComputeOptions>(), spread(1e-3, 50))) {
    const double x = r.x;
    const auto agrees = [](double actual, double expected) {
      return std::isnan(expected) ? std::isnan(actual)
                                  : std::abs(actual - expected) <= 2e-6 * std::abs(expected);
    };

    ASSERT_PRED2(agrees, r.exp, std::exp(x));
    ASSERT_PRED2(agrees, r.log, std::log(x));
    ASSERT_PRED2(agrees, r.sqrt, std::sqrt(x));

    ASSERT_PRED2(agrees, r.asin, std::asin(x));
    ASSERT_PRED2(agrees, r.acos, std::acos(x));
    ASSERT_EQ(r.floor, std::floor(x));
    ASSERT_EQ(r.clamp, std::clamp(r.x, -1.0F, static_cast<float>(cem::pi)));
    ASSERT_PRED2(agrees, r.arm, x >= 0 ? 0.5 * std::sqrt(x) : x);
  }
}

TEST_P(Maths, PowersOfZeroAndOfNegativeNumbers) {
  const auto results =
      calculate(here<cem::ComputeOptions>(),
                {{0, 0}, {0, 2}, {0, -1}, {-2, 3}, {-2, 0.5F}, {9, 1.5F}, {-3, 0}});
  for (const Results& r : results)
    EXPECT_THAT(r.pow, testing::NanSensitiveFloatEq(std::pow(r.x, r.y))) << r.x << " " << r.y;
}

TEST_P(Maths, NanIsNeverHidden) {
  const auto results = calculate(here<cem::ComputeOptions>(), {{0, 1, 0}, {1, 1, 0}, {-1, 1, 0}});
  const Results& nan = results[0];
  for (const float value :
       {nan.atan2, nan.atan, nan.tanh, nan.exp, nan.log, nan.sqrt, nan.floor, nan.clamp}) {
    EXPECT_THAT(value, testing::IsNan());
  }
  for (const Results& r : results)
    EXPECT_THAT((std::array{r.sin, r.cos, r.wrap}), testing::Each(testing::IsNan()));
  EXPECT_FLOAT_EQ(results[1].atan, cem::pi / 2);
  EXPECT_FLOAT_EQ(results[2].atan2, cem::pi);
  EXPECT_EQ(results[2].clamp, -1);
}

TEST_P(Maths, Atan2OfInfiniteAndSubnormalOperands) {
  // The calculator divides x alone, and takes only finite starts.
  const auto results = calculate(here<cem::ComputeOptions>(),
                                 {{1, -3e38F, 0}, {-1, -3e38F, 0}, {1e-41F, 1}, {1, -1e-41F}});
  for (const Results& r : results)
    EXPECT_NEAR(r.atan2, std::atan2(double{r.y}, double{r.x}), 5e-7) << r.y << " " << r.x;

  using cem::detail::Single;
  const auto atan2 = [](Single y, Single x) { return cem::atan2(y, x).part[0]; };
  EXPECT_NEAR(atan2(-INFINITY, 3e38), -cem::pi / 2, 5e-7);
  EXPECT_THAT((std::array{atan2(NAN, 1), atan2(INFINITY, INFINITY)}),
              testing::Each(testing::IsNan()));
  EXPECT_THAT(atan2(1e-41, 2e-41), testing::AllOf(testing::Ge(0), testing::Le(cem::pi / 2)));
}

TEST(Sampling, TheLogarithmIsAccurateForEveryUniformNumber) {
  using cem::detail::bit_cast;
  const auto one = bit_cast<std::uint32_t>(1.0F);
  for (auto bits = bit_cast<std::uint32_t>(0x1p-126F); bits <= one;
       bits += one - bits > 9999 ? 997 : 1) {
    const auto x = bit_cast<float>(bits);
    const double expected = std::log(double{x});
    ASSERT_NEAR(cem::detail::approximate::log_of_fraction(x), expected, -4e-7 * expected) << x;
  }
}

TEST_P(Maths, HeadingErrorSurvivesManyTurns) {
  const auto error = static_cast<float>(-3.1 - 3.1);
  for (const Results& r : calculate(here<cem::ComputeOptions>(),
                                    {{error}, {static_cast<float>(error + 200 * cem::pi)}})) {
    EXPECT_NEAR(r.wrap, 0.0832, 1e-4);
  }
}

}  // namespace
}  // namespace test
