/// @file
/// Three-valued comparison of enclosures, and checks of their width.

#pragma once

#include "nashcert/number/real.hpp"

namespace nashcert {

/// The result of comparing enclosures: `yes` and `no` are proved, and `unknown` proves nothing.
enum class Truth { no, unknown, yes };

/// Decides a < b.
/// @param a The left operand.
/// @param b The right operand.
/// @return `yes` or `no` if all points of the enclosures agree, and `unknown` otherwise.
Truth is_less(const Real& a, const Real& b);
/// Decides a <= b.
/// @param a The left operand.
/// @param b The right operand.
/// @return `yes` or `no` if all points of the enclosures agree, and `unknown` otherwise.
Truth is_at_most(const Real& a, const Real& b);
/// Decides a = b.
/// @param a The left operand.
/// @param b The right operand.
/// @return `yes` for identical points, `no` for disjoint enclosures, and `unknown` otherwise.
Truth is_equal(const Real& a, const Real& b);

/// Tests whether a comparison is proved true.
/// @param truth The result of a comparison such as is_less().
/// @return True if `truth` is Truth::yes.
inline bool surely(Truth truth) { return truth == Truth::yes; }
/// Tests whether a comparison is proved false.
/// @param truth The result of a comparison such as is_less().
/// @return True if `truth` is Truth::no.
inline bool surely_not(Truth truth) { return truth == Truth::no; }

/// Tests whether a < b is proved.
/// @param a The left operand.
/// @param b The right operand.
/// @return True if a < b for all points of the enclosures. False does not prove a >= b.
inline bool surely_less(const Real& a, const Real& b) { return surely(is_less(a, b)); }
/// Tests whether a <= b is proved.
/// @param a The left operand.
/// @param b The right operand.
/// @return True if a <= b for all points of the enclosures. False does not prove a > b.
inline bool surely_at_most(const Real& a, const Real& b) { return surely(is_at_most(a, b)); }
/// Tests whether a = b is proved.
/// @param a The left operand.
/// @param b The right operand.
/// @return True if both are the same single point. False does not prove a != b.
inline bool surely_equal(const Real& a, const Real& b) { return surely(is_equal(a, b)); }

/// Tests whether an enclosure is narrow enough to print.
/// @param x The number to test.
/// @param digits The required number of decimal places.
/// @return True if `x`, rounded outward for printing, has a width of at most 10^-digits.
bool has_digits(const Real& x, int digits);

/// Requires has_digits(x, digits).
/// @param x The number to test.
/// @param digits The required number of decimal places.
/// @throws TooWide if the enclosure is too wide.
void require_digits(const Real& x, int digits);

/// Requires has_digits() for every entry of a container.
/// @param numbers A vector, matrix or table of Real.
/// @param digits The required number of decimal places.
/// @throws TooWide if an entry's enclosure is too wide.
template <class Numbers>
  requires requires(const Numbers& numbers) { numbers.begin(); }
void require_digits(const Numbers& numbers, int digits) {
  for (const auto& entry : numbers) require_digits(entry, digits);
}

}  // namespace nashcert
