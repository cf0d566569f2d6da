#pragma once

#include <chrono>
#include <string>

namespace cem::cli {

/// Draws on standard error if that is a terminal, and erases itself at the end.
class ProgressBar {
 public:
  ProgressBar(std::string unit, int total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  [[nodiscard]] bool visible() const { return visible_; }
  void show(int done, const std::string& note = "");

 private:
  std::string unit_;
  int total_;
  bool visible_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace cem::cli
