#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);  // property tests are seeded unless the caller says otherwise
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
