#include "nashcert/number/formatter.hpp"

#include <fmt/format.h>

#include "nashcert/number/format.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert::detail {

std::string format_real(const Real& x, std::size_t precision, bool is_fixed) {
  if (precision > limits::digits) {
    throw std::format_error(fmt::format("the format precision of a Real is {}; expected at most {}",
                                        precision, limits::digits));
  }
  const int digit_count = static_cast<int>(precision);
  if (!is_fixed) return format_certified_digits(x, std::max(digit_count, 1));
  return x.is_exact() ? format_decimal_places(x, digit_count) : proved_places(x, digit_count);
}

}  // namespace nashcert::detail
