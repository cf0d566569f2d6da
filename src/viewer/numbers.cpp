#include "viewer/numbers.hpp"

#include <algorithm>

namespace cem::detail {

double shortened(double value) {
  const std::string digits = with_digits(value, std::abs(value) < 1e4 ? 6 : 9);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

Json histogram(std::span<const float> values, bool logarithmic) {
  constexpr std::size_t fewest_values = 10;
  std::vector<double> places;
  for (const double value : values) {
    const double place = logarithmic ? std::log(value) : value;
    if (std::isfinite(place)) places.push_back(place);
  }
  if (places.size() < fewest_values) return nullptr;
  const auto [low, high] = std::ranges::minmax(places);
  if (low == high) return nullptr;

  const int bins = std::clamp(static_cast<int>(std::sqrt(places.size())), 8, 40);
  std::vector<std::int64_t> counts(bins);
  for (const double place : places)
    ++counts[std::min(static_cast<int>((place - low) / (high - low) * bins), bins - 1)];
  std::vector<double> edges;
  for (int i = 0; i <= bins; ++i) {
    const double edge = low + (high - low) * i / bins;
    edges.push_back(logarithmic ? std::exp(edge) : edge);
  }
  return {{"edges", edges}, {"counts", counts}, {"log", logarithmic}};
}

}  // namespace cem::detail
