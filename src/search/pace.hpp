#pragma once

#include <algorithm>
#include <array>
#include <chrono>

namespace cem::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point from, Clock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

/// Predicts a duration as the median of the last three, which one interruption does not sway.
class Pace {
 public:
  void add(double seconds) {
    recent_ = {seconds, recent_[0] > 0 ? recent_[0] : seconds,
               recent_[1] > 0 ? recent_[1] : seconds};
  }

  /// With a margin, as it is better to be early than late.
  [[nodiscard]] double seconds() const {
    return 1.2 * std::clamp(recent_[0], std::min(recent_[1], recent_[2]),
                            std::max(recent_[1], recent_[2]));
  }

 private:
  std::array<double, 3> recent_{};
};

}  // namespace cem::detail
