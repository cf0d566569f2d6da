// Two teams of ranks, each training its own seed: mpirun -n 4 train_on_ranks

#include <cem/cem.hpp>
#include <cem/mpi.hpp>
#include <cem/tasks/pendulum.hpp>
#include <string>

int main(int argc, char** argv) {
  int threading = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int seed = rank % 2;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, seed, rank, &half);

  const cem::tasks::Pendulum pendulum;
  cem::TrainerOptions options = cem::train_defaults(pendulum);
  options.seed = seed;
  options.searches = 1;
  options.iterations = 20;
  const auto team = cem::mpi_team(half);
  const cem::Policy policy = cem::Trainer(pendulum, options, team).run().policy;
  if (team->rank() == 0) policy.save("pendulum-" + std::to_string(seed) + ".json");

  MPI_Comm_free(&half);
  MPI_Finalize();
}
