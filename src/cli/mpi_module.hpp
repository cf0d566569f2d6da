#pragma once

#include <memory>

#include "cem/team.hpp"

namespace cem::cli {

/// The program's link to MPI. It is a module of its own, which is loaded only under mpirun, so that
/// `cem` starts as fast without it, and on machines with no MPI.
struct MpiModule {
  /// Starts MPI, and returns all its ranks.
  std::shared_ptr<Team> (*join)();
  /// Waits for every rank to call it. If a rank exits without it, mpirun ends the others.
  void (*leave)();
};

}  // namespace cem::cli
