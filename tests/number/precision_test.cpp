#include "nashcert/number/precision.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Precision, DoublesUntilSuccessOrPrecisionLimit) {
  const auto compute_difference_quotient = [] {
    const Real x = (exp(negative_power_of_ten(200)) - 1) * Integer::power_of_ten(200);
    require_digits(x, 30);
    return x;
  };
  EXPECT_THAT(with_rising_precision(30, compute_difference_quotient), IsNear(1, 30));
  EXPECT_THAT(capture_error_message<LimitError>(
                  [] { with_rising_precision(5, [] { require_digits(Real::hull(0, 1), 5); }); }),
              HasSubstr("precision limit"));
}

TEST(Precision, RetryEndsAtMaxPrecisionOrStopPredicate) {
  std::vector<long> precisions;
  const auto record_precision_and_throw = [&](long precision) {
    precisions.push_back(precision);
    throw TooWide();
  };
  EXPECT_THROW(retry_with_doubled_precision(3, 20, record_precision_and_throw), TooWide);
  EXPECT_THAT(precisions, ::testing::ElementsAre(3, 6, 12, 20));
  precisions.clear();
  const auto should_stop = [](long precision) { return precision > 6; };
  EXPECT_THROW(retry_with_doubled_precision(3, 20, record_precision_and_throw, should_stop),
               TooWide);
  EXPECT_THAT(precisions, ::testing::ElementsAre(3, 6));
}

TEST(Precision, ExactSizeLimitDependsOnUse) {
  const PrecisionScope scope(192);
  const auto make_integer = [](long bit_count) {
    return Real(Integer::from_scaled_double(1, bit_count - 2));
  };
  EXPECT_TRUE(make_integer(192).to_compact().is_exact());
  EXPECT_FALSE(make_integer(193).to_compact().is_exact());
  EXPECT_TRUE(enclose_if_oversized(make_integer(4096)).is_exact());
  EXPECT_FALSE(enclose_if_oversized(make_integer(4097)).is_exact());
  EXPECT_TRUE(pow(make_integer(64), 1024).is_exact());
  EXPECT_FALSE(pow(make_integer(64), 1025).is_exact());
  const PrecisionScope higher_precision_scope(4096);
  EXPECT_TRUE(enclose_if_oversized(make_integer(8192)).is_exact());
  EXPECT_FALSE(enclose_if_oversized(make_integer(8193)).is_exact());
}

}  // namespace
}  // namespace nashcert
