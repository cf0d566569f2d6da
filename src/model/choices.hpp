#pragma once

#include <cmath>

#include "cem/math.hpp"

namespace cem::detail {

/// The value itself if there are no choices, or if it is NaN.
template <class T>
CEM_INLINE T nearest_choice(const float* choices, int count, const T& value) {
  T nearest = value;
  T least = INFINITY;
  for (int i = 0; i < count; ++i) {
    const T distance = cem::abs(value - choices[i]);
    nearest = cem::where(distance < least, choices[i], nearest);
    least = cem::min(least, distance);
  }
  return nearest;
}

}  // namespace cem::detail
