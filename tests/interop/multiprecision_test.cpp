#include "nashcert/interop/multiprecision.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>
#include <boost/multiprecision/cpp_dec_float.hpp>
#include <boost/multiprecision/cpp_int.hpp>
#include <boost/multiprecision/mpfr.hpp>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

namespace mp = boost::multiprecision;

template <class RationalType>
void expect_exact_rational_conversions() {
  const Real x = ratio(-Integer::power_of_ten(60), 7);
  EXPECT_THAT(from_multiprecision(to_multiprecision<RationalType>(x)), IsExactly(x));
  EXPECT_TRUE(to_multiprecision<RationalType>(ratio(-2, 6)) * 3 == -1);
  const PrecisionScope scope(200);
  const Real root = sqrt(Real(2));
  const auto lower = to_multiprecision<RationalType>(root.lower());
  const auto upper = to_multiprecision<RationalType>(root.upper());
  EXPECT_TRUE(lower * lower < 2 && 2 < upper * upper);
  EXPECT_THAT(from_multiprecision(lower), IsNear(root, 58));
  EXPECT_THAT(capture_error_message([&] { to_multiprecision<RationalType>(root); }),
              HasSubstr("x is an enclosure"));
  EXPECT_THROW(to_multiprecision<RationalType>(Real::infinity()), InputError);
  EXPECT_THROW(to_multiprecision<RationalType>(exp(Real(-100'000'000)).lower()), LimitError);
}

TEST(Multiprecision, ConvertsRationalsAndIntegersExactly) {
  expect_exact_rational_conversions<mp::cpp_rational>();
  expect_exact_rational_conversions<mp::mpq_rational>();
  EXPECT_THAT(from_multiprecision(mp::cpp_int(-12)), IsExactly(-12));
}

template <class FloatType>
void expect_float_conversions() {
  const PrecisionScope scope(400);
  const Real root = -sqrt(Real(2));
  const Real round_trip_value = from_multiprecision(to_multiprecision<FloatType>(root));
  EXPECT_TRUE(round_trip_value.is_exact());
  EXPECT_THAT(round_trip_value, IsNear(root, 48));
  EXPECT_THAT(from_multiprecision(FloatType(0)), IsExactly(0));
  EXPECT_THAT(from_multiprecision(FloatType("1e20")), IsExactly(Integer::power_of_ten(20)));
  EXPECT_TRUE(surely_less(from_multiprecision(to_multiprecision<FloatType>(-Real::infinity())), 0));
  EXPECT_THROW(from_multiprecision(std::numeric_limits<FloatType>::quiet_NaN()), InputError);
  EXPECT_ANY_THROW(from_multiprecision(FloatType("1e9000000")));
}

TEST(Multiprecision, ConvertsBinaryAndDecimalFloats) {
  expect_float_conversions<mp::cpp_bin_float_50>();
#ifndef __clang__  // Boost 1.74's division of decimal floats does not compile with Clang 22.
  expect_float_conversions<mp::cpp_dec_float_50>();
#endif
  expect_float_conversions<mp::mpfr_float_50>();
}

TEST(Multiprecision, ConvertsFractionWhoseNumeratorOverflowsTheFloatType) {
  const Real x = ratio(-3, 4) + negative_power_of_ten(400);
  EXPECT_THAT(from_multiprecision(to_multiprecision<mp::cpp_bin_float_double>(x)), IsNear(x, 14));
}

TEST(Multiprecision, KeepsEveryDigitOfAFloat) {
  const mp::cpp_bin_float_50 one_third = mp::cpp_bin_float_50(1) / 3;
  EXPECT_THAT(from_multiprecision(one_third),
              IsExactly(from_multiprecision(mp::cpp_rational(one_third))));
#ifndef __clang__  // Boost 1.74's parser of decimal floats does not compile with Clang 22.
  EXPECT_THAT(from_multiprecision(mp::cpp_dec_float_50("0.1")), IsExactly(ratio(1, 10)));
#endif
  // This value has a higher precision than the default of its type.
  mp::mpfr_float high_precision_float(1, 300);
  mpfr_nextabove(high_precision_float.backend().data());
  const long bit_count = mpfr_get_prec(high_precision_float.backend().data());
  EXPECT_THAT(from_multiprecision(high_precision_float),
              IsExactly(1 + ratio(1, Integer::from_scaled_double(1, bit_count - 1))));
}

}  // namespace
}  // namespace nashcert
