#include "nashcert/number/fixed_128.hpp"

#include <array>

#include "real_access.hpp"

namespace nashcert {

constexpr int fixed_128_fraction_bits = 126;

void Fixed128::assign_units(const fmpz* units) {
  ulong high_limb = 0;
  ulong low_limb = 0;
  fmpz_get_signed_uiui(&high_limb, &low_limb, units);
  units_ = static_cast<Units>(UnsignedUnits{high_limb} << 64U | low_limb);
}

Fixed128::Fixed128(const Real& x, int exponent) {
  if (x.is_exact()) {
    const Fraction fraction = x.to_fraction();
    *this = {fraction.numerator, fraction.denominator, exponent};
    return;
  }
  Integer units;
  arf_get_fmpz_fixed_si(units.raw(), arb_midref(RealAccess::ball(x)),
                        exponent - fixed_128_fraction_bits);
  assign_units(units.raw());
}

Fixed128::Fixed128(const Integer& numerator, const Integer& denominator, int exponent) {
  Integer units;
  const int shift = fixed_128_fraction_bits - exponent;
  (shift >= 0 ? fmpz_mul_2exp : fmpz_fdiv_q_2exp)(units.raw(), numerator.raw(),
                                                  static_cast<ulong>(std::abs(shift)));
  assign_units(units.floor_divide(denominator).raw());
}

Real Fixed128::to_real(int exponent, double radius) const {
  Real result;
  arb_struct* ball = RealAccess::convert_to_ball(result);
  mag_set_d(arb_radref(ball), radius);
  if (units_ == 0) return result;
  const Fixed128 magnitude(units_ < 0 ? -units_ : units_);
  const std::array<mp_limb_t, 2> limbs{magnitude.low(), static_cast<mp_limb_t>(magnitude.high())};
  arf_set_mpn(arb_midref(ball), limbs.data(), limbs[1] == 0 ? 1 : 2, units_ < 0 ? 1 : 0);
  arf_mul_2exp_si(arb_midref(ball), arb_midref(ball), exponent - fixed_128_fraction_bits);
  return result;
}

}  // namespace nashcert
