#include "cli/mpi_module.hpp"

#include "cem/mpi.hpp"

namespace {

std::shared_ptr<cem::Team> join() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return cem::mpi_team(MPI_COMM_WORLD);
}

void leave() { MPI_Finalize(); }

}  // namespace

extern "C" const cem::cli::MpiModule cemkit_mpi_module{join, leave};
