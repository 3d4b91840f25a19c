// The operations that let one formula run on FloatBall and on Real.
#pragma once

#include "nashcert/number/float_ball.hpp"
#include "nashcert/number/parallel.hpp"
#include "nashcert/number/scalar.hpp"

namespace nashcert::evaluation {

/// The number of scalar operations in a parallel task that amortises its scheduling.
template <class T>
inline constexpr size_t task_size = std::same_as<T, Real> ? 512 : 16'384;

/// Returns the vector whose entry i is `compute_entry(i)`, computed in parallel.
template <class ComputeEntry>
auto compute_entries(size_t count, const ComputeEntry& compute_entry) {
  using T = std::decay_t<decltype(compute_entry(count))>;
  return parallel_tabulate(count, task_size<T>, compute_entry);
}

template <class T>
std::vector<T> enclose_entries(RealSpan v) {
  return compute_entries(v.size(), [&](size_t i) { return T(v[i]); });
}

inline Real as_real(Real x) { return x; }
inline Real as_real(FloatBall x) { return x.to_real(); }

inline bool is_exact_zero(const Real& x) { return x.is_zero(); }
inline bool is_exact_zero(FloatBall x) { return x.bound_magnitude() == 0; }

inline double estimate_midpoint(const Real& x) { return x.estimate(); }
inline double estimate_midpoint(FloatBall x) { return x.midpoint; }

inline double get_radius(const Real& x) { return bound_radius(x); }
inline double get_radius(FloatBall x) { return x.radius; }

inline Real remove_radius(const Real& x) { return x.midpoint(); }
inline FloatBall remove_radius(FloatBall x) {
  x.radius = 0;
  return x;
}

/// Returns balls of radius zero around the floats `v`. Throws TooWide if one is not finite.
template <class T>
std::vector<T> to_points(std::span<const double> v) {
  if (!std::ranges::all_of(v, [](double x) { return std::isfinite(x); }))
    throw TooWide("a float64 solver returned inf or NaN; expected a finite solution");
  return compute_entries(v.size(), [&](size_t i) {
    if constexpr (std::same_as<T, Real>) {
      return Real::from_midpoint_radius(v[i], 0);
    } else {
      return remove_radius(FloatBall(v[i], 0));
    }
  });
}

/// Returns `x` with the largest magnitude in `error` added to its radius.
inline Real add_error(const Real& x, const Real& error) { return x.with_error(error); }
inline FloatBall add_error(FloatBall x, FloatBall error) {
  return {x.midpoint, x.radius + error.bound_magnitude()};
}

/// Returns infinity with the sign of `sign`. FloatBall has no infinity, and throws TooWide.
template <class T>
T make_infinity(int sign) {
  if constexpr (std::same_as<T, Real>) {
    return sign > 0 ? Real::infinity() : -Real::infinity();
  } else {
    throw TooWide("the result is infinite; expected a finite number in a float64 enclosure");
  }
}

inline Real compute_sup_norm(const Vector& v) { return sup_norm(v); }
inline FloatBall compute_sup_norm(const std::vector<FloatBall>& v) {
  double max_midpoint = 0;
  double max_radius = 0;
  bool is_finite = true;
  for (const FloatBall& x : v) {
    max_midpoint = std::max(max_midpoint, std::abs(x.midpoint));
    max_radius = std::max(max_radius, x.radius);
    is_finite = is_finite && std::isfinite(x.bound_magnitude());
  }
  if (!is_finite) throw TooWide("a float64 enclosure overflowed; expected finite numbers");
  return {max_midpoint, max_radius};
}

template <class T>
T compute_l1_norm(const std::vector<T>& v) {
  T norm = 0;
  for (const T& x : v) norm += abs(x);
  return norm;
}

/// Returns the inner product of `u` and `v`, which have the same size.
template <class U, class V>
auto compute_dot(const U& u, const V& v) {
  return sum_products(
      u.size(), [&](size_t i) -> const auto& { return u[i]; },
      [&](size_t i) -> const auto& { return v[i]; });
}

}  // namespace nashcert::evaluation
