#pragma once

// Compiles rollouts at run time. None of this needs a GPU.

#include <string>
#include <string_view>
#include <vector>

namespace cem::detail {

inline constexpr const char* rollout_entry = "cemkit_rollout";

/// Every input to a compilation.
struct Program {
  std::string compiler;
  std::vector<std::string> options;
  std::string source;
};

struct Compiled {
  std::string cubin;
  std::string log;
};

/// Throws Error if NVRTC is missing or cannot compile for this architecture, such as 90.
void require_nvrtc_support(int architecture);

Program rollout_program(std::string_view source, std::string_view kernel, int architecture);

/// Throws Error with the compiler's log.
Compiled compile(const Program& program);

}  // namespace cem::detail
