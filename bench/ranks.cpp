// Times train-large on one single-threaded rank and on all of them, in turns.
// Usage: mpirun -n 2 cem-ranks

#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>
#include <vector>

#include "cem/cem.hpp"
#include "cem/mpi.hpp"
#include "cem/tasks/navigate.hpp"

namespace {

using Clock = std::chrono::steady_clock;

/// A plain barrier spins, which could slow the rank that works alone.
void sleep_until_all_arrive() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int arrived = 0; arrived == 0; MPI_Test(&request, &arrived, MPI_STATUS_IGNORE))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

struct Timed {
  double ms = 0;
  cem::Policy policy;
};

Timed train_large(int seed, MPI_Comm ranks) {
  cem::TrainerOptions options;
  options.backend = cem::Backend::cpu;
  options.threads = 1;
  options.seed = seed;
  options.samples = 16'384;
  options.elite_fraction = 0.05;
  options.scenarios = 32;
  options.iterations = 1;
  options.searches = 1;
  options.validation_episodes = 1024;
  options.noise = 0.3;
  cem::Trainer trainer(cem::tasks::NavigateClassic{}, options, cem::mpi_team(ranks));
  const auto start = Clock::now();
  const cem::Policy policy = trainer.run().policy;
  return {std::chrono::duration<double, std::milli>(Clock::now() - start).count(), policy};
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const auto world = cem::mpi_team(MPI_COMM_WORLD);
  const bool first = world->rank() == 0;
  std::vector<double> alone_ms;
  std::vector<double> together_ms;
  for (int seed = 0; seed < 41; ++seed) {
    const Timed alone = first ? train_large(seed, MPI_COMM_SELF) : Timed{};
    sleep_until_all_arrive();
    const Timed together = train_large(seed, MPI_COMM_WORLD);
    if (first && together.policy != alone.policy) throw cem::Error("the policies differ");
    alone_ms.push_back(alone.ms);
    together_ms.push_back(together.ms);
  }
  if (first) {
    std::cout << "train-large: " << median(alone_ms) << " ms on 1 rank, " << median(together_ms)
              << " ms on " << world->size() << ", ratio " << median(alone_ms) / median(together_ms)
              << '\n';
  }
  MPI_Finalize();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
