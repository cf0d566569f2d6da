#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ostream>
#include <string>

#include "cem/cem.hpp"

namespace test {

struct Target {
  cem::Backend backend;
  cem::InstructionSet instruction_set;

  friend std::ostream& operator<<(std::ostream& out, const Target& target) {
    return out << (target.backend == cem::Backend::cuda ? "cuda" : name_of(target.instruction_set));
  }
};

/// A test that runs on every back end and instruction set, and is skipped on those not present.
class OnEveryTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (GetParam().instruction_set > cem::widest_instruction_set())
      GTEST_SKIP() << "this CPU lacks it";
    if (on_gpu() && !cem::gpu_status().available) GTEST_SKIP() << cem::gpu_status().description;
  }

  static bool on_gpu() { return GetParam().backend == cem::Backend::cuda; }

  template <class Options>
  static Options here(Options options = {}) {
    options.backend = GetParam().backend;
    options.instruction_set = GetParam().instruction_set;
    return options;
  }
};

inline auto every_target() {
  using enum cem::InstructionSet;
  return testing::Values(Target{cem::Backend::cpu, baseline}, Target{cem::Backend::cpu, avx2},
                         Target{cem::Backend::cpu, avx512}, Target{cem::Backend::cuda, automatic});
}

/// Matches a function that throws InputError with this in its message.
inline auto is_refused(const std::string& message) {
  return testing::ThrowsMessage<cem::InputError>(testing::HasSubstr(message));
}

}  // namespace test

#define SUITE_ON_EVERY_TARGET(Suite) \
  using Suite = test::OnEveryTarget; \
  INSTANTIATE_TEST_SUITE_P(On, Suite, test::every_target(), testing::PrintToStringParamName())
