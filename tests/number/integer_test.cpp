#include "nashcert/number/integer.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Integer, AddsAndSubtractsAcrossInlineStorageLimit) {
  const Integer inline_limit = Integer::from_scaled_double(1, 62);
  for (const int sign : {1, -1}) {
    const Integer inline_value = sign * (inline_limit - 1);
    EXPECT_EQ((inline_value + inline_value).to_string(),
              (sign * Integer::from_scaled_double(1, 63) - 2 * sign).to_string());
    EXPECT_EQ(inline_value - (0 - inline_value) - inline_value, inline_value);
  }
}

}  // namespace
}  // namespace nashcert
