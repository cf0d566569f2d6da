#pragma once

// nanobind's guards abort the process if the interpreter exits while a daemon thread is in a call.

#include <nanobind/nanobind.h>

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

}  // namespace cem::python
