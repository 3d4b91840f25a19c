/// @file
/// Overloads for algorithms that are generic in the scalar type: double, Real, FixedBall or
/// FixedDual.

#pragma once

#include <cmath>
#include <concepts>

#include "nashcert/number/dual.hpp"
#include "nashcert/number/fixed_ball.hpp"
#include "nashcert/number/vector.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {

/// Whether an algorithm encloses its exact iterates in balls, or computes them in float64. The
/// float64 outputs are converted to exact numbers, and later certificates apply to those numbers.
enum class Arithmetic { enclosed, rounded };

/// A dual number over FixedBall.
using FixedDual = DualNumber<FixedBall>;

/// Converts a Real to the scalar type T.
/// @param x The number.
/// @return An estimate if T is double, and a ball otherwise. Balls multiply faster than
///   rationals.
template <class T>
T to_scalar(const Real& x) {
  if constexpr (std::same_as<T, double>) {
    return x.estimate();
  } else if constexpr (std::same_as<T, Real>) {
    return x.to_ball();
  } else {
    return T{FixedBall(x)};
  }
}

/// Converts a matrix of Real to the scalar type T.
/// @param A The matrix to convert.
/// @return A matrix of the same shape, with to_scalar() applied to each entry.
template <class T>
Matrix<T> to_scalar_matrix(const Matrix<Real>& A) {
  return {A.row_count(), A.column_count(),
          [&](size_t i, size_t j) { return to_scalar<T>(A(i, j)); }};
}

/// Converts a double to Real exactly.
/// @param x The float.
/// @return Its binary value as a rational.
/// @throws std::domain_error if `x` is not finite.
inline Real to_real(double x) { return Real::from_double(x); }
/// Returns a Real unchanged, so that generic code can call to_real() on any scalar type.
/// @param x The number to return.
inline Real to_real(Real x) { return x; }
/// Converts a FixedBall to Real.
/// @param x The fixed-point ball.
/// @return A ball that contains `x`.
/// @throws TooWide if the radius of `x` has overflowed.
inline Real to_real(const FixedBall& x) { return x.to_real(); }
/// Converts the value of a dual number to Real.
/// @param x The dual number, whose derivative is ignored.
/// @return A ball that contains `x.value`.
/// @throws TooWide if the radius of `x.value` has overflowed.
inline Real to_real(const FixedDual& x) { return x.value.to_real(); }

/// Returns an uncertified float64 approximation of a FixedBall's midpoint.
/// @param x The ball, whose radius is ignored.
inline double to_estimate(const FixedBall& x) { return x.estimate(); }
/// Returns an uncertified float64 approximation of a dual number's value.
/// @param x The dual number, whose derivative is ignored.
inline double to_estimate(const FixedDual& x) { return x.value.estimate(); }
/// Returns a double unchanged, so that generic code can call to_estimate() on any scalar type.
/// @param x The number to return.
inline double to_estimate(double x) { return x; }
/// Returns an uncertified float64 approximation of a Real.
/// @param x A rational, or a ball whose midpoint is approximated.
inline double to_estimate(const Real& x) { return x.estimate(); }

/// Does nothing, since a double has no radius. Generic code can thus call
/// require_narrow_enclosure() on any scalar type.
/// @param x The iterate, which is ignored.
inline void require_narrow_enclosure([[maybe_unused]] double x) {}
/// Checks that a Real is narrow enough for an iteration to continue.
/// @param x The iterate.
/// @throws TooWide if the width of `x`, rounded outward for printing, exceeds 0.1.
inline void require_narrow_enclosure(const Real& x) { require_digits(x, 1); }
/// Checks that a FixedBall is narrow enough for an iteration to continue.
/// @param x The iterate.
/// @throws TooWide unless the radius of `x` is below 1/64.
inline void require_narrow_enclosure(const FixedBall& x) {
  if (!x.is_narrow()) x.throw_radius_error("a radius below 1/64");
}
/// Checks that the value of a dual number is narrow enough for an iteration to continue.
/// @param x The iterate, whose derivative is not checked.
/// @throws TooWide unless the radius of `x.value` is below 1/64.
inline void require_narrow_enclosure(const FixedDual& x) { require_narrow_enclosure(x.value); }

/// Runs a generic computation on FixedBall if the precision and the magnitudes are in its range,
/// and on Real otherwise.
/// @param compute Called with a zero of the selected type. If it throws FixedBall::OutOfRange,
///   it is called again with Real.
/// @return The result of `compute`.
template <class Compute>
auto run_with_fastest_ball_type(const Compute& compute) {
  const DefaultFloatScope float_scope;
  try {
    if (FixedBall::supports_working_precision()) return compute(FixedBall());
  } catch (const FixedBall::OutOfRange&) {
    check_interrupt();
  }
  return compute(Real());
}

/// Computes an inner product.
/// @param count The number of terms.
/// @param get_left Returns a reference to the left factor of term i.
/// @param get_right Returns a reference to the right factor of term i.
/// @return The sum of get_left(i) * get_right(i) over i in [0, count).
template <class GetLeft, class GetRight>
auto sum_products(size_t count, const GetLeft& get_left, const GetRight& get_right) {
  using T = std::decay_t<decltype(get_left(0))>;
  if constexpr (std::same_as<T, Real>) {
    ProductSum accumulator;
    for (size_t i = 0; i < count; ++i) accumulator.add(get_left(i), get_right(i));
    return accumulator.total();
  } else {
    if (count == 0) return T{};
    T total = get_left(0) * get_right(0);
    for (size_t i = 1; i < count; ++i) total += get_left(i) * get_right(i);
    return total;
  }
}

/// Sums a vector in index order.
/// @param v The vector, which must not be empty.
/// @return The sum of its entries.
template <class T>
T sum_entries(const std::vector<T>& v) {
  T total = v[0];
  for (size_t i = 1; i < v.size(); ++i) total += v[i];
  return total;
}

/// Normalises weights to a probability distribution.
/// @param weights Positive weights, which are divided by their sum in place.
template <class T>
void scale_to_unit_sum(std::vector<T>& weights) {
  const T inverse_sum = T{1} / sum_entries(weights);
  for (T& weight : weights) weight *= inverse_sum;
}

}  // namespace nashcert
