#pragma once

#include <cstdint>
#include <string_view>

#include "base/text.hpp"
#include "cem/error.hpp"

namespace cem::detail {

/// Limits on input, well above real use. docs/reference.md lists them.
namespace limit {
inline constexpr int samples = 1 << 24;
inline constexpr int candidates = 1 << 28;  // over all side-by-side searches
inline constexpr int dimension = 250'000;
inline constexpr int full_covariance_dimension = 2048;
inline constexpr int iterations = 1'000'000'000;
inline constexpr int scenarios = 65'535;
inline constexpr int searches = 4096;
inline constexpr int steps = 1'000'000;
inline constexpr int episodes = 1'000'000'000;
inline constexpr int floats_per_episode = 1 << 25;
inline constexpr int hidden_layers = 64;
inline constexpr int layer_width = 4096;
inline constexpr int batch = 65'535;
inline constexpr int delayed_calls = 10'000;
inline constexpr int extra_candidates = 4096;
inline constexpr double seconds = 1e6;
inline constexpr int grid_side = 100'000;
inline constexpr int table_floats = 1 << 28;
inline constexpr int path_points = 1'000'000;
inline constexpr int members = 256;
inline constexpr int threads = 1024;
inline constexpr int file_bytes = 64'000'000;
inline constexpr int settings_bytes = 100'000;
inline constexpr int settings_dots = 5000;
inline constexpr int json_values = 8'000'000;
inline constexpr int json_parts = 500'000;  // keys, strings, arrays and objects
inline constexpr int nesting = 32;
inline constexpr double spread = 1e3;
inline constexpr double magnitude = 1e15;  // so that sums of squares stay finite in a float
}  // namespace limit

/// Every refusal names the thing, its value and the rule.
template <class Value, class... Rule>
[[noreturn]] void refuse(std::string_view name, const Value& value, const Rule&... rule) {
  throw InputError(concat(name, " is ", value, ", but must be ", rule...));
}

/// Includes both ends, and refuses NaN.
template <class Value, class Low, class High>
void require_between(std::string_view name, Value value, Low low, High high) {
  if (!(value >= low && value <= high)) refuse(name, value, "between ", low, " and ", high);
}

template <class Value, class High>
void require_positive(std::string_view name, Value value, High high) {
  if (!(value > 0 && value <= high)) refuse(name, value, "above 0 and at most ", high);
}

/// Runs `action`, and puts `place` before the message of any InputError.
template <class Action>
auto with_context(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(concat(place, ": ", error.what()));
  }
}

}  // namespace cem::detail
