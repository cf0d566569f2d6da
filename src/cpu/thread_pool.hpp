#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "cem/detail/function_ref.hpp"

namespace cem::detail {

/// Runs loops on several cores without allocating. Idle workers spin briefly, then sleep.
///
/// Each thread starts on its own share of a loop, so that it meets the same data from one loop to
/// the next, and then takes from the others'. The caller never waits for a worker to wake.
///
/// A child of `fork` inherits no workers, so its first loop starts new ones.
class ThreadPool {
 public:
  /// `thread` is in [0, size()), for indexing scratch memory. A task must not throw.
  using Task = FunctionRef<void(int index, int thread)>;

  /// `threads` counts the caller's.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int size() const { return static_cast<int>(shares_.size()); }

  void for_each(int count, Task task);

 private:
  /// The end of a thread's share in the high half, and its next index in the low half. One atomic
  /// operation reads both, so a worker that is late for a loop can only claim valid work.
  struct alignas(64) Share {
    std::atomic<std::uint64_t> range;
  };

  void work(int thread);
  void serve(int thread);
  void start();
  void stop();
  /// Returns whether the process has forked since they started.
  bool forget_inherited_workers();

  std::vector<Share> shares_;
  std::vector<std::thread> workers_;
  std::uint32_t forks_seen_;
  const Task* task_ = nullptr;
  std::atomic<bool> stopping_;
  alignas(64) std::atomic<std::uint32_t> loops_started_;
  alignas(64) std::atomic<int> unfinished_;
};

}  // namespace cem::detail
