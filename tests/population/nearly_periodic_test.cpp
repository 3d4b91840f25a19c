#include "nashcert/population/nearly_periodic.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(NearlyPeriodicSequence, PeriodErrorWidensLaterTermsAndSums) {
  // `u` encloses the sequence 0, 1, 2, ..., whose discounted sum at gamma = 1/2 is 2.
  const NearlyPeriodicSequence u{{0}, 0, 1};
  EXPECT_EQ(is_equal(u.at(7), 7), Truth::unknown);
  EXPECT_EQ(is_equal(u.compute_discounted_sums(ratio(1, 2)).at(0), 2), Truth::unknown);
  EXPECT_EQ(is_equal(u.compute_discounted_sums(ratio(1, 2)).at(10), 22), Truth::unknown);
}

}  // namespace
}  // namespace nashcert
