#include "search/colour.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "search/sampling.hpp"

namespace cem::detail {

void design_colour(double exponent, int length, float* filter) {
  // The spectrum is level below one cycle in `length`. It is sampled at half cycles, so that the
  // end of a plan is not tied to its start.
  std::array<double, colour_order + 1> covariance{};
  const int highest = std::max(length, colour_order + 1);
  for (int frequency = 0; frequency <= highest; ++frequency) {
    const double power =
        std::pow(std::max(frequency, 2), -exponent) * (frequency % highest == 0 ? 1 : 2);
    for (int lag = 0; lag <= colour_order; ++lag)
      covariance[lag] += power * std::cos(pi * frequency * lag / highest);
  }

  // Levinson-Durbin gives the best predictor of each order, and the variance that it leaves.
  std::array<double, colour_order + 1> weights{};
  double left = 1;
  for (int order = 0; order <= colour_order; ++order) {
    if (order > 0) {
      double missed = covariance[order];
      for (int lag = 1; lag < order; ++lag) missed -= weights[lag] * covariance[order - lag];
      const double reflection = missed / covariance[0] / left;
      const auto shorter = weights;
      for (int lag = 1; lag < order; ++lag) weights[lag] -= reflection * shorter[order - lag];
      weights[order] = reflection;
      left *= 1 - reflection * reflection;
    }
    weights[0] = std::sqrt(left);
    for (const double weight : weights) *filter++ = static_cast<float>(weight);
  }
}

}  // namespace cem::detail
