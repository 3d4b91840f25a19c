#include "nashcert/support/random.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Random, MatchesSplitMix64ReferenceOutput) {
  // The constant is SplitMix64's first output from state 0, and mix_bits(0) is 0.
  EXPECT_EQ(Random(0).draw_uint64(), 0xE220A8397B1DCDAFU);
  EXPECT_NE(Random::derive_seed(1, 0), Random::derive_seed(0, 1));
}

}  // namespace
}  // namespace nashcert
