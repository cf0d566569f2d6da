// Times 10,000 closed-loop calls with a 2 ms deadline and far more iterations than fit.
// Usage: cem-deadline cpu|cuda

#include <iostream>
#include <string_view>

#include "cem/cem.hpp"
#include "cem/tasks/cartpole.hpp"
#include "cem/tasks/diffdrive.hpp"
#include "cem/tasks/quadrotor.hpp"

namespace {

template <class Model>
void measure(const char* name, cem::Backend backend, int samples) {
  Model model;
  model.steps = 100;
  cem::MpcOptions options = cem::plan_defaults(model);
  options.backend = backend;
  options.samples = samples;
  options.iterations = 1'000'000;
  options.deadline_ms = 2;
  cem::EpisodeOptions episodes;
  episodes.episodes = 100;
  const cem::ClosedLoopScore score = cem::run_closed_loop(model, options, episodes);
  std::cout << "| " << name << " | " << samples << " | " << score.times_ms.size() << " | "
            << score.mean_iterations << " | " << score.median_ms << " | " << score.p99_ms << " | "
            << score.max_ms << " |" << std::endl;
}

}  // namespace

int main(int argc, char** argv) try {
  const bool on_gpu = argc > 1 && std::string_view(argv[1]) == "cuda";
  const cem::Backend backend = on_gpu ? cem::Backend::cuda : cem::Backend::cpu;
  std::cout.precision(3);
  std::cout << "| task | samples | calls | iterations | median, ms | p99 | max |\n"
            << "| --- | --- | --- | --- | --- | --- | --- |\n";
  measure<cem::tasks::CartPole>("cartpole", backend, 512);
  measure<cem::tasks::Quadrotor>("quadrotor", backend, 2048);
  measure<cem::tasks::DiffDrive>("diffdrive", backend, 100'000);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
