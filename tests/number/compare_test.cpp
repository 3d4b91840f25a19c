#include "nashcert/number/compare.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Compare, ReturnsUnknownOnlyForOverlappingEnclosures) {
  const Real interval = Real::hull(1, 3);
  EXPECT_EQ(is_less(1, 2), Truth::yes);
  EXPECT_EQ(is_less(2, 2), Truth::no);
  EXPECT_EQ(is_at_most(2, 2), Truth::yes);
  EXPECT_EQ(is_less(interval, 4), Truth::yes);
  EXPECT_EQ(is_less(interval, 0), Truth::no);
  EXPECT_EQ(is_less(interval, 2), Truth::unknown);
  EXPECT_EQ(is_at_most(interval, interval), Truth::unknown);
  EXPECT_EQ(is_equal(interval, 2), Truth::unknown);
  EXPECT_EQ(is_equal(interval, 5), Truth::no);
  EXPECT_EQ(is_equal(max(interval, 2), make_real("2.9")), Truth::unknown);
  EXPECT_EQ(is_equal(min(interval, 2), make_real("1.1")), Truth::unknown);
  EXPECT_EQ(is_equal(sup_norm(Vector{2, -interval}), make_real("2.9")), Truth::unknown);
}

}  // namespace
}  // namespace nashcert
