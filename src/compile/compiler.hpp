#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "compile/process.hpp"

namespace cem::detail {

/// The system's C++ compiler, GCC or Clang, and the flags that cemkit_add_model would give it.
class Compiler {
 public:
  /// Takes `$CXX`, or else `c++`. Throws Error if that does not run.
  Compiler();

  /// Changes whenever the same files might compile to something else.
  [[nodiscard]] std::string identity() const;

  /// Each of these begins a command line. Instruction sets count from 0 for the baseline.
  [[nodiscard]] Arguments for_host() const;
  [[nodiscard]] Arguments for_simd(int instruction_set) const;
  [[nodiscard]] Arguments for_gpu() const;
  [[nodiscard]] const Arguments& bare() const { return command_; }

 private:
  [[nodiscard]] Arguments with(std::string_view more_flags) const;
  [[nodiscard]] bool is_clang() const { return version_.find("clang") != std::string::npos; }

  Arguments command_;
  std::string version_;
};

}  // namespace cem::detail
