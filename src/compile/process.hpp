#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/files.hpp"

namespace cem::detail {

using Arguments = std::vector<std::string>;

/// Another program, started with no shell and no input. Destroying it waits for its end.
class Process {
 public:
  struct Outcome {
    bool succeeded;
    std::string output;  // standard output and error together
  };

  /// Its messages are in plain English. Throws std::system_error if it cannot be started.
  explicit Process(Arguments arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Waits for its end. Call it once.
  Outcome finish();

 private:
  bool wait() noexcept;

  File output_;
  pid_t id_ = 0;
};

}  // namespace cem::detail
