#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Property tests are seeded and quick, unless the caller sets RC_PARAMS.
  setenv("RC_PARAMS", "seed=1 max_success=40", 0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
