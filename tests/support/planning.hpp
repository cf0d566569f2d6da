#pragma once

#include <vector>

#include "support/robots.hpp"
#include "support/targets.hpp"

namespace test {

class PlanningTest : public OnEveryTarget {
 protected:
  static cem::MpcOptions options(int horizon, int iterations = 6) {
    auto result = here<cem::MpcOptions>();
    result.method = cem::Method::cem;
    result.horizon = horizon;
    result.iterations = iterations;
    result.samples = 300;
    return result;
  }
};

#define PLANNING_SUITE(Suite)       \
  using Suite = test::PlanningTest; \
  INSTANTIATE_TEST_SUITE_P(On, Suite, test::every_target(), testing::PrintToStringParamName())

inline constexpr std::array methods{cem::Method::cem, cem::Method::icem, cem::Method::mppi};

template <class Model>
std::vector<float> numbers(const cem::Plan<Model>& plan) {
  std::vector<float> all{plan.cost};
  const auto add = [&](float number) { all.push_back(number); };
  for (const auto& control : plan.controls) cem::detail::for_each_number(control, add);
  for (const auto& state : plan.states) cem::detail::for_each_number(state, add);
  return all;
}

/// A network that multiplies its two inputs by `gain`.
inline cem::Policy amplifier(float gain) {
  cem::Policy network;
  network.input = {{0, 0}, {1, 1}};
  network.layers = {{{{gain, 0}, {0, gain}}, {0, 0}}};
  network.output.offset = {0, 0};
  network.output.scale = {1, 1};
  network.output.low = {-9, -9};
  network.output.high = {9, 9};
  return network;
}

/// On an empty map, with a path along the x axis.
inline Rover plain_rover() {
  Rover rover;
  rover.map = cem::Grid(20, 20, 0.5F);
  rover.path.assign(std::vector<cem::Path::Point>{{0, 0}, {4, 0}});
  rover.velocity.assign(amplifier(1));
  return rover;
}

}  // namespace test
