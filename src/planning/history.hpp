#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cem/random.hpp"
#include "planning/timing.hpp"
#include "search/model_image.hpp"

namespace cem::detail {

/// A problem's clock, and the controls that it has sent.
class History {
 public:
  explicit History(const ModelType& type) : type_(&type), record_(type.record().step(0)) {}

  void reserve(const Timing& timing);
  void reset();

  [[nodiscard]] std::int64_t calls() const { return calls_; }
  [[nodiscard]] bool has_sent() const { return !times_.empty(); }
  [[nodiscard]] std::span<const float> last_sent() const {
    return std::span(controls_).last(type_->control_size());
  }

  /// Replaces the last control or, before the first call, gives the one that has long been in
  /// force.
  void correct(std::span<const float> control);

  /// Begins a call, and returns the moment at which its control will take effect. A call that
  /// never sends one does not count.
  Moment advance(const Timing& timing);
  /// Carries the state through the controls that are still on their way.
  void predict(ModelImage& model, const Timing& timing, float* state);
  /// Ends a call.
  void send(std::span<const float> control);

 private:
  const ModelType* type_;
  std::vector<float> record_;
  std::int64_t calls_ = 0;
  double steps_at_last_send_ = 0;
  double steps_ = 0;
  double time_ = 0;
  std::vector<double> times_;  // at which each control was sent, oldest first
  std::vector<float> controls_;
};

}  // namespace cem::detail
