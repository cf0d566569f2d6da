#pragma once

// How many threads a loop is worth. No result depends on it, so it can go by the clock.

#include <algorithm>
#include <chrono>
#include <climits>
#include <utility>

namespace cem::detail {

/// What the earlier runs of one loop have shown.
class LoopCost {
 public:
  explicit LoopCost(int most_threads = INT_MAX) : most_threads_(most_threads) {}

  [[nodiscard]] int most_threads() const { return most_threads_; }
  [[nodiscard]] double seconds(int tasks) const { return tasks * seconds_per_task_; }

  /// A thread that was interrupted once must not make the loop look long.
  void add(int tasks, double seconds) {
    if (tasks > 0) seconds_per_task_ = std::clamp(seconds / tasks, 1e-9, 2 * seconds_per_task_);
  }

  /// A short loop is timed only now and then, as reading the clock would show in it.
  bool is_due_for_timing() { return ++runs_ % 16 == 0; }

 private:
  int most_threads_;
  double seconds_per_task_ = 1;
  unsigned runs_ = 0;
};

/// An idle thread spins for this long before it sleeps.
inline constexpr std::chrono::microseconds spin_time{100};

/// Passing a loop's data between two cores takes up to this long.
inline int threads_worth(double seconds, int most) {
  constexpr double least_share = 10e-6;
  return static_cast<int>(std::clamp<double>(seconds / least_share, 1, most));
}

/// Follows bursts of loops, such as a planner's calls, to judge whether to wake sleeping threads.
class Bursts {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// Waking a thread costs the caller some 10 µs, and it starts some 30 µs later. A controller's
  /// calls are alike, so the last burst tells how long this one will be.
  bool is_worth_waking(Time now, double seconds) {
    constexpr double least_burst = 150e-6;
    if (now - idle_since_ > spin_time) last_ = std::exchange(current_, 0);
    current_ += seconds;
    return std::max(current_, last_) >= least_burst;
  }

  void end_loop(Time now) { idle_since_ = now; }

 private:
  Time idle_since_;
  double current_ = 0;
  double last_ = 0;
};

}  // namespace cem::detail
