#pragma once

#include <cstddef>
#include <span>

namespace cem {

/// Processes that share one training run. `cem/mpi.hpp` makes one from an MPI communicator.
class Team {
 public:
  virtual ~Team() = default;

  [[nodiscard]] virtual int size() const = 0;
  /// This process's number, from 0.
  [[nodiscard]] virtual int rank() const = 0;

  /// `blocks` is `size()` equal blocks, and each rank has filled its own. Waits for every rank to
  /// call, and fills in theirs.
  virtual void all_gather(std::span<std::byte> blocks) = 0;
};

}  // namespace cem
