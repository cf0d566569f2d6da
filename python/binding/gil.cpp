#include "binding/gil.hpp"

#include <unistd.h>

namespace cem::python {
namespace {

thread_local PyThreadState* waiting_state = nullptr;

/// Before 3.14, an exiting interpreter ends a thread that wants the GIL, by an unwinding that no
/// destructor survives. Later ones let it sleep until the process ends, and so does this.
template <class Call>
auto or_sleep_forever(const Call& call) {
  try {
    return call();
  } catch (...) {  // Python's C functions throw nothing else
    while (true) pause();
  }
}

void release() { waiting_state = PyEval_SaveThread(); }

void acquire() {
  or_sleep_forever([] { PyEval_RestoreThread(waiting_state); });
}

}  // namespace

WithoutGil::WithoutGil() { release(); }
WithoutGil::~WithoutGil() { acquire(); }
WithGilAgain::WithGilAgain() { acquire(); }
WithGilAgain::~WithGilAgain() { release(); }

void call_back(nanobind::handle function, nanobind::handle argument) {
  PyObject* result =
      or_sleep_forever([&] { return PyObject_CallOneArg(function.ptr(), argument.ptr()); });
  if (result == nullptr) throw nanobind::python_error();
  Py_DECREF(result);
}

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace cem::python
