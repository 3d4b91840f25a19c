#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=2021 max_success=60", 0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
