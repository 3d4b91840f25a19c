#include "nashcert/number/real.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <stdexcept>

#include "nashcert/support/float_environment.hpp"
#include "real_access.hpp"

namespace nashcert {
namespace {

bool is_one(const Real& x) { return x.is_exact() && fmpq_is_one(RealAccess::rational(x)) != 0; }

/// Returns the endpoint of `x` that `get_bound` selects, as a ball of radius zero, or `x` itself if
/// it is exact. Throws TooWide if `x` is infinite or unbounded.
Real get_endpoint(const Real& x, void (*get_bound)(arf_struct*, const arb_struct*, slong)) {
  if (x.is_exact()) return x;
  Real endpoint;
  arb_struct* ball = RealAccess::convert_to_ball(endpoint);
  if (arb_is_finite(RealAccess::ball(x)) == 0) {
    throw TooWide(fmt::format(
        "cannot compute an endpoint of {} at {} bits of precision; expected a bounded enclosure",
        describe_ball(x), working_bits()));
  }
  get_bound(arb_midref(ball), RealAccess::ball(x), working_bits() + 64);
  return endpoint;
}

Integer round_point_to_integer(const Real& point, arf_rnd_t direction) {
  const arf_struct* value = arb_midref(RealAccess::ball(point));
  constexpr long max_binary_exponent = 1L << 24;
  if (arf_cmpabs_2exp_si(value, max_binary_exponent) > 0) {
    throw TooWide(fmt::format(
        "cannot round an endpoint of magnitude 2^{:.0f} to an integer; expected at most 2^{}",
        point.estimate_log2(), max_binary_exponent));
  }
  Integer result;
  arf_get_fmpz(result.raw(), value, direction);
  return result;
}

// The Python bindings raise ZeroDivisionError for a message that starts with "division by zero".
[[noreturn, gnu::noinline]] void throw_zero_denominator_error(const Integer& numerator) {
  throw std::domain_error(
      fmt::format("division by zero: the numerator is {:g} and the denominator is 0; expected a "
                  "nonzero denominator",
                  numerator.to_double()));
}

[[noreturn, gnu::noinline]] void throw_zero_divisor_error(const Real& dividend) {
  throw std::domain_error(fmt::format(
      "division by zero: the dividend is {:g} and the divisor is 0; expected a nonzero divisor",
      dividend.estimate()));
}

}  // namespace

std::string describe_ball(const Real& x) {
  return fmt::format("{:g} +/- {:g}", x.estimate(), x.width().estimate() / 2);
}

Real::Real(const Fraction& value) : Real() {
  if (value.denominator.is_zero()) throw_zero_denominator_error(value.numerator);
  fmpq_set_fmpz_frac(&rational_, value.numerator.raw(), value.denominator.raw());
}

Real::Real(const Real& other) : is_exact_(other.is_exact_) {
  require_memory();
  if (is_exact_) {
    fmpz_init_set(&rational_.num, &other.rational_.num);
    fmpz_init_set(&rational_.den, &other.rational_.den);
  } else {
    arb_init(&ball_);
    arb_set(&ball_, &other.ball_);
  }
}

Real& Real::operator=(const Real& other) {
  if (is_exact_ || other.is_exact_) return *this = Real(other);
  if (this != &other) arb_set(&ball_, &other.ball_);
  return *this;
}

Real Real::from_double(double value) {
  const DefaultFloatScope float_scope;
  if (!std::isfinite(value))
    throw std::domain_error(
        fmt::format("from_double: value is {}; expected a finite number", value));
  Real point;
  arb_set_d(RealAccess::convert_to_ball(point), value);
  Real result;
  arf_get_fmpq(&result.rational_, arb_midref(&point.ball_));
  return result;
}

Real Real::infinity() {
  Real result;
  arb_pos_inf(RealAccess::convert_to_ball(result));
  return result;
}

Real Real::hull(const Real& a, const Real& b) {
  if (a.is_exact_ && b.is_exact_ && fmpq_equal(&a.rational_, &b.rational_) != 0) return a;
  return call_arb(arb_union, a, b);
}

Fraction Real::to_fraction() const {
  if (!is_exact_)
    throw std::logic_error("to_fraction: an exact number is needed, not an enclosure; got " +
                           describe_ball(*this));
  return {Integer(&rational_.num), Integer(&rational_.den)};
}

long Real::size_in_bits() const {
  if (!is_exact_) return working_bits();
  return static_cast<long>(fmpz_bits(&rational_.num) + fmpz_bits(&rational_.den));
}

Real Real::to_ball() const {
  Real result = *this;
  if (!is_zero()) RealAccess::convert_to_ball(result);
  return result;
}

Real Real::to_compact() const {
  return exceeds_exact_size_limit(static_cast<double>(size_in_bits()), ExactUse::accumulator)
             ? to_ball()
             : *this;
}

Real Real::with_error(const Real& error) const {
  Real result = *this;
  result.widen(error);
  return result;
}

void Real::widen(const Real& error) {
  if (!error.is_zero()) arb_add_error(RealAccess::convert_to_ball(*this), BallView(error).get());
}

Real Real::from_midpoint_radius(double midpoint, const Real& radius) {
  Real result;
  arb_set_d(RealAccess::convert_to_ball(result), midpoint);
  result.widen(radius);
  return result;
}

Real Real::midpoint() const {
  Real result = *this;
  if (!is_exact_) mag_zero(arb_radref(&result.ball_));
  return result;
}

Real Real::lower() const { return get_endpoint(*this, arb_get_lbound_arf); }

Real Real::upper() const { return get_endpoint(*this, arb_get_ubound_arf); }

Real Real::width() const {
  Real result;
  if (is_exact_) return result;
  arb_struct* ball = RealAccess::convert_to_ball(result);
  if (arb_is_finite(&ball_) == 0) {
    arb_indeterminate(ball);
    return result;
  }
  arf_set_mag(arb_midref(ball), arb_radref(&ball_));
  arb_mul_2exp_si(ball, ball, 1);
  return result;
}

Integer Real::floor_scaled(const Integer& scale) const {
  if (is_exact_) return floor_quotient(Integer(&rational_.num) * scale, Integer(&rational_.den));
  const PrecisionScope scope(arb_bits(&ball_) + scale.bit_count() + 2);
  return round_point_to_integer((*this * Real(scale)).lower(), ARF_RND_FLOOR);
}

Integer Real::ceil_scaled(const Integer& scale) const { return -(-*this).floor_scaled(scale); }

double Real::estimate() const {
  if (is_exact_) return approximate_quotient(Integer(&rational_.num), Integer(&rational_.den));
  return arf_get_d(arb_midref(&ball_), ARF_RND_DOWN);
}

double Real::estimate_log2() const {
  const BallView ball(*this);
  const arf_struct* midpoint_value = arb_midref(ball.get());
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (arf_is_special(midpoint_value) != 0)
    return arf_is_zero(midpoint_value) != 0 ? -infinity : infinity;
  Real mantissa;
  Integer exponent;
  arf_frexp(arb_midref(RealAccess::convert_to_ball(mantissa)), exponent.raw(), midpoint_value);
  return exponent.to_double() + std::log2(std::abs(mantissa.estimate()));
}

Real& Real::operator+=(const Real& other) {
  if (other.is_zero()) return *this;
  require_memory();
  if (is_exact_ && other.is_exact_) {
    fmpq_add(&rational_, &rational_, &other.rational_);
  } else if (is_zero()) {
    *this = other;
  } else {
    arb_struct* ball = RealAccess::convert_to_ball(*this);
    arb_add(ball, ball, BallView(other).get(), working_bits());
  }
  return *this;
}

Real& Real::operator-=(const Real& other) {
  if (other.is_zero()) return *this;
  if (is_exact_ && other.is_exact_) {
    fmpq_sub(&rational_, &rational_, &other.rational_);
  } else {
    arb_struct* ball = RealAccess::convert_to_ball(*this);
    arb_sub(ball, ball, BallView(other).get(), working_bits());
  }
  return *this;
}

Real& Real::operator*=(const Real& other) {
  if (is_one(other)) return *this;
  if (is_exact_ || other.is_exact_) return *this = *this * other;
  arb_mul(&ball_, &ball_, &other.ball_, working_bits());
  return *this;
}

void Real::subtract_product(const Real& a, const Real& b) {
  if (is_exact_ || a.is_exact_ || b.is_exact_) {
    *this -= a * b;
  } else {
    arb_submul(&ball_, &a.ball_, &b.ball_, working_bits());
  }
}

Real operator-(Real a) {
  if (a.is_exact_) {
    fmpq_neg(&a.rational_, &a.rational_);
  } else {
    arb_neg(&a.ball_, &a.ball_);
  }
  return a;
}

Real operator*(const Real& a, const Real& b) {
  if (a.is_zero() || is_one(b)) return a;
  if (b.is_zero() || is_one(a)) return b;
  require_memory();
  if (!a.is_exact_ || !b.is_exact_) return call_arb(arb_mul, a, b);
  Real product;
  fmpq_mul(&product.rational_, &a.rational_, &b.rational_);
  return product;
}

Real operator/(const Real& a, const Real& b) {
  if (b.is_zero()) throw_zero_divisor_error(a);
  if (is_one(b)) return a;
  if (!b.is_exact_ && arb_contains_zero(&b.ball_) != 0) {
    throw TooWide(fmt::format(
        "the divisor is {} at {} bits of precision; expected an enclosure that excludes zero",
        describe_ball(b), working_bits()));
  }
  if (!a.is_exact_ || !b.is_exact_) return a.is_zero() ? a : call_arb(arb_div, a, b);
  Real quotient;
  fmpq_div(&quotient.rational_, &a.rational_, &b.rational_);
  return quotient;
}

void ProductSum::add(const Real& a, const Real& b) {
  if (a.is_zero() || b.is_zero()) return;
  if (a.is_exact() && b.is_exact()) {
    fmpq_addmul(RealAccess::rational(exact_part_), RealAccess::rational(a),
                RealAccess::rational(b));
  } else if (a.is_exact() || b.is_exact()) {
    arb_addmul(RealAccess::convert_to_ball(ball_part_), BallView(a).get(), BallView(b).get(),
               working_bits());
  } else {
    left_factors_[pending_count_] = *RealAccess::ball(a);
    right_factors_[pending_count_] = *RealAccess::ball(b);
    if (++pending_count_ == batch_size) flush_batch();
  }
}

void ProductSum::add(const Integer& a, const Real& b) {
  if (b.is_exact()) return add(Real(a), b);
  arb_addmul_fmpz(RealAccess::convert_to_ball(ball_part_), RealAccess::ball(b), a.raw(),
                  working_bits());
}

void ProductSum::flush_batch() {
  if (pending_count_ == 0) return;
  arb_struct* ball = RealAccess::convert_to_ball(ball_part_);
  arb_dot(ball, ball, 0, left_factors_.data(), 1, right_factors_.data(), 1,
          static_cast<slong>(pending_count_), working_bits());
  pending_count_ = 0;
}

Real ProductSum::total() {
  flush_batch();
  return ball_part_.is_zero() ? std::move(exact_part_) : std::move(ball_part_) + exact_part_;
}

}  // namespace nashcert
