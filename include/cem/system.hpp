#pragma once

// What this build and this machine offer, and the names that text uses for each choice.

#include <array>
#include <string>
#include <string_view>

#include "cem/options.hpp"

namespace cem {

std::string_view version();

struct GpuStatus {
  bool available = false;
  /// The device's name, or why none can be used.
  std::string description;
};
GpuStatus gpu_status();

InstructionSet widest_instruction_set();
int available_cores();

/// The names of an enumeration's values, in order.
constexpr auto names(Backend /*tag*/) { return std::array{"auto", "cpu", "cuda"}; }
constexpr auto names(InstructionSet /*tag*/) {
  return std::array{"auto", "baseline", "avx2", "avx512"};
}
constexpr auto names(Covariance /*tag*/) { return std::array{"diagonal", "full"}; }
constexpr auto names(NoiseSchedule /*tag*/) { return std::array{"constant", "decreasing"}; }
constexpr auto names(Method /*tag*/) { return std::array{"cem", "icem", "mppi"}; }
constexpr auto names(Risk /*tag*/) { return std::array{"mean", "worst", "cvar"}; }
constexpr auto names(Activation /*tag*/) {
  return std::array{"leaky_relu", "relu", "linear", "tanh", "silu"};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names(value).at(static_cast<std::size_t>(value));
}

}  // namespace cem
