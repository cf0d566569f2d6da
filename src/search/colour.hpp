#pragma once

namespace cem::detail {

/// Writes the filter that `place_coloured` applies, for noise whose power falls as
/// frequency^-exponent over `length` values.
void design_colour(double exponent, int length, float* filter);

}  // namespace cem::detail
