// Times whole calls through the C++ API, and prints a line of JSON for each workload.
// Usage: cem-bench cpu|avx2|cuda THREADS [WORKLOAD...]

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cem/cem.hpp"
#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/diffdrive.hpp"
#include "cem/tasks/learned.hpp"
#include "cem/tasks/navigate.hpp"

namespace {

using Clock = std::chrono::steady_clock;

/// Solves once and returns the solution's cost.
using Solve = std::function<double()>;

struct Workload {
  std::function<Solve(const cem::ComputeOptions&)> set_up;
  bool reusable;
};

Workload training(int hidden, int samples, double elite_fraction, int scenarios, int iterations) {
  const auto set_up = [=](const cem::ComputeOptions& compute) -> Solve {
    cem::TrainerOptions options;
    static_cast<cem::ComputeOptions&>(options) = compute;
    options.hidden = {hidden};
    options.samples = samples;
    options.elite_fraction = elite_fraction;
    options.scenarios = scenarios;
    options.iterations = iterations;
    options.searches = 1;
    options.validation_episodes = 1024;
    options.noise = 0.3;
    auto trainer = std::make_shared<cem::AnyTrainer>(cem::tasks::NavigateClassic{}, options);
    return [trainer] { return trainer->run().score.cost; };
  };
  return {set_up, false};
}

template <class Model>
Workload planning(const Model& model, const typename Model::template State<float>& state,
                  int horizon, int samples, int iterations) {
  const auto set_up = [=](const cem::ComputeOptions& compute) -> Solve {
    cem::MpcOptions options;
    static_cast<cem::ComputeOptions&>(options) = compute;
    options.method = cem::Method::cem;
    options.horizon = horizon;
    options.samples = samples;
    options.iterations = iterations;
    options.warm_start = false;
    auto mpc = std::make_shared<cem::Mpc<Model>>(model, options);
    return [mpc, model, state] { return mpc->plan(model, state).cost; };
  };
  return {set_up, true};
}

Workload swing_up(int samples, int iterations) {
  return planning(cem::tasks::CartPole{}, {0, 0, cem::pi, 0}, 50, samples, iterations);
}

/// In [0, 1). The peers compute the same numbers.
float scrambled(std::uint32_t index) {
  const std::uint32_t mixed = (index + 1) * 2654435761U;
  return static_cast<float>(((mixed ^ mixed >> 15U) * 2246822519U) >> 8U) * 0x1p-24F;
}

Workload crossing(int samples) {
  cem::tasks::DiffDrive model;
  std::vector<std::uint8_t> cells(std::size_t{110} * 110);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = scrambled(i) < 0.1F ? 1 : 0;
  model.map.assign(cells, 110);
  model.lethal = std::numeric_limits<float>::max();
  return planning(model, {}, 100, samples, 1);
}

Workload learned_dynamics() {
  cem::Policy network;
  std::uint32_t index = 0;
  std::size_t inputs = 6;
  network.input = {std::vector(inputs, 0.0F), std::vector(inputs, 1.0F)};
  for (const std::size_t width : {32, 32, 4}) {
    cem::Policy::Layer& layer = network.layers.emplace_back();
    layer.weight.assign(width, std::vector<float>(std::exchange(inputs, width)));
    for (auto& row : layer.weight)
      std::ranges::generate(row, [&] { return scrambled(index++) - 0.5F; });
    for (const auto& row : layer.weight) layer.bias.push_back(0.1F * row[0]);
    layer.activation = width == 4 ? cem::Activation::linear : cem::Activation::tanh;
  }
  network.output.offset.assign(4, 0);
  network.output.scale.assign(4, 1);
  cem::tasks::Learned model;
  model.network.assign(network);
  return planning(model, {}, 100, 2048, 1);
}

double ms_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

double percentile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

void measure(const std::string& name, const Workload& workload, cem::ComputeOptions compute) {
  std::vector<double> set_up_ms;
  std::vector<double> solve_ms;
  std::vector<double> costs;
  Solve solve;
  for (const auto began = Clock::now(); solve_ms.size() < 5 || ms_since(began) < 1500;
       ++compute.seed) {
    if (!solve || !workload.reusable) {
      solve = nullptr;
      const auto start = Clock::now();
      solve = workload.set_up(compute);
      set_up_ms.push_back(ms_since(start));
    }
    const auto start = Clock::now();
    costs.push_back(solve());
    solve_ms.push_back(ms_since(start));
  }
  std::cout << R"({"workload": ")" << name << R"(", "ms": )" << percentile(solve_ms, 0.5)
            << R"(, "p99_ms": )" << percentile(solve_ms, 0.99) << R"(, "set_up_ms": )"
            << percentile(set_up_ms, 0.5) << R"(, "cost": )" << percentile(costs, 0.5) << "}"
            << std::endl;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, Workload> workloads{
      {"train-small", training(5, 800, 0.3, 6, 100)},
      {"train-large", training(16, 16'384, 0.05, 32, 1)},
      {"cartpole", swing_up(4096, 4)},

      {"diffdrive-256", crossing(256)},
      {"diffdrive-2k", crossing(2048)},
      {"diffdrive-16k", crossing(16'384)},
      {"diffdrive-1m", crossing(1 << 20)},
      {"learned", learned_dynamics()},
  };
  const std::map<std::string, cem::ComputeOptions> targets{
      {"cpu", {.backend = cem::Backend::cpu}},
      {"avx2", {.backend = cem::Backend::cpu, .instruction_set = cem::InstructionSet::avx2}},
      {"cuda", {.backend = cem::Backend::cuda}},
  };
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  cem::ComputeOptions compute = targets.at(arguments.at(0));
  compute.threads = std::stoi(arguments.at(1));
  for (const std::string& name : std::span(arguments).subspan(2))
    measure(name, workloads.at(name), compute);
  if (arguments.size() > 2) return 0;
  for (const auto& [name, workload] : workloads) measure(name, workload, compute);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\nUsage: cem-bench cpu|avx2|cuda THREADS [WORKLOAD...]\n";
  return 1;
}
