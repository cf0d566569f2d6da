#pragma once

// nanobind's guards abort the process if the interpreter exits while a daemon thread is in a call.

#include <nanobind/nanobind.h>

#include <chrono>

#include "base/interruption.hpp"

namespace cem::python {

/// Releases the GIL for its lifetime.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();
};

/// Takes it back for a while, inside a WithoutGil on the same thread.
class WithGilAgain {
 public:
  WithGilAgain();
  WithGilAgain(const WithGilAgain&) = delete;
  WithGilAgain& operator=(const WithGilAgain&) = delete;
  ~WithGilAgain();
};

/// Runs work that touches no Python object.
template <class Work>
decltype(auto) without_gil(const Work& work) {
  const WithoutGil released;
  return work();
}

/// Calls a Python function, which may itself let go of the GIL.
void call_back(nanobind::handle function, nanobind::handle argument);

/// Throws if a signal's handler does, as Ctrl-C's does. Needs the GIL.
void check_signals();

/// Runs work without the GIL, and lets Ctrl-C end it. Short work never takes the GIL back, which
/// takes milliseconds if another thread is busy.
template <class Work>
decltype(auto) interruptibly(const Work& work) {
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval(100);
  Clock::time_point next = Clock::now() + interval;
  const auto check = [&] {
    if (Clock::now() < next) return;
    next = Clock::time_point::max();  // a handler may itself run a job
    const WithGilAgain acquired;
    check_signals();
    next = Clock::now() + interval;
  };
  const detail::Interruption interruption(check);
  return without_gil(work);
}

}  // namespace cem::python
