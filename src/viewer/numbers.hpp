#pragma once

// Numbers as the page takes them. JSON has null for NaN and infinity, which a plot leaves as a gap.

#include <span>

#include "base/json.hpp"

namespace cem::detail {

/// To six digits, which is finer than any screen and halves the page. A large number keeps
/// more, as what moves may sit on top of an offset.
double shortened(double value);

template <class Numbers>
Json shortened_array(const Numbers& numbers) {
  Json array = Json::array();
  for (const double number : numbers) array.push_back(shortened(number));
  return array;
}

/// Of the finite values; null if there are too few to be worth a plot.
Json histogram(std::span<const float> values, bool logarithmic);

}  // namespace cem::detail
