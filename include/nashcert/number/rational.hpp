/// @file
/// Boost.Multiprecision rationals, for checks that are independent of FLINT's arithmetic.

#pragma once

#include <boost/multiprecision/number.hpp>
// Under -std=gnu++23, Boost 1.74's conversion of a GMP rational to __float128 does not compile.
#pragma push_macro("BOOST_HAS_FLOAT128")
#undef BOOST_HAS_FLOAT128
#include <boost/multiprecision/gmp.hpp>
#pragma pop_macro("BOOST_HAS_FLOAT128")

#include <stdexcept>

#include "nashcert/number/integer.hpp"

namespace nashcert {

/// An exact rational whose arithmetic shares no code with the solvers' Real.
using Rational = boost::multiprecision::number<boost::multiprecision::gmp_rational,
                                               boost::multiprecision::et_off>;

/// Builds a Rational from two integers. Use it instead of Boost's constructor, which misreads a
/// negative denominator and traps on zero.
/// @param numerator The numerator.
/// @param denominator The denominator, of either sign.
/// @return The quotient in lowest terms.
/// @throws std::domain_error if `denominator` is zero.
inline Rational to_rational(const Integer& numerator, const Integer& denominator) {
  if (denominator.is_zero()) {
    throw std::domain_error("division by zero in to_rational: numerator is " +
                            numerator.to_string() +
                            " and denominator is 0; expected a nonzero denominator");
  }
  Rational result;
  fmpz_get_mpz(mpq_numref(result.backend().data()), numerator.raw());
  fmpz_get_mpz(mpq_denref(result.backend().data()), denominator.raw());
  mpq_canonicalize(result.backend().data());
  return result;
}

/// Converts a Fraction to a Rational.
/// @param x The fraction.
/// @return Its value in lowest terms.
/// @throws std::domain_error if `x` is infinite.
inline Rational to_rational(const Fraction& x) { return to_rational(x.numerator, x.denominator); }

}  // namespace nashcert
