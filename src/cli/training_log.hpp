#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "cem/trainer.hpp"

namespace cem::cli {

/// A CSV file with a row per iteration. It holds no times, so a seed always gives the same bytes.
class TrainingLog {
 public:
  /// Keeps an existing log's rows up to the checkpoint, since the run will write the later ones
  /// again. Throws InputError, and changes nothing, if rows would be missing or it is not that
  /// run's log.
  TrainingLog(const std::string& path, const std::optional<Checkpoint>& resumed);

  void add(const TrainingProgress& progress);
  void sync() { file_.sync(); }

 private:
  std::uintmax_t kept_bytes_;
  detail::GrowingFile file_;
};

}  // namespace cem::cli
