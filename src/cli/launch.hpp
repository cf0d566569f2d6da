#pragma once

#include "cli/mpi_module.hpp"
#include "training/ranks.hpp"

namespace cem::cli {

/// This process's place among those that mpirun started, if it started several.
class Launch {
 public:
  /// Starts MPI if there are several, and silences all ranks but the first.
  void join();
  /// For a rank that ends when all others do.
  void leave() const;

  [[nodiscard]] const detail::Ranks& ranks() const { return ranks_; }

 private:
  const MpiModule* module_ = nullptr;
  detail::Ranks ranks_;
};

}  // namespace cem::cli
