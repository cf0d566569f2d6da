#pragma once

// Lets a host with signals of its own, such as Python, end a long job from the thread that runs it.

#include <utility>

#include "cem/detail/function_ref.hpp"

namespace cem::detail {

/// For its lifetime, this thread's jobs call `check` wherever they can stop. It throws to stop
/// them.
class Interruption {
 public:
  /// `check` must outlive it.
  explicit Interruption(FunctionRef<void()> check)
      : check_(check), outer_(std::exchange(current, this)) {}
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { current = outer_; }

  static void point() {
    if (current != nullptr) current->check_();
  }

 private:
  static inline thread_local const Interruption* current = nullptr;

  FunctionRef<void()> check_;
  const Interruption* outer_;
};

}  // namespace cem::detail
