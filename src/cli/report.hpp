#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <string>

#include "cem/episodes.hpp"

namespace cem::cli {

/// A command's results. One object serves --json and the text, so the two never disagree.
using Report = nlohmann::ordered_json;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

Report report_of(const AnyModel& model, const Score& score);

/// Writes to standard output. Throws Error if that fails.
void print(const Report& report, bool json);

}  // namespace cem::cli
