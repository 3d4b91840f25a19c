// Each radius bound is a sum of products of non-negative numbers, with at most 12 roundings of
// relative error at most 2^-52 each, in any rounding mode. round_up_bound covers those errors.
// Where a term could underflow, one ulp is added to it. A radius that overflows becomes infinite
// or NaN, and to_real rejects both.

#include "nashcert/number/fixed_ball.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "real_access.hpp"

namespace nashcert {
namespace {

double round_up_bound(double bound) { return bound * (1 + 0x1p-48); }

constexpr long integer_part_limit = 1L << 31;

[[noreturn, gnu::noinline]] void throw_out_of_range(const char* quantity, double value,
                                                    const char* expected_range) {
  throw FixedBall::OutOfRange(
      fmt::format("FixedBall: the {} is {:g}; expected {}", quantity, value, expected_range));
}

}  // namespace

FixedBall::FixedBall(int value)
    : fraction_limb_count_(static_cast<size_t>((working_bits() + 63) / 64)) {
  if (fraction_limb_count_ < 2 || fraction_limb_count_ >= max_limb_count)
    throw_out_of_range("working precision", static_cast<double>(working_bits()), "65 to 768 bits");
  limbs_.fill(0);
  limbs_[fraction_limb_count_] = static_cast<mp_limb_t>(long{value});
}

FixedBall::FixedBall(const Real& x) : FixedBall() {
  const BallView ball(x);
  const arf_struct* input_midpoint = arb_midref(ball.get());
  if (arb_is_finite(ball.get()) == 0 || arf_cmpabs_2exp_si(input_midpoint, 30) > 0)
    throw_out_of_range("midpoint of x", x.estimate(), "a bounded ball with |midpoint| <= 2^30");
  const auto fraction_bits = static_cast<slong>(64 * fraction_limb_count_);
  // The midpoint is 0.d * 2^e for the mantissa d, with e <= 31. The mantissa is aligned with the
  // top of the integer limb and shifted right by 64 - e bits. The truncation error is below one
  // ulp.
  if (arf_cmpabs_2exp_si(input_midpoint, -fraction_bits) >= 0) {
    mp_srcptr mantissa_limbs = nullptr;
    mp_size_t mantissa_size = 0;
    ARF_GET_MPN_READONLY(mantissa_limbs, mantissa_size, input_midpoint);
    const auto shift_bits = static_cast<size_t>(64 - ARF_EXP(input_midpoint));
    const size_t target_limb_count = fraction_limb_count_ + 1 - shift_bits / 64;
    const size_t copied_limb_count =
        std::min(target_limb_count, static_cast<size_t>(mantissa_size));
    Limbs magnitude{};
    for (size_t i = 1; i <= copied_limb_count; ++i)
      magnitude[target_limb_count - i] = mantissa_limbs[static_cast<size_t>(mantissa_size) - i];
    if (shift_bits % 64 != 0)
      mpn_rshift(magnitude.data(), magnitude.data(), static_cast<mp_size_t>(target_limb_count),
                 shift_bits % 64);
    set_magnitude(magnitude.data(), ARF_SGNBIT(input_midpoint) != 0);
  }
  const bool is_integer = x.is_exact() && RealAccess::rational(x)->den == 1;
  mag_struct radius;
  mag_init(&radius);
  mag_mul_2exp_si(&radius, arb_radref(ball.get()), fraction_bits);
  radius_ = round_up_bound(mag_get_d(&radius) + (is_integer ? 0 : 1));  // mag_get_d rounds up.
  mag_clear(&radius);
}

void FixedBall::throw_radius_error(const char* expected_radius) const {
  throw TooWide(
      fmt::format("the enclosure {:g} +/- {:g} is too wide at {} bits of precision; expected {}",
                  estimate(), radius_ * ulp(), working_bits(), expected_radius));
}

Real FixedBall::to_real() const {
  if (!std::isfinite(radius_)) throw_radius_error("a finite radius");
  Limbs buffer;
  const mp_limb_t* magnitude = get_magnitude_limbs(buffer);
  mp_size_t significant_limb_count = limb_count();
  while (significant_limb_count > 0 && magnitude[significant_limb_count - 1] == 0)
    --significant_limb_count;
  Real result;
  arb_struct* ball = RealAccess::convert_to_ball(result);
  if (significant_limb_count > 0)
    arf_set_mpn(arb_midref(ball), magnitude, significant_limb_count, is_negative() ? 1 : 0);
  mag_set_d(arb_radref(ball), radius_);  // mag_set_d rounds up.
  arb_mul_2exp_si(ball, ball, -static_cast<slong>(64 * fraction_limb_count_));
  return result;
}

double FixedBall::ulp() const {
  return std::bit_cast<double>((1023 - 64 * fraction_limb_count_) << 52U);
}

double FixedBall::estimate() const {
  return static_cast<double>(integer_part()) +
         static_cast<double>(static_cast<long>(limbs_[fraction_limb_count_ - 1] >> 11U)) * 0x1p-53;
}

/// Computes the bound from the 32 bits on each side of the binary point, plus 2^-32 for the lower
/// bits. Callers cover its two float64 roundings with round_up_bound.
double FixedBall::bound_magnitude() const {
  const auto leading_bits = static_cast<long>(limbs_[fraction_limb_count_] << 32U |
                                              limbs_[fraction_limb_count_ - 1] >> 32U);
  return (std::abs(static_cast<double>(leading_bits)) + 1) * 0x1p-32;
}

double FixedBall::bound_magnitude_in_ulps() const {
  Limbs buffer;
  const mp_limb_t* magnitude = get_magnitude_limbs(buffer);
  double ulps = 0;
  for (size_t i = fraction_limb_count_ + 1; i-- > 0;)
    ulps = round_up_bound(ulps * 0x1p64 + static_cast<double>(magnitude[i]));
  return ulps;
}

const mp_limb_t* FixedBall::get_magnitude_limbs(Limbs& buffer) const {
  if (!is_negative()) return limbs_.data();
  mpn_neg(buffer.data(), limbs_.data(), limb_count());
  return buffer.data();
}

/// Sets the midpoint to `magnitude`, negated if `negate`. `magnitude` must be below 2^63.
void FixedBall::set_magnitude(const mp_limb_t* magnitude, bool negate) {
  if (negate) {
    mpn_neg(limbs_.data(), magnitude, limb_count());
  } else {
    for (size_t i = 0; i <= fraction_limb_count_; ++i) limbs_[i] = magnitude[i];
  }
  require_range();
}

void FixedBall::require_range() const {
  if (integer_part() >= integer_part_limit || integer_part() < -integer_part_limit)
    throw_out_of_range("result", estimate(), "a value in [-2^31, 2^31)");
}

FixedBall FixedBall::midpoint() const {
  FixedBall point = *this;
  point.radius_ = 0;
  return point;
}

FixedBall compute_symmetric_hull(const FixedBall& a, const FixedBall& b) {
  const double a_bound = round_up_bound(a.bound_magnitude_in_ulps() + a.radius_);
  const double b_bound = round_up_bound(b.bound_magnitude_in_ulps() + b.radius_);
  if (!std::isfinite(a_bound + b_bound))
    (a_bound < b_bound || std::isnan(b_bound) ? b : a).throw_radius_error("a finite bound in ulps");
  FixedBall hull;
  hull.radius_ = std::max(a_bound, b_bound);
  return hull;
}

void FixedBall::widen(const FixedBall& error) {
  radius_ = round_up_bound(radius_ + error.bound_magnitude_in_ulps() + error.radius_);
}

FixedBall& FixedBall::operator+=(const FixedBall& other) {
  mpn_add_n(limbs_.data(), limbs_.data(), other.limbs_.data(), limb_count());
  radius_ = round_up_bound(radius_ + other.radius_);
  require_range();
  return *this;
}

FixedBall& FixedBall::operator-=(const FixedBall& other) {
  mpn_sub_n(limbs_.data(), limbs_.data(), other.limbs_.data(), limb_count());
  radius_ = round_up_bound(radius_ + other.radius_);
  require_range();
  return *this;
}

/// For midpoints a, b and errors d, e, the radius is |d| (|b| + |e|) + |a| |e|, which bounds
/// |(a + d)(b + e) - a b|, plus one ulp for truncating the product.
FixedBall& FixedBall::set_product(const FixedBall& a, const FixedBall& b) {
  radius_ = round_up_bound(a.radius_ * (b.bound_magnitude() + b.radius_ * ulp()) +
                           a.bound_magnitude() * b.radius_ + 1);
  Limbs a_buffer;
  Limbs b_buffer;
  std::array<mp_limb_t, 2 * max_limb_count> product;
  mpn_mul_n(product.data(), a.get_magnitude_limbs(a_buffer), b.get_magnitude_limbs(b_buffer),
            limb_count());
  set_magnitude(product.data() + fraction_limb_count_, a.is_negative() != b.is_negative());
  return *this;
}

/// For midpoints a, b, errors d, e and q = a / b, the radius is (|d| + |q| |e|) / (|b| - |e|),
/// which bounds |(a + d) / (b + e) - q|, plus one ulp for truncating the quotient.
FixedBall operator/(const FixedBall& a, const FixedBall& b) {
  const double divisor_lower_bound = std::abs(b.estimate()) * (1 - 0x1p-48) - 0x1p-50;
  if (!(divisor_lower_bound > 0x1p-31))
    throw_out_of_range("divisor", b.estimate(), "a magnitude above 2^-31");
  const double divisor_radius = b.radius_ * b.ulp();
  if (!(divisor_radius < divisor_lower_bound / 2)) {
    throw TooWide(
        fmt::format("the divisor is {:g} +/- {:g}; expected a radius below half of its magnitude",
                    b.estimate(), divisor_radius));
  }
  const size_t n = a.fraction_limb_count_;
  FixedBall::Limbs buffer;
  std::array<mp_limb_t, 2 * FixedBall::max_limb_count> dividend;
  std::array<mp_limb_t, 2 * FixedBall::max_limb_count> quotient;
  std::fill_n(dividend.data(), n, 0);
  std::copy_n(a.get_magnitude_limbs(buffer), n + 1, dividend.data() + n);
  const mp_limb_t* magnitude = b.get_magnitude_limbs(buffer);
  mpn_tdiv_qr(quotient.data(), dividend.data(), 0, dividend.data(),
              static_cast<mp_size_t>(2 * n + 1), magnitude,
              static_cast<mp_size_t>(magnitude[n] == 0 ? n : n + 1));
  FixedBall q(a, FixedBall::Uninitialised());
  q.set_magnitude(quotient.data(), a.is_negative() != b.is_negative());
  q.radius_ = round_up_bound(
      (a.radius_ + q.bound_magnitude() * b.radius_) / (divisor_lower_bound - divisor_radius) + 1);
  return q;
}

FixedBall exp(const FixedBall& x) { return FixedBall(exp(x.to_real())); }

}  // namespace nashcert
