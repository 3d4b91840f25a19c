#include <boost/multiprecision/mpfr.hpp>

#include "nashcert/number/rational.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

using ReferenceFloat = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<400>,
                                                     boost::multiprecision::et_off>;

/// Returns true if `x` contains `expected`, which is accurate to 400 digits, and the width of
/// `x` is at most 2^-bits (1 + |expected|).
bool is_tight_enclosure(const Real& x, const ReferenceFloat& expected, long bits) {
  const Integer scale = Integer::power_of_ten(300);
  const ReferenceFloat inverse_scale = 1 / ReferenceFloat(scale.to_string());
  const ReferenceFloat lower_bound =
      ReferenceFloat(x.floor_scaled(scale).to_string()) * inverse_scale;
  const ReferenceFloat upper_bound =
      ReferenceFloat(x.ceil_scaled(scale).to_string()) * inverse_scale;
  const ReferenceFloat reference_error = inverse_scale / 1000;
  return lower_bound <= expected + reference_error && expected - reference_error <= upper_bound &&
         upper_bound - lower_bound <= ldexp(abs(expected) + 1, static_cast<int>(-bits));
}

TEST(Real, FunctionsEncloseMpfrResultsTightly) {
  expect_property([] {
    const long bits = *rc::gen::inRange(64L, 900L);
    const long numerator = *rc::gen::inRange(1L, 100'000L);
    const long denominator = *rc::gen::inRange(2'000L, 100'000L);
    const PrecisionScope scope(bits);
    const Real x = ratio(numerator, denominator);
    const ReferenceFloat X = ReferenceFloat(numerator) / denominator;
    RC_ASSERT(is_tight_enclosure(exp(x), exp(X), bits - 10));
    RC_ASSERT(is_tight_enclosure(log(x), log(X), bits - 10));
    RC_ASSERT(is_tight_enclosure(sqrt(x), sqrt(X), bits - 10));
    RC_ASSERT(is_tight_enclosure((exp(-x) - x) / (sqrt(x) + 1) * x,
                                 (exp(-X) - X) / (sqrt(X) + 1) * X, bits - 12));
    RC_ASSERT(is_tight_enclosure(dot(Vector(40, exp(-x)), Vector(40, sqrt(x))),
                                 40 * exp(-X) * sqrt(X), bits - 14));
    RC_ASSERT(is_tight_enclosure(pow(1 / (1 + x), 5000), pow(1 / (1 + X), 5000), bits - 20));
  });
}

TEST(Real, TightnessCheckRejectsShiftedOrWideEnclosure) {
  EXPECT_FALSE(
      is_tight_enclosure(exp(Real(1)) + negative_power_of_ten(50), exp(ReferenceFloat(1)), 100));
  EXPECT_FALSE(is_tight_enclosure(exp(Real(1)).with_error(negative_power_of_ten(20)),
                                  exp(ReferenceFloat(1)), 100));
}

TEST(Real, RationalArithmeticMatchesBoost) {
  expect_property([](long a, long b, long c) {
    RC_PRE(b != 0 && c != 0);
    const Real x = (ratio(a, b) + c) * ratio(b, c) - ratio(a, c) / b;
    RC_ASSERT(to_rational(x.to_fraction()) ==
              (to_rational(a, b) + c) * to_rational(b, c) - to_rational(a, c) / b);
  });
  EXPECT_EQ(to_rational(1, -2), Rational(-1) / 2);
  EXPECT_THROW(to_rational(1, 0), std::domain_error);
}

TEST(Real, RationalResultsStayExact) {
  EXPECT_THAT(exp(Real(0)), IsExactly(1));
  EXPECT_THAT(log(Real(1)), IsExactly(0));
  EXPECT_THAT(sqrt(make_real("9/4")), IsExactly(make_real("3/2")));
  EXPECT_THAT(0 * exp(Real(1)), IsExactly(0));
  EXPECT_THAT(pow(0, 0), IsExactly(1));
  EXPECT_FALSE(sqrt(make_real("2/9")).is_exact());
}

TEST(Real, DomainErrorsThrow) {
  EXPECT_THROW(ratio(1, 0), std::domain_error);
  EXPECT_THROW(log(Real(0)), std::domain_error);
  EXPECT_THROW(sqrt(Real(-1)), std::domain_error);
  EXPECT_THROW(exp(Real(1)).to_fraction(), std::logic_error);
}

TEST(Real, PossiblyUndefinedOperationThrowsTooWide) {
  const Real zero_enclosure = log(Real(2)) - log(Real(2));
  EXPECT_THROW(1 / zero_enclosure, TooWide);
  EXPECT_THROW(0 / zero_enclosure, TooWide);
  EXPECT_THROW(log(abs(zero_enclosure)), TooWide);
  EXPECT_THROW(sqrt(zero_enclosure - negative_power_of_ten(90)), TooWide);
  for (const Real& nonnegative_enclosure :
       {abs(zero_enclosure), square(zero_enclosure), pow(zero_enclosure, 4), max(zero_enclosure, 0),
        squared_norm(Vector(3, zero_enclosure))}) {
    EXPECT_THAT(sqrt(sqrt(nonnegative_enclosure)), IsNear(0, 10));
  }
}

TEST(Real, IntegerBoundsRoundOutward) {
  const Real minus_one_third = ratio(-1, 3);
  for (const Real& x : {minus_one_third, minus_one_third.to_ball()}) {
    EXPECT_EQ(x.floor_scaled(100).to_string(), "-34");
    EXPECT_EQ(x.ceil_scaled(100).to_string(), "-33");
  }
}

}  // namespace
}  // namespace nashcert
