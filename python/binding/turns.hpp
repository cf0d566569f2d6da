#pragma once

#include <unistd.h>

#include <chrono>
#include <mutex>
#include <thread>

#include "binding/common.hpp"
#include "cem/error.hpp"

namespace cem::python {

/// A lock for an object that works with the GIL released. Hold the GIL to lock and unlock it.
/// Where waiting would never end, it throws.
class Turns {
 public:
  void lock() {
    for (bool mine = mutex_.try_lock(); !mine;) {
      if (thread_ == std::this_thread::get_id())
        throw Error("this object is in the middle of a call, and cannot be used from inside it");
      if (process_ != getpid())
        throw Error("another thread was using this object when the process forked; make a new one");
      check_signals();
      mine = without_gil([&] { return mutex_.try_lock_for(std::chrono::milliseconds(50)); });
    }
    thread_ = std::this_thread::get_id();
    process_ = getpid();
  }

  void unlock() {
    thread_ = {};
    mutex_.unlock();
  }

 private:
  std::timed_mutex mutex_;
  std::thread::id thread_;
  pid_t process_ = getpid();
};

}  // namespace cem::python
