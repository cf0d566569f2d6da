#include "cpu/thread_pool.hpp"

#include <pthread.h>

#include <chrono>
#include <memory>

namespace cem::detail {
namespace {

/// Changes in the child of each fork. Unlike `getpid`, it needs no system call.
std::uint32_t forks_so_far() {
  static std::uint32_t forks = 0;  // written only while the child has one thread
  [[maybe_unused]] static const int counting = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

/// Spins for about as long as sleeping and waking would take. Returns whether `ready` came true.
template <class Condition>
bool spin_until(const Condition& ready) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::microseconds(100);
  while (!ready()) {
    if (Clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

ThreadPool::ThreadPool(int threads) : shares_(threads), forks_seen_(forks_so_far()) {
  try {
    start();
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::start() {
  for (int thread = 1; thread < size(); ++thread)
    workers_.emplace_back([this, thread] { serve(thread); });
}

bool ThreadPool::forget_inherited_workers() {
  if (forks_seen_ == forks_so_far()) return false;
  forks_seen_ = forks_so_far();
  // Their handles may by now name other threads, so they can be neither joined nor detached.
  for (std::thread& worker : workers_) std::construct_at(&worker);
  workers_.clear();
  return true;
}

void ThreadPool::stop() {
  forget_inherited_workers();
  stopping_ = true;
  ++loops_started_;
  loops_started_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::for_each(int count, Task task) {
  if (count == 1 || workers_.empty()) {
    for (int index = 0; index < count; ++index) task(index, 0);
    return;
  }
  if (forget_inherited_workers()) start();
  task_ = &task;
  unfinished_ = count;
  const auto boundary = [&](int thread) {
    return static_cast<std::uint64_t>(count) * thread / size();
  };
  for (int thread = 0; thread < size(); ++thread) {
    shares_[thread].range.store(boundary(thread + 1) << 32U | boundary(thread),
                                std::memory_order_release);
  }
  ++loops_started_;
  loops_started_.notify_all();

  work(0);
  while (!spin_until([&] { return unfinished_ == 0; })) std::this_thread::yield();
}

void ThreadPool::work(int thread) {
  int finished = 0;
  for (int offset = 0; offset < size(); ++offset) {
    std::atomic<std::uint64_t>& range = shares_[(thread + offset) % size()].range;
    std::uint64_t seen = range;
    while (static_cast<std::uint32_t>(seen) < seen >> 32U) {
      if (!range.compare_exchange_weak(seen, seen + 1)) continue;
      (*task_)(static_cast<int>(static_cast<std::uint32_t>(seen++)), thread);
      ++finished;
    }
  }
  if (finished > 0) unfinished_ -= finished;
}

void ThreadPool::serve(int thread) {
  std::uint32_t seen = 0;
  while (true) {
    if (!spin_until([&] { return loops_started_ != seen; })) loops_started_.wait(seen);
    seen = loops_started_;
    if (stopping_) return;
    work(thread);
  }
}

}  // namespace cem::detail
