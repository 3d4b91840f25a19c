#include "nashcert/number/compare.hpp"

#include <fmt/format.h>

#include "real_access.hpp"

namespace nashcert {
namespace {

Truth to_truth(bool is_proved_true, bool is_proved_false) {
  if (is_proved_true) return Truth::yes;
  return is_proved_false ? Truth::no : Truth::unknown;
}

}  // namespace

Truth is_less(const Real& a, const Real& b) {
  if (a.is_exact() && b.is_exact()) {
    return to_truth(fmpq_cmp(RealAccess::rational(a), RealAccess::rational(b)) < 0, true);
  }
  const BallView left(a);
  const BallView right(b);
  if (a.is_infinite() && b.is_infinite()) return to_truth(a.estimate() < b.estimate(), true);
  // A 32-bit difference decides most comparisons at a third of the cost of arb_lt and arb_ge.
  Real low_precision_difference;
  arb_struct* difference = RealAccess::convert_to_ball(low_precision_difference);
  arb_sub(difference, left.get(), right.get(), 32);
  if (arb_contains_zero(difference) == 0)
    return to_truth(arf_sgn(arb_midref(difference)) < 0, true);
  if (arb_lt(left.get(), right.get()) != 0) return Truth::yes;
  return to_truth(false, arb_ge(left.get(), right.get()) != 0);
}

Truth is_at_most(const Real& a, const Real& b) {
  const Truth is_greater = is_less(b, a);
  return to_truth(is_greater == Truth::no, is_greater == Truth::yes);
}

Truth is_equal(const Real& a, const Real& b) {
  if (a.is_exact() && b.is_exact()) {
    return to_truth(fmpq_equal(RealAccess::rational(a), RealAccess::rational(b)) != 0, true);
  }
  const BallView left(a);
  const BallView right(b);
  return to_truth(arb_eq(left.get(), right.get()) != 0, arb_ne(left.get(), right.get()) != 0);
}

bool has_digits(const Real& x, int digits) {
  if (x.is_exact() || x.is_infinite()) return true;
  // The radius must be at most 2^-bits <= 10^-digits / 4. The diameter is then at most half of
  // 10^-digits, and outward rounding may add the other half.
  const long bits = (digits * 3322L + 999) / 1000 + 2;
  const arb_struct* ball = RealAccess::ball(x);
  return arb_is_finite(ball) != 0 && mag_cmp_2exp_si(arb_radref(ball), -bits) <= 0;
}

void require_digits(const Real& x, int digits) {
  if (has_digits(x, digits)) return;
  throw TooWide(
      fmt::format("the enclosure of {:g} is too wide at {} bits of precision: its width is about "
                  "2^{:.0f}; expected {} certified decimal places",
                  x.estimate(), working_bits(), x.width().estimate_log2(), digits));
}

}  // namespace nashcert
