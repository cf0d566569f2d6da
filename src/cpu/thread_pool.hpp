#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <thread>
#include <vector>

#include "cem/detail/function_ref.hpp"
#include "cpu/staffing.hpp"

namespace cem::detail {

/// Runs loops on several cores without allocating. Idle workers spin briefly, then sleep.
///
/// Each thread starts on its own share of a loop, so that it meets the same data from one loop to
/// the next, and then takes from the others'. The caller never waits for a worker to wake.
///
/// A child of `fork` inherits no workers, so its first loop starts new ones.
class ThreadPool {
 public:
  /// `thread` is below `size_for(count)`, for indexing scratch memory. A task must not throw.
  using Task = FunctionRef<void(int index, int thread)>;

  /// `threads` counts the caller's.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return static_cast<int>(shares_.size()); }

  /// The most threads that take part in a loop of that length.
  [[nodiscard]] int size_for(int count) const { return std::min(size(), count); }

  /// A loop has under 2^26 tasks. This uses as many threads as it is worth, and updates `cost`.
  void for_each(int count, LoopCost& cost, Task task);
  /// Uses the threads of the latest loop that had a cost, as their caches hold its data.
  void for_each(int count, Task task);

 private:
  /// One atomic operation reads all three, so a worker that is late for a loop, or has no part in
  /// it, can claim nothing.
  struct Range {
    std::uint64_t next : 26, end : 26, threads : 12;

    [[nodiscard]] bool has_work_for(unsigned thread) const {
      return next < end && thread < threads;
    }
  };

  /// All that a thread needs to start on a loop, in one cache line.
  struct alignas(64) Share {
    std::atomic<Range> range;
    std::optional<Task> task;
    std::atomic<bool> asleep;
  };

  /// These two return how many tasks their own thread ran.
  int begin_loop(int count, Task task);
  int work(int thread);
  void await_workers();
  void wake_workers();
  void serve(int thread);
  void start();
  void stop();
  /// Returns whether the process has forked since they started.
  bool forget_inherited_workers();

  std::vector<Share> shares_;
  std::vector<std::thread> workers_;
  std::uint32_t forks_seen_;
  std::atomic<bool> stopping_;
  std::atomic<std::uint32_t> alarms_;
  alignas(64) std::atomic<int> unfinished_;

  // Only the caller uses these.
  alignas(64) int threads_;
  bool waking_ = true;
  Bursts bursts_;
};

}  // namespace cem::detail
