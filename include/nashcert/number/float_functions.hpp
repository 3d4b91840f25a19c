/// @file
/// Float64 exp and log with proved error bounds, which the system's libm does not provide.
///
/// In this file, u = 2^-53 is the unit roundoff.

#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace nashcert {

/// Computes the exponential with a proved error bound.
///
/// The reduced argument r = t - k ln 2 has |r| < 0.35 and an error below 202 u. The truncation
/// error of the series is below u. Each term undergoes at most 27 roundings, and the terms'
/// absolute values sum to at most e^0.7 times the result.
/// @param t The exponent, in [-100, 0].
/// @return e^t, with a relative error below 300 u.
inline double bounded_exp(double t) {
  constexpr auto coefficients = [] {
    std::array<double, 14> inverse_factorials{};
    double factorial = 1;
    for (std::size_t j = 0; j < inverse_factorials.size(); factorial *= static_cast<double>(++j))
      inverse_factorials[j] = 1 / factorial;
    return inverse_factorials;
  }();
  const auto k = static_cast<std::int64_t>(t * std::numbers::log2e - 0.5);
  const double r = t - static_cast<double>(k) * std::numbers::ln2;
  double series = 0;
  for (std::size_t j = coefficients.size(); j-- > 0;) series = series * r + coefficients[j];
  return series * std::bit_cast<double>((k + 1023) << 52);
}

/// Computes the natural logarithm with a proved error bound.
///
/// With y = m 2^k and 0.7 <= m < 1.4, ln m = 2 artanh z for z = (m - 1) / (m + 1), and |z| <
/// 0.177. The truncation error of the series is below u. Its terms have one sign, sum to less
/// than 0.36 in absolute value, and undergo at most 80 roundings, including those of z. The
/// product k ln 2 undergoes two roundings, and the final sum one.
/// @param y A positive normal float.
/// @return ln y, with an absolute error below 32 u (1 + |ln y|).
inline double bounded_log(double y) {
  int k = 0;
  double m = std::frexp(y, &k);
  if (m < 0.7) {
    m *= 2;
    --k;
  }
  const double z = (m - 1) / (m + 1);
  double series = 0;
  for (int j = 21; j > 0; j -= 2) series = series * (z * z) + 2.0 / j;
  return k * std::numbers::ln2 + z * series;
}

}  // namespace nashcert
