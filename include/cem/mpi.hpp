#pragma once

// Training over MPI. This is the only header that needs it: link your program to MPI::MPI_CXX.

#include <mpi.h>

#include <climits>
#include <memory>
#include <string>

#include "cem/error.hpp"
#include "cem/team.hpp"

namespace cem {

/// The ranks of a communicator, for a `Trainer`. The caller starts and finalises MPI, and keeps the
/// communicator valid while the trainer runs. Only the thread that calls the trainer calls MPI.
inline std::shared_ptr<Team> mpi_team(MPI_Comm communicator) {
  class MpiTeam final : public Team {
   public:
    explicit MpiTeam(MPI_Comm communicator) : communicator_(communicator) {
      int started = 0;
      MPI_Initialized(&started);
      if (started == 0) throw InputError("MPI has not started; call MPI_Init before mpi_team");
      if (communicator == MPI_COMM_NULL)
        throw InputError("the communicator is MPI_COMM_NULL, but must hold this rank");
      check(MPI_Comm_size(communicator, &size_));
      check(MPI_Comm_rank(communicator, &rank_));
    }

    [[nodiscard]] int size() const override { return size_; }
    [[nodiscard]] int rank() const override { return rank_; }

    void all_gather(std::span<std::byte> blocks) override {
      const std::size_t each = blocks.size() / size_;
      if (each > INT_MAX) throw Error("a rank's share is over MPI's limit of 2 GB");
      check(MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, blocks.data(), static_cast<int>(each),
                          MPI_BYTE, communicator_));
    }

   private:
    static void check(int status) {
      if (status == MPI_SUCCESS) return;
      std::string cause(MPI_MAX_ERROR_STRING, '\0');
      int length = 0;
      MPI_Error_string(status, cause.data(), &length);
      throw Error("MPI failed: " + cause.substr(0, length));
    }

    MPI_Comm communicator_;
    int size_ = 0;
    int rank_ = 0;
  };
  return std::make_shared<MpiTeam>(communicator);
}

}  // namespace cem
