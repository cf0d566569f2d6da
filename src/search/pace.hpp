#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>

namespace cem::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point from, Clock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

/// The last three values of something timed. One interruption does not sway their median.
template <class Value>
class Recent {
 public:
  void add(const Value& value) {
    values_ = empty_ ? std::array{value, value, value} : std::array{value, values_[0], values_[1]};
    empty_ = false;
  }

  [[nodiscard]] bool empty() const { return empty_; }

  template <class Measure = std::identity>
  [[nodiscard]] double median(const Measure& measure = {}) const {
    const double a = measure(values_[0]), b = measure(values_[1]), c = measure(values_[2]);
    return std::clamp(a, std::min(b, c), std::max(b, c));
  }

 private:
  std::array<Value, 3> values_{};
  bool empty_ = true;
};

/// Learns how long an iteration takes: a fixed time, which is most of it on a GPU, and a time for
/// each candidate beyond the `fewest`.
class Pace {
 public:
  explicit Pace(int fewest) : fewest_(fewest) {}

  void add(int population, double seconds) {
    if (population > fewest_) {
      larger_.add({population, seconds});
    } else {
      fixed_.add(seconds);
    }
  }

  /// The population to use, at most `wanted`, when this much time is left.
  [[nodiscard]] int affordable(int wanted, double seconds) const {
    if (larger_.empty() || wanted <= fewest_) return wanted;
    const double fixed = fixed_.median();
    const double each = larger_.median(
        [&](const Timed& one) { return (one.seconds - fixed) / (one.population - fewest_); });
    // A slope that comes from small populations says little about much larger ones.
    const double trusted = std::min<double>(
        wanted, 2 * larger_.median([](const Timed& one) { return one.population; }));
    // If the fixed time alone is late, starving the search would gain almost nothing.
    const double spare = std::max(seconds - fixed, fixed / 4);
    const bool fits = 1.05 * each * (trusted - fewest_) <= spare;
    return static_cast<int>(fits ? trusted : fewest_ + 0.8 * spare / each);
  }

 private:
  struct Timed {
    int population;
    double seconds;
  };

  int fewest_;
  Recent<double> fixed_;
  Recent<Timed> larger_;
};

}  // namespace cem::detail
