#include "cpu/thread_pool.hpp"

#include <pthread.h>

#include <chrono>
#include <memory>
#include <utility>

#include "base/text.hpp"
#include "cem/error.hpp"

namespace cem::detail {
namespace {

/// Changes in the child of each fork. Unlike `getpid`, it needs no system call.
std::uint32_t forks_so_far() {
  static std::uint32_t forks = 0;  // written only while the child has one thread
  [[maybe_unused]] static const int counting = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

using Clock = std::chrono::steady_clock;

/// Returns whether `ready` came true in time.
template <class Condition>
bool spin_until(const Condition& ready) {
  if (ready()) return true;
  const auto deadline = Clock::now() + spin_time;
  while (!ready()) {
    if (Clock::now() > deadline) return false;
  }
  return true;
}

}  // namespace

ThreadPool::ThreadPool(int threads)
    : shares_(threads), forks_seen_(forks_so_far()), threads_(threads) {
  try {
    start();
  } catch (const std::exception& error) {
    stop();
    throw Error(
        concat("threads is ", threads, ", but the system refused that many: ", error.what()));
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
  wake_workers();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::for_each(int count, LoopCost& cost, Task task) {
  threads_ = threads_worth(cost.seconds(count), std::min(size(), cost.most_threads()));
  if (threads_ == 1 && (size() == 1 || !cost.is_due_for_timing())) return for_each(count, task);
  const Clock::time_point began = Clock::now();
  waking_ = bursts_.is_worth_waking(began, cost.seconds(count));
  const int own = begin_loop(count, task);
  const Clock::time_point ended = Clock::now();
  cost.add(own, std::chrono::duration<double>(ended - began).count());
  bursts_.end_loop(ended);
  await_workers();
}

void ThreadPool::for_each(int count, Task task) {
  begin_loop(count, task);
  await_workers();
}

int ThreadPool::begin_loop(int count, Task task) {
  const int threads = std::min(threads_, count);
  if (threads <= 1) {
    for (int index = 0; index < count; ++index) task(index, 0);
    return count;
  }
  if (forget_inherited_workers()) start();
  unfinished_.store(count, std::memory_order_relaxed);
  const auto boundary = [&](int thread) {
    return static_cast<std::uint64_t>(count) * thread / threads;
  };
  bool sleepers = false;
  for (int thread = 0; thread < threads; ++thread) {
    Share& share = shares_[thread];
    share.task = task;
    share.range = {boundary(thread), boundary(thread + 1), static_cast<std::uint64_t>(threads)};
    sleepers |= waking_ && share.asleep && share.asleep.exchange(false);
  }
  if (sleepers) wake_workers();
  return work(0);
}

int ThreadPool::work(int thread) {
  int finished = 0;
  for (int offset = 0; offset < size(); ++offset) {
    Share& share = shares_[(thread + offset) % size()];
    for (Range seen = share.range; seen.has_work_for(thread);) {
      Range rest = seen;
      ++rest.next;
      if (!share.range.compare_exchange_weak(seen, rest)) continue;
      (*share.task)(static_cast<int>(std::exchange(seen, rest).next), thread);
      ++finished;
    }
  }
  if (finished > 0) unfinished_ -= finished;
  return finished;
}

void ThreadPool::await_workers() {
  while (!spin_until([&] { return unfinished_ == 0; })) std::this_thread::yield();
}

void ThreadPool::wake_workers() {
  ++alarms_;
  alarms_.notify_all();
}

void ThreadPool::serve(int thread) {
  Share& own = shares_[thread];
  const auto needed = [&] { return own.range.load().has_work_for(thread) || stopping_; };
  while (!stopping_) {
    if (!spin_until(needed)) {
      const std::uint32_t seen = alarms_;
      own.asleep = true;
      if (!needed()) alarms_.wait(seen);
      own.asleep = false;
    }
    work(thread);
  }
}

}  // namespace cem::detail
