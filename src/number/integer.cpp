#include "nashcert/number/integer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace nashcert {
namespace {

double scale_by_power_of_two(double value, long exponent) {
  return std::ldexp(value, static_cast<int>(std::clamp(exponent, -5000L, 5000L)));
}

}  // namespace

Integer Integer::power_of_ten(long exponent) {
  if (exponent <= 18) {
    long power = 1;
    while (exponent-- > 0) power *= 10;
    return power;
  }
  Integer result = 10;
  fmpz_pow_ui(result.raw(), result.raw(), static_cast<unsigned long>(exponent));
  return result;
}

Integer Integer::from_scaled_double(double value, long exponent) {
  if (!std::isfinite(value)) return 0;
  int value_exponent = 0;
  Integer result = std::lround(std::frexp(value, &value_exponent) * 0x1p53);
  const long shift = exponent + value_exponent - 53;
  if (shift >= 0) {
    fmpz_mul_2exp(result.raw(), result.raw(), static_cast<unsigned long>(shift));
  } else {
    fmpz_tdiv_q_2exp(result.raw(), result.raw(), static_cast<unsigned long>(-shift));
  }
  return result;
}

double Integer::to_scaled_double(long exponent) const {
  if (!is_large()) return scale_by_power_of_two(static_cast<double>(value_), exponent);
  long value_exponent = 0;
  const double mantissa = fmpz_get_d_2exp(&value_exponent, &value_);
  return scale_by_power_of_two(mantissa, value_exponent + exponent);
}

std::string Integer::to_string() const {
  if (!is_large()) return std::to_string(value_);
  std::string text(fmpz_sizeinbase(&value_, 10) + 2, '\0');
  fmpz_get_str(text.data(), 10, &value_);
  text.resize(std::strlen(text.c_str()));
  return text;
}

}  // namespace nashcert
