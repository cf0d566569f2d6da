#pragma once

// From a candidate's numbers to controls that an actuator can follow, for both back ends and for
// the plan that is returned.

#include "cem/detail/search_view.hpp"
#include "cem/math.hpp"
#include "model/choices.hpp"

namespace cem::detail {

/// Steps from one knot to the next. The first and the last step each have one.
CEM_INLINE float knot_spacing(const SearchView& search) {
  return search.knots() > 1
             ? static_cast<float>(search.steps - 1) / static_cast<float>(search.knots() - 1)
             : 1;
}

/// A Catmull-Rom spline. It passes through its knots, so a plan's knots can be read off the plan.
template <class T, class Knots>
CEM_INLINE T spline(const SearchView& search, const Knots& knot, int step) {
  const float position = static_cast<float>(step) / knot_spacing(search);
  const auto whole = static_cast<int>(position);
  const float t = position - static_cast<float>(whole);
  const auto near = [&](int offset) {
    return knot(cem::clamp(whole + offset, 0, search.knots() - 1));
  };
  const T from = near(0), to = near(1);
  const T leaving = (to - near(-1)) * 0.5F, arriving = (near(2) - from) * 0.5F;
  return from + t * t * (3 - 2 * t) * (to - from) +
         t * (1 - t) * ((1 - t) * leaving - t * arriving);
}

/// Calls `write(step, value)` with the nearest values to `wanted(step)` that one control can take.
/// Bounds come before rate limits, if a change of bounds makes the two conflict.
template <class T, class Wanted, class Write>
CEM_INLINE void restrain(const SearchView& search, int problem, int control, const Wanted& wanted,
                         const Write& write) {
  const float low = search.lower[control], high = search.upper[control];
  const int held_steps = search.settings->held_steps;
  // This factor and the term below outweigh rounding, so that the limit holds exactly.
  const float max_change = search.max_change[control] * (1 - 0x1p-21F);
  T value = search.previous_control(problem)[control];
  for (int step = 0; step < search.steps; ++step) {
    if (step == 0 || step >= held_steps) {
      const float change = step == 0 ? max_change * search.given[problem].first_change : max_change;
      const T reach = cem::max(change - cem::abs(value) * 0x1p-23F, 0);
      value = cem::clamp(cem::clamp(wanted(step), value - reach, value + reach), low, high);
      value = nearest_choice(search.choices, search.plan.choices, value);
    }
    write(step, value);
  }
}

template <class T, class Knots, class Write>
CEM_INLINE void shape_control(const SearchView& search, int problem, int control, const Knots& knot,
                              const Write& write) {
  const bool splined = search.knots() < search.steps;
  restrain<T>(
      search, problem, control,
      [&](int step) { return splined ? spline<T>(search, knot, step) : knot(step); }, write);
}

/// If `controls` is the candidates' own table, the refit sees what the model saw.
template <class T>
CEM_INLINE void shape_candidate(const SearchView& search, int problem, int candidate, int control) {
  const std::ptrdiff_t stride = search.plan.control_size * tile_size;
  const float* knots = &search.candidates.at(problem, candidate, control);
  float* controls = &search.controls.at(problem, candidate, control);
  shape_control<T>(
      search, problem, control, [&](int knot) { return T::load(knots + knot * stride); },
      [&](int step, const T& value) { value.store(controls + step * stride); });
}

}  // namespace cem::detail
