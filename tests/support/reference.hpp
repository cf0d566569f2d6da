#pragma once

// Plain float64 versions of what the engine does. They share no code with it.

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "cem/policy.hpp"

namespace test::reference {

inline std::array<std::uint32_t, 4> philox(std::uint64_t key,
                                           std::array<std::uint32_t, 4> counter) {
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t left = counter[0] * 0xD2511F53ULL;
    const std::uint64_t right = counter[2] * 0xCD9E8D57ULL;
    counter = {
        static_cast<std::uint32_t>((right >> 32U) ^ counter[1] ^ (key + round * 0x9E3779B9ULL)),
        static_cast<std::uint32_t>(right),
        static_cast<std::uint32_t>((left >> 32U) ^ counter[3] ^
                                   ((key >> 32U) + round * 0xBB67AE85ULL)),
        static_cast<std::uint32_t>(left)};
  }
  return counter;
}

/// One member's sequence of random numbers.
struct Sequence {
  std::uint64_t key;
  std::uint32_t round, member, channel;

  // Rounded to a float, as cuRAND defines it: near 1 the logarithm magnifies that step.
  [[nodiscard]] double uniform(int index) const {
    const auto word =
        philox(key, {static_cast<std::uint32_t>(index / 4), round, member, channel}).at(index % 4);
    return std::fma(static_cast<float>(word), 0x1p-32F, 0x1p-33F);
  }

  [[nodiscard]] double normal(int index) const {
    const int pair = index - index % 2;
    const double angle = 2 * std::numbers::pi * uniform(pair + 1);
    return std::sqrt(-2 * std::log(uniform(pair))) *
           (index % 2 == 0 ? std::sin(angle) : std::cos(angle));
  }
};

template <class Numbers>
Eigen::VectorXd vector(const Numbers& numbers) {
  return Eigen::Map<const Eigen::VectorXf>(numbers.data(), std::ssize(numbers)).cast<double>();
}

inline double activate(cem::Activation activation, double x) {
  switch (activation) {
    case cem::Activation::leaky_relu:
      return x > 0 ? x : 0.1 * x;
    case cem::Activation::relu:
      return x > 0 ? x : 0;
    case cem::Activation::tanh:
      return std::tanh(x);
    case cem::Activation::silu:
      return x / (1 + std::exp(-x));
    default:
      return x;
  }
}

inline Eigen::VectorXd act(const cem::Policy& policy, const Eigen::VectorXd& observation) {
  Eigen::VectorXd values =
      (observation - vector(policy.input.offset)).cwiseProduct(vector(policy.input.scale));
  for (const cem::Policy::Layer& layer : policy.layers) {
    Eigen::VectorXd next(layer.bias.size());
    for (int i = 0; i < next.size(); ++i)
      next[i] = activate(layer.activation, vector(layer.weight[i]).dot(values) + layer.bias[i]);
    values = next;
  }
  values = vector(policy.output.offset) + values.cwiseProduct(vector(policy.output.scale));
  return values.cwiseMax(vector(policy.output.low)).cwiseMin(vector(policy.output.high));
}

template <template <class> class Struct>
Struct<double> to_struct(const Eigen::VectorXd& numbers) {
  Struct<double> result{};
  std::copy_n(numbers.data(), sizeof result / sizeof(double), reinterpret_cast<double*>(&result));
  return result;
}

template <class Struct>
Eigen::VectorXd to_vector(const Struct& value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a cost may be a bare double
  constexpr Eigen::Index count = sizeof value / sizeof(double);
  return Eigen::Map<const Eigen::VectorXd>(reinterpret_cast<const double*>(&value), count);
}

/// Runs a model on doubles. `control(step, observation)` and `noise(step)` drive it.
template <class Model, class Controller, class Noise>
double episode_cost(const Model& model, const Eigen::VectorXd& start, int steps,
                    const Controller& control, const Noise& noise) {
  struct {
    std::int64_t step;
    typename Model::template Control<double> previous;
    struct {
      double v;
    } noise;
    typename Model::template State<double> next;
  } context{};
  auto state = to_struct<Model::template State>(start);
  double cost = 0;
  for (int step = 0; step < steps; ++step) {
    if constexpr (requires { model.done(state); }) {
      if (model.done(state)) break;
    }
    Eigen::VectorXd observation = to_vector(state);
    if constexpr (requires { model.observe(state); }) observation = to_vector(model.observe(state));
    const auto u = to_struct<Model::template Control>(control(step, observation));
    context.step = step;
    context.noise.v = noise(step);
    if constexpr (requires { model.step(state, u); }) {
      context.next = model.step(state, u);
    } else {
      context.next = model.step(state, u, context);
    }
    if constexpr (requires { model.cost(state, u); }) {
      cost += to_vector(model.cost(state, u)).sum();
    } else {
      cost += to_vector(model.cost(state, u, context)).sum();
    }
    state = context.next;
    context.previous = u;
  }
  if constexpr (requires { model.final_cost(state, context.previous); })
    cost += model.final_cost(state, context.previous);
  return cost;
}

}  // namespace test::reference
