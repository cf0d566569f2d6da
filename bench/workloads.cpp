// Times whole calls through the C++ API, and prints a line of JSON for each workload.
// Usage: cem-bench cpu|avx2|cuda THREADS [WORKLOAD...]

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cem/cem.hpp"
#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/diffdrive.hpp"
#include "cem/tasks/learned.hpp"
#include "cem/tasks/navigate.hpp"
#include "wide_learned.hpp"

namespace {

using Clock = std::chrono::steady_clock;

struct Solution {
  double cost = 0;
  /// Reads a plan's controls, until the next solve. The peers' equations must give them that cost.
  std::function<std::vector<float>()> controls = [] { return std::vector<float>{}; };
};

using Solve = std::function<Solution()>;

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
    if (iterations == 1)  // Its mean is no better than chance, so give its best candidate's cost.
      return [trainer] { return Solution{std::pair{trainer->step(), trainer->run()}.first.cost}; };
    return [trainer] { return Solution{trainer->run().score.cost}; };
  };
  return {set_up, false};
}

template <class Control>
std::vector<float> numbers_of(const std::vector<Control>& controls) {
  std::vector<float> numbers(controls.size() * sizeof(Control) / sizeof(float));
  std::memcpy(numbers.data(), controls.data(), controls.size() * sizeof(Control));
  return numbers;
}

template <class Model>
Workload planning(const Model& model, const typename Model::template State<float>& state,
                  int horizon, int samples, int iterations, cem::Method method = cem::Method::cem) {
  const auto set_up = [=](const cem::ComputeOptions& compute) -> Solve {
    cem::MpcOptions options;
    static_cast<cem::ComputeOptions&>(options) = compute;
    options.method = method;
    options.temperature = 10;
    options.horizon = horizon;
    options.samples = samples;
    options.iterations = iterations;
    options.warm_start = false;
    auto mpc = std::make_shared<cem::Mpc<Model>>(model, options);
    return [mpc, model, state] {
      const cem::Plan<Model>& plan = mpc->plan(model, state);
      return Solution{plan.cost, [&plan] { return numbers_of(plan.controls); }};
    };
  };
  return {set_up, true};
}

Workload swing_up(int samples, int iterations, cem::Method method = cem::Method::cem) {
  return planning(cem::tasks::CartPole{}, {0, 0, cem::pi, 0}, 50, samples, iterations, method);
}

/// In [0, 1). The peers compute the same numbers.
float scrambled(std::uint32_t index) {
  const std::uint32_t mixed = (index + 1) * 2654435761U;
  return static_cast<float>(((mixed ^ mixed >> 15U) * 2246822519U) >> 8U) * 0x1p-24F;
}

Workload crossing(int samples, cem::Method method = cem::Method::cem) {
  cem::tasks::DiffDrive model;
  std::vector<std::uint8_t> cells(std::size_t{110} * 110);
  for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = scrambled(i) < 0.1F ? 1 : 0;
  model.map.assign(cells, 110);
  model.lethal = std::numeric_limits<float>::max();
  return planning(model, {}, 100, samples, 1, method);
}

/// Takes its weights from `index` on. Those of wide layers shrink, so that tanh does not saturate.
cem::Policy scrambled_network(int depth, std::size_t width, std::uint32_t& index) {
  cem::Policy network;
  std::size_t inputs = 6;
  network.input = {std::vector(inputs, 0.0F), std::vector(inputs, 1.0F)};
  for (int i = 0; i <= depth; ++i) {
    const std::size_t outputs = i < depth ? width : 4;
    const float scale = std::min(1.0F, std::sqrt(32 / static_cast<float>(inputs)));
    cem::Policy::Layer& layer = network.layers.emplace_back();
    layer.weight.assign(outputs, std::vector<float>(std::exchange(inputs, outputs)));
    for (auto& row : layer.weight)
      std::ranges::generate(row, [&] { return scale * (scrambled(index++) - 0.5F); });
    for (const auto& row : layer.weight) layer.bias.push_back(0.1F * row[0]);
    layer.activation = i < depth ? cem::Activation::tanh : cem::Activation::linear;
  }
  network.output.offset.assign(4, 0);
  network.output.scale.assign(4, 1);
  return network;
}

template <class Model = cem::tasks::Learned>
Workload learned_dynamics(int horizon, int depth, std::size_t width, std::size_t members = 1) {
  std::vector<cem::Policy> ensemble(members);
  std::uint32_t index = 0;
  std::ranges::generate(ensemble, [&] { return scrambled_network(depth, width, index); });
  Model model;
  model.network.assign(ensemble);
  return planning(model, {}, horizon, 2048, 1);
}

/// One iteration of 500 candidates, each of which costs its first number.
Workload ask_and_tell(std::size_t dimension) {
  const auto set_up = [=](const cem::ComputeOptions& compute) -> Solve {
    cem::OptimizerOptions options;
    static_cast<cem::ComputeOptions&>(options) = compute;
    options.samples = 500;
    auto optimizer = std::make_shared<cem::Optimizer>(std::vector(dimension, 0.0F),
                                                      std::vector(dimension, 1.0F), options);
    return [optimizer, dimension, costs = std::vector<double>(options.samples)]() mutable {
      const std::span<const float> rows = optimizer->ask();
      for (std::size_t i = 0; i < costs.size(); ++i) costs[i] = rows[i * dimension];
      optimizer->tell(costs);
      return Solution{optimizer->best_cost()};
    };
  };
  return {set_up, true};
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
  Solution last;
  for (const auto began = Clock::now(); solve_ms.size() < 5 || ms_since(began) < 1500;
       ++compute.seed) {
    if (!solve || !workload.reusable) {
      solve = nullptr;
      const auto start = Clock::now();
      solve = workload.set_up(compute);
      set_up_ms.push_back(ms_since(start));
    }
    const auto start = Clock::now();
    last = solve();
    solve_ms.push_back(ms_since(start));
    costs.push_back(last.cost);
  }
  costs.resize(std::min<std::size_t>(costs.size(), 256));
  std::cout << nlohmann::ordered_json{{"workload", name},
                                      {"ms", percentile(solve_ms, 0.5)},
                                      {"p99_ms", percentile(solve_ms, 0.99)},
                                      {"set_up_ms", percentile(set_up_ms, 0.5)},
                                      {"cost", percentile(costs, 0.5)},
                                      {"costs", costs},
                                      {"last_cost", last.cost},
                                      {"last_controls", last.controls()}}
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
      {"learned", learned_dynamics(100, 2, 32)},
      {"learned-2x64", learned_dynamics(25, 2, 64)},
      {"learned-2x128", learned_dynamics(25, 2, 128)},
      {"learned-2x256", learned_dynamics(25, 2, 256)},
      {"learned-4x200", learned_dynamics(25, 4, 200)},
      {"learned-2x512", learned_dynamics<WideLearned>(25, 2, 512)},
      {"learned-5x4x200", learned_dynamics(25, 4, 200, 5)},
      {"mppi-cartpole", swing_up(4096, 1, cem::Method::mppi)},
      {"mppi-diffdrive", crossing(2048, cem::Method::mppi)},
      {"optimizer-10", ask_and_tell(10)},
      {"optimizer-100000", ask_and_tell(100'000)},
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
