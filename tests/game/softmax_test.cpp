#include "nashcert/game/softmax.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Softmax, HandlesLargeLogitsAndKeepsTiesExact) {
  EXPECT_TRUE(are_near(softmax({1'000'000, 1'000'000 + log(Real(3))}),
                       {make_real("1/4"), make_real("3/4")}, 40));
  EXPECT_TRUE(are_equal(softmax({7, 7}), make_uniform_distribution(2)));
  EXPECT_THROW(softmax({0, Real::hull(-9, -1)}), TooWide);
}

}  // namespace
}  // namespace nashcert
