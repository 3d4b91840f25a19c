#include "nashcert/number/format.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Format, EnclosuresAreRoundedOutward) {
  expect_property([](int numerator) {
    const int digits = *rc::gen::inRange(0, 40);
    const Real exact_value = ratio(numerator, 7'000'003);
    const EnclosureText endpoints = format_enclosure(exact_value.to_ball(), digits);
    RC_ASSERT(surely_at_most(parse_real(endpoints.lower), exact_value) &&
              surely_at_most(exact_value, parse_real(endpoints.upper)));
    RC_ASSERT(surely_at_most(parse_real(endpoints.upper) - parse_real(endpoints.lower),
                             negative_power_of_ten(digits)));
  });
  EXPECT_EQ(format_enclosure(ratio(-2, 6), 5).upper, "-1/3");
}

TEST(Format, PrintsOnlyCertifiedDigits) {
  EXPECT_EQ(proved_places(sqrt(Real(2)), 5), "1.41421");
  EXPECT_EQ(proved_places(sqrt(Real(2)).with_error(negative_power_of_ten(4)), 10), "1.414");
  EXPECT_EQ(proved_places(make_real("-0.0666666").to_ball(), 3), "-0.067");
  EXPECT_EQ(proved_places(Real::hull(1, 3), 5).substr(0, 4), "[0.9");
  EXPECT_EQ(format_certified_digits(exp(Real(100))), "2.68812e43");
  EXPECT_EQ(format_certified_digits(exp(Real(-100)), 3), "3.72e-44");
  EXPECT_EQ(format_certified_digits(make_real("9.9999999").to_ball(), 3), "10.00");
  EXPECT_EQ(format_certified_digits(make_real("1234.5").with_error(3)), "1.2e3");
  EXPECT_EQ(format_certified_digits(ratio(1, 3)), "1/3");
  EXPECT_EQ(proved_places(Real::hull(make_real("0.445"), make_real("0.455")), 1), "[0.44, 0.46]");
}

TEST(Format, RoundsUpperBoundsUpAndPrintsInputsLosslessly) {
  EXPECT_EQ(format_upper_bound(make_real("0.11174134")), "0.111742");
  EXPECT_EQ(format_upper_bound(make_real("-0.11174194").to_ball()), "-0.111741");
  EXPECT_EQ(format_upper_bound(exp(Real(-100)), 3), "3.73e-44");
  EXPECT_EQ(format_upper_bound(Real::hull(0, make_real("1234.5")), 2), "1.3e3");
  for (const char* text :
       {"0.000001", "1e-50", "1.2345678e-9", "0.123456789012", "1/3", "0.5", "0", "2e30"}) {
    EXPECT_EQ(format_lossless_number(make_real(text)), text);
  }
}

}  // namespace
}  // namespace nashcert
