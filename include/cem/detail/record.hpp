#pragma once

#include <cstdint>

#include "cem/detail/config.hpp"

namespace cem::detail {

/// How long an episode has been running.
struct Moment {
  std::int64_t step;
  double time;
};

/// One episode on the host.
struct Simulation {
  const float* start = nullptr;     // null: the model draws it
  const float* previous = nullptr;  // the control before the first; null: nearest zero
  const float* controls = nullptr;  // [step][control]; null: a Controller gives them
  Moment moment{};
  int steps = 0;
  float discount = 1;
  std::uint64_t key = 0;  // with `episode`, chooses the start and the process noise
  int episode = 0;
  std::uint32_t normals_used = 0;  // to take up an episode midway
  bool nominal = false;
  bool traced = false;
  bool summed = false;  // each term's discounted sum follows the record; a plain cost is one term
};

/// The floats that describe one episode: its outcome, its final state and then, if it is traced,
/// (state, control, cost, named terms) for each step.
struct RecordLayout {
  int state_size;
  int control_size;
  int term_count;

  static constexpr int cost = 0;
  static constexpr int final_cost = 1;
  static constexpr int success = 2;
  static constexpr int steps = 3;
  static constexpr int violation = 4;
  static constexpr int final_state = 5;

  /// Where a step begins, which is also the length of a record of that many steps.
  [[nodiscard]] CEM_INLINE constexpr int step(int index) const {
    return final_state + state_size + index * (state_size + control_size + 1 + term_count);
  }
  [[nodiscard]] CEM_INLINE constexpr int control(int index) const {
    return step(index) + state_size;
  }
  [[nodiscard]] CEM_INLINE constexpr int step_cost(int index) const {
    return control(index) + control_size;
  }
  [[nodiscard]] CEM_INLINE constexpr int terms(int index) const { return step_cost(index) + 1; }
};

}  // namespace cem::detail
