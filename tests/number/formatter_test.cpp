#include "nashcert/number/formatter.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Formatter, PrintsExactNumbers) {
  EXPECT_EQ(std::format("{} {:.4f} {:.0f}", ratio(1, 3), ratio(-2, 3), ratio(7, 4)),
            "1/3 -0.6667 2");
  EXPECT_EQ(std::format("{}", Vector{1, ratio(1, 3)}), "[1, 1/3]");
  EXPECT_EQ(std::format("{0} {0:.2f}", Real::infinity()), "inf inf");
}

TEST(Formatter, PrintsOnlyCertifiedDigits) {
  const PrecisionScope scope(128);
  const Real root = sqrt(Real(200));
  EXPECT_EQ(std::format("{0} {0:.5f} {0:.5} {0:.5g}", root),
            "14.142135623730950488 14.14214 14.142 14.142");
  EXPECT_EQ(std::format("{:.10f}", root.with_error(negative_power_of_ten(4))), "14.142");
}

TEST(Formatter, AlignsAndTakesNestedArguments) {
  const Real x = ratio(1, 8);
  EXPECT_EQ(std::format("[{0:6.2f}|{0:<6.1f}|{0:*^8.3f}]", x + ratio(1, 1000)),
            "[  0.13|0.1   |*0.126**]");
  EXPECT_EQ(std::format("{:{}.{}f}<", x, 7, 4), " 0.1250<");
  EXPECT_EQ(std::format("{1:.{0}f}", 3, x), "0.125");
}

TEST(Formatter, RejectsInvalidSpecifications) {
  const Real x = 1;
  const int negative_count = -1;
  for (const char* format_string :
       {"{:d}", "{:.f}", "{:08}", "{:.99999f}", "{:.{}f}", "{0:.{1f}"}) {
    EXPECT_THROW(
        std::ignore = std::vformat(format_string, std::make_format_args(x, negative_count)),
        std::format_error)
        << format_string;
  }
}

}  // namespace
}  // namespace nashcert
