// The elementary functions that real.hpp declares.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "nashcert/number/compare.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/limits.hpp"
#include "real_access.hpp"

namespace nashcert {

Real clip_to_nonnegative_range(Real x) {
  if (x.is_exact()) return x;
  arb_struct* ball = RealAccess::convert_to_ball(x);
  if (arb_is_finite(ball) != 0) arb_nonnegative_part(ball, ball);
  return x;
}

Real enclose_if_oversized(Real x) {
  if (x.is_exact() &&
      exceeds_exact_size_limit(static_cast<double>(x.size_in_bits()), ExactUse::iterate))
    RealAccess::convert_to_ball(x);
  return x;
}

Real abs(const Real& x) {
  if (x.is_exact()) return fmpq_sgn(RealAccess::rational(x)) < 0 ? -x : x;
  Real result;
  arb_abs(RealAccess::convert_to_ball(result), RealAccess::ball(x));
  return clip_to_nonnegative_range(std::move(result));
}

Real min(const Real& a, const Real& b) {
  if (surely_at_most(a, b)) return a;
  return surely_at_most(b, a) ? b : call_arb(arb_min, a, b);
}

Real max(const Real& a, const Real& b) {
  if (surely_at_most(b, a)) return a;
  if (surely_at_most(a, b)) return b;
  const Real maximum = call_arb(arb_max, a, b);
  return surely_at_most(0, a) || surely_at_most(0, b) ? clip_to_nonnegative_range(maximum)
                                                      : maximum;
}

Real compute_symmetric_hull(const Real& a, const Real& b) {
  if (a.is_zero() && b.is_zero()) return 0;
  Real a_ball;
  Real b_ball;
  a_ball.widen(a);
  b_ball.widen(b);
  mag_struct* radius = arb_radref(RealAccess::convert_to_ball(a_ball));
  mag_max(radius, radius, arb_radref(RealAccess::convert_to_ball(b_ball)));
  return a_ball;
}

Real square(const Real& x) { return clip_to_nonnegative_range(x * x); }

Real pow(const Real& base, unsigned long exponent) {
  if (exponent == 0) return 1;
  if (base.is_zero()) return 0;
  Real result;
  const double result_bits =
      static_cast<double>(exponent) * static_cast<double>(base.size_in_bits());
  if (base.is_exact() && !exceeds_exact_size_limit(result_bits, ExactUse::power)) {
    fmpq_pow_si(RealAccess::rational(result), RealAccess::rational(base),
                static_cast<slong>(exponent));
  } else {
    arb_pow_ui(RealAccess::convert_to_ball(result), BallView(base).get(), exponent, working_bits());
  }
  return exponent % 2 == 0 ? clip_to_nonnegative_range(std::move(result)) : result;
}

Real exp(Real x) {
  if (x.is_zero()) return 1;
  arb_struct* ball = RealAccess::convert_to_ball(x);
  arb_exp(ball, ball, working_bits());
  return x;
}

Real log(const Real& x) {
  const Truth is_in_domain = is_less(0, x);
  if (surely_not(is_in_domain))
    throw std::domain_error(fmt::format("log: x must be positive; got {:g}", x.estimate()));
  if (!surely(is_in_domain)) {
    throw TooWide(
        fmt::format("log: x is {} at {} bits of precision; expected a strictly positive enclosure",
                    describe_ball(x), working_bits()));
  }
  return surely_equal(x, 1) ? 0 : call_arb(arb_log, x);
}

Real sqrt(const Real& x) {
  const Truth is_in_domain = is_at_most(0, x);
  if (surely_not(is_in_domain))
    throw std::domain_error(fmt::format("sqrt: x must not be negative; got {:g}", x.estimate()));
  if (!surely(is_in_domain)) {
    throw TooWide(
        fmt::format("sqrt: x is {} at {} bits of precision; expected a non-negative enclosure, "
                    "such as max(x, 0)",
                    describe_ball(x), working_bits()));
  }
  if (x.is_exact()) {
    Fraction root = x.to_fraction();
    if (fmpz_is_square(root.numerator.raw()) != 0 && fmpz_is_square(root.denominator.raw()) != 0) {
      fmpz_sqrt(root.numerator.raw(), root.numerator.raw());
      fmpz_sqrt(root.denominator.raw(), root.denominator.raw());
      return Real(root);
    }
  }
  return clip_to_nonnegative_range(call_arb(arb_sqrtpos, x));
}

Real power(const Real& base, const Real& exponent) {
  if (surely_less(exponent, 0)) return 1 / power(base, -exponent);
  const auto [p, q] = exponent.is_exact() ? exponent.to_fraction() : Fraction{0, 0};
  if (q == 1 && p.bit_count() < 63) return pow(base, fmpz_get_ui(p.raw()));
  if (surely_less(base, 0)) {
    throw std::domain_error(
        fmt::format("power: a negative base needs an exact integer exponent; got base = {:g} and "
                    "exponent = {:g}",
                    base.estimate(), exponent.estimate()));
  }
  if (base.is_exact() && q > 1 && q < 1'000 && p < 1'000) {
    Fraction root = base.to_fraction();
    const auto degree = fmpz_get_si(q.raw());
    for (Integer* root_component : {&root.numerator, &root.denominator})
      fmpz_root(root_component->raw(), root_component->raw(), degree);
    if (surely_equal(pow(Real(root), static_cast<unsigned long>(degree)), base))
      return power(Real(root), p);
  }
  if (surely_less(0, base) || !surely_less(0, exponent) || !surely_at_most(0, base))
    return exp(exponent * log(base));
  const Real upper_bound = base.upper();
  return surely_equal(upper_bound, 0)
             ? 0
             : clip_to_nonnegative_range(Real::hull(0, exp(exponent * log(upper_bound))));
}

Real sin(const Real& x) { return x.is_zero() ? 0 : call_arb(arb_sin, x); }

Real cos(const Real& x) { return x.is_zero() ? 1 : call_arb(arb_cos, x); }

double to_nearest_double(const Real& x) {
  const auto float_scope = open_float_scope_if_needed();
  if (x.is_exact() && x.size_in_bits() <= 53)
    return x.estimate();  // Both integers are exact in float64, so their quotient is rounded once.
  const PrecisionScope scope(192);
  return arf_get_d(arb_midref(BallView(x).get()), ARF_RND_NEAR);
}

Fraction to_midpoint_fraction(const Real& x) {
  if (x.is_exact()) return x.to_fraction();
  const arf_struct* midpoint = arb_midref(RealAccess::ball(x));
  if (arf_is_zero(midpoint) == 0 && (arf_cmpabs_2exp_si(midpoint, limits::binary_exponent) > 0 ||
                                     arf_cmpabs_2exp_si(midpoint, -limits::binary_exponent) < 0)) {
    throw LimitError(
        fmt::format("to_midpoint_fraction: x is about 2^{0:.0f} in magnitude; expected a binary "
                    "exponent in [-{1}, {1}]",
                    x.estimate_log2(), limits::binary_exponent));
  }
  Real exact_midpoint;
  arf_get_fmpq(RealAccess::rational(exact_midpoint), midpoint);
  return exact_midpoint.to_fraction();
}

Real negative_power_of_ten(int digits) { return ratio(1, Integer::power_of_ten(digits)); }

int estimate_integer_digits(const Real& x) {
  return static_cast<int>(std::ceil(std::clamp(x.estimate_log2(), 0.0, 1e6) * std::log10(2.0)));
}

Real find_simplest_rational(const Real& lower, const Real& upper) {
  if (surely_at_most(lower, 0) && surely_at_most(0, upper)) return 0;
  Real result;
  fmpq_simplest_between(RealAccess::rational(result), RealAccess::rational(lower),
                        RealAccess::rational(upper));
  return result;
}

}  // namespace nashcert
