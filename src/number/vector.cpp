#include "nashcert/number/vector.hpp"

#include <algorithm>

namespace nashcert {
namespace {

/// Returns the first index of a minimal entry of `v` under the three-valued order `precedes`.
/// Entries whose enclosures overlap are compared by their midpoints.
template <class Precedes>
size_t find_first_extremum(RealSpan v, const Precedes& precedes) {
  size_t best_index = 0;
  for (size_t i = 1; i < v.size(); ++i) {
    Truth precedes_best = precedes(v[i], v[best_index]);
    if (precedes_best == Truth::unknown)
      precedes_best = precedes(v[i].midpoint(), v[best_index].midpoint());
    if (surely(precedes_best)) best_index = i;
  }
  return best_index;
}

}  // namespace

Vector operator+(const Vector& u, const Vector& v) {
  return tabulate(u.size(), [&](size_t i) { return u[i] + v[i]; });
}

Vector operator-(const Vector& u, const Vector& v) {
  return tabulate(u.size(), [&](size_t i) { return u[i] - v[i]; });
}

Vector operator*(const Real& factor, const Vector& v) {
  return map_elements(v, [&](const Real& entry) { return factor * entry; });
}

Vector operator*(const Matrix<Real>& A, const Vector& f) {
  return tabulate(A.row_count(), [&](size_t a) { return dot(A.row(a), f); });
}

Vector operator*(const Vector& x, const Matrix<Real>& A) {
  return tabulate(A.column_count(), [&](size_t b) {
    ProductSum accumulator;
    for (size_t a = 0; a < A.row_count(); ++a) accumulator.add(x[a], A(a, b));
    return accumulator.total();
  });
}

Matrix<Real> operator*(const Matrix<Real>& A, const Matrix<Real>& B) {
  const Matrix<Real> B_transposed = B.transpose();
  return {A.row_count(), B.column_count(),
          [&](size_t i, size_t j) { return dot(A.row(i), B_transposed.row(j)); }};
}

bool are_all_exact(RealSpan v) {
  return std::ranges::all_of(v, [](const Real& x) { return x.is_exact(); });
}

Real sum(RealSpan v) {
  Real total;
  for (const Real& entry : v) total += entry;
  return total;
}

Real mean(RealSpan v) { return sum(v) / v.size(); }

Real dot(RealSpan u, RealSpan v) {
  ProductSum accumulator;
  for (size_t i = 0; i < u.size(); ++i) accumulator.add(u[i], v[i]);
  return accumulator.total();
}

Real min_of(RealSpan v) {
  Real minimum = v[0];
  for (const Real& entry : v.subspan(1)) {
    if (!surely_at_most(minimum, entry)) minimum = min(entry, minimum);
  }
  return minimum;
}

Real max_of(RealSpan v) {
  Real maximum = v[0];
  for (const Real& entry : v.subspan(1)) {
    if (!surely_at_most(entry, maximum)) maximum = max(entry, maximum);
  }
  return maximum;
}

Real sup_norm(RealSpan v) {
  Real maximum;
  for (const Real& entry : v) {
    Real magnitude = abs(entry);
    if (maximum.is_zero() || surely_less(maximum, magnitude)) {
      maximum = std::move(magnitude);
    } else if (!surely_at_most(magnitude, maximum)) {
      maximum = max(magnitude, maximum);
    }
  }
  return maximum;
}

Real l1_norm(RealSpan v) {
  return sum(map_elements(v, [](const Real& entry) { return abs(entry); }));
}

Real squared_norm(RealSpan v) { return clip_to_nonnegative_range(dot(v, v)); }

Real l2_norm(RealSpan v) { return sqrt(squared_norm(v)); }

size_t argmin(RealSpan v) { return find_first_extremum(v, is_less); }

size_t argmax(RealSpan v) {
  return find_first_extremum(v, [](const Real& a, const Real& b) { return is_less(b, a); });
}

Vector to_midpoints(RealSpan v) {
  return map_elements(v, [](const Real& entry) { return entry.to_ball().midpoint(); });
}

Vector make_uniform_distribution(size_t size) {
  Vector result(size, ratio(1, size));
  return result;
}

Vector make_unit_vector(size_t size, size_t index) {
  Vector result(size);
  result[index] = 1;
  return result;
}

CommonDenominator::CommonDenominator(RealSpan values) {
  const auto fractions =
      map_elements(values, [](const Real& entry) { return entry.to_fraction(); });
  for (const Fraction& entry : fractions) denominator = lcm(denominator, entry.denominator);
  numerators = map_elements(fractions, [&](const Fraction& entry) {
    return floor_quotient(denominator, entry.denominator) * entry.numerator;
  });
}

}  // namespace nashcert
