#include <bit>
#include <charconv>
#include <cmath>

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Parse, ParsesLiteralsExactly) {
  EXPECT_THAT(make_real("0.1"), IsExactly(ratio(1, 10)));
  EXPECT_THAT(make_real(" -1.5E+2 "), IsExactly(-150));
  EXPECT_THAT(make_real("1/-2"), IsExactly(ratio(-1, 2)));
  EXPECT_THAT(make_real("010"), IsExactly(10));
  EXPECT_THAT(make_real(".5/0.25"), IsExactly(2));
  EXPECT_THAT(make_real("123456789012345678901234567890e-29") * Integer::power_of_ten(28),
              IsExactly(make_real("12345678901234567890123456789")));
  EXPECT_THAT(Real(to_shortest_decimal(0.1F).value), IsExactly(ratio(1, 10)));
}

TEST(Parse, ShortestDecimalMatchesToChars) {
  const auto expect_matches_to_chars = [](auto x) {
    if (!std::isfinite(x)) return;
    std::array<char, 40> text{};
    std::to_chars(text.data(), &text.back(), x, std::chars_format::scientific);
    EXPECT_THAT(Real(to_shortest_decimal(x).value), IsExactly(make_real(text.data())))
        << text.data();
  };
  Random random(3);
  for (int exponent = -1075; exponent < 1024; ++exponent) {
    expect_matches_to_chars(std::ldexp(1.0, exponent));
    expect_matches_to_chars(std::ldexp(1.0F, exponent / 7));
    expect_matches_to_chars(std::bit_cast<double>(random.draw_uint64()));
    expect_matches_to_chars(std::bit_cast<float>(static_cast<std::uint32_t>(random.draw_uint64())));
  }
}

TEST(Parse, RejectsInvalidLiterals) {
  for (const char* text : {"", "-", ".", "1e", "1/", "0x10", "1 2", "nan", "1//2", "1,5"}) {
    EXPECT_THAT(capture_error_message([&] { parse_real(text); }), HasSubstr("is not a number"))
        << text;
  }
  EXPECT_THAT(capture_error_message([] { parse_real("1/0"); }), HasSubstr("divides by zero"));
  EXPECT_THAT(capture_error_message([] { parse_real("1e999999999999"); }), HasSubstr("limit"));
  EXPECT_THAT(capture_error_message([] { parse_real(std::string(3'000'000, '1')); }),
              HasSubstr("limit"));
  EXPECT_THAT(capture_error_message([] { to_shortest_decimal(std::nan("")); }),
              HasSubstr("not a finite"));
  EXPECT_THAT(capture_error_message([] { parse_count("1.5"); }), HasSubstr("not an integer"));
}

TEST(Parse, ShortestDecimalRoundTrips) {
  expect_property([] {
    const auto x =
        std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    RC_PRE(std::isnormal(x));
    RC_ASSERT(to_nearest_double(Real(to_shortest_decimal(x).value)) == x);
  });
}

}  // namespace
}  // namespace nashcert
