#include "planning/history.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cem::detail {

void History::reserve(const Timing& timing) {
  // Calls may come at twice their usual rate.
  const auto count = static_cast<std::size_t>(2 * timing.delay_steps / timing.period_steps) + 4;
  times_.reserve(count);
  controls_.reserve(count * type_->control_size());
}

void History::reset() {
  calls_ = 0;
  steps_ = time_ = 0;
  times_.clear();
  controls_.clear();
}

void History::correct(std::span<const float> control) {
  if (!has_sent()) {
    times_.push_back(-std::numeric_limits<double>::infinity());
    controls_.resize(control.size());
  }
  std::ranges::copy_backward(control, controls_.end());
}

Moment History::advance(const Timing& timing) {
  if (calls_ > 0) {
    steps_ = steps_at_last_send_ + timing.elapsed_steps;
    time_ = times_.back() + timing.elapsed;
  }
  // The oldest control that still matters is the one in force now.
  const auto pending = std::ranges::find_if(
      times_, [&](double sent) { return timing.delay > 0 && sent > time_ - timing.delay; });
  const std::ptrdiff_t spent = std::max<std::ptrdiff_t>(pending - times_.begin() - 1, 0);
  times_.erase(times_.begin(), times_.begin() + spent);
  controls_.erase(controls_.begin(), controls_.begin() + spent * type_->control_size());
  return {std::llround(steps_ + timing.delay_steps), time_ + timing.delay};
}

void History::predict(ModelImage& model, const Timing& timing, float* state) {
  const Field* dt = dt_field(*type_);
  const int size = type_->control_size();
  const float* control = controls_.data();
  const float* previous = control;
  const auto hold = [&](int /*step*/, const float* /*state*/, float* to) {
    std::copy_n(control, size, to);
  };
  const Controller controller = hold;
  double done = 0;  // steps from now
  const auto step = [&](int count) {
    const Simulation simulation{.start = state,
                                .previous = previous,
                                .moment = {std::llround(steps_ + done), time_ + done * timing.dt},
                                .steps = count,
                                .nominal = true};
    type_->simulate(model.host().data(), simulation, &controller, record_.data());
    std::copy_n(&record_[RecordLayout::final_state], type_->state_size(), state);
    previous = control;
  };

  for (std::size_t i = 0; i < times_.size(); ++i, control += size) {
    const double replaced = i + 1 < times_.size() ? times_[i + 1] : time_;
    const double until = in_steps(replaced + timing.delay - time_, timing.dt);
    const double steps = in_steps((dt != nullptr ? until : std::round(until)) - done, 1);
    const double whole = std::floor(steps);
    if (whole > 0) step(static_cast<int>(whole));
    done += whole;
    if (steps == whole || dt == nullptr) continue;
    // A control that lasts part of a step gets a shorter one.
    std::byte* field = model.host_bytes() + dt->offset;
    dt->write(field, (steps - whole) * timing.dt);
    step(1);
    dt->write(field, timing.dt);
    done += steps - whole;
  }
}

void History::send(std::span<const float> control) {
  ++calls_;
  steps_at_last_send_ = steps_;
  if (times_.back() != time_) {
    times_.push_back(time_);
    controls_.resize(controls_.size() + control.size());
  }
  correct(control);
}

}  // namespace cem::detail
