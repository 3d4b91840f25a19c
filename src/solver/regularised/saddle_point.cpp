#include "certificate/soft_stage.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/stage/matrix_game.hpp"
#include "regularised.hpp"
#include "soft_newton.hpp"

namespace nashcert {
namespace {

Matrix<Real> to_midpoint_matrix(const Matrix<Real>& A) {
  return {A.row_count(), A.column_count(), [&](size_t a, size_t b) { return A(a, b).midpoint(); }};
}

/// Returns callback(x, f) for exact strategies near the saddle point. Their certified distance from
/// it is the square root of a regret, so the working precision is doubled.
template <class Callback>
auto with_approximate_saddle_point(const Matrix<Real>& A, const Temperatures& tau,
                                   const Callback& callback) {
  const Temperatures positive_tau =
      replace_zero_temperatures(tau, ratio(1, Integer::from_scaled_double(1, working_bits())));
  const PrecisionScope scope(2 * working_bits() +
                             4L * estimate_lost_digits(sup_norm(A.entries()) + 1, positive_tau));
  const auto [x, f] = approximate_soft_saddle_point(to_midpoint_matrix(A), positive_tau);
  return callback(x, f);
}

/// Returns the interval between the guarantees of `x` and `f`, which contains the saddle value.
Real enclose_soft_value(const Matrix<Real>& A, const Vector& x, const Vector& f,
                        const Temperatures& tau) {
  return Real::hull(compute_soft_guarantee(A, Player::max, x, tau),
                    compute_soft_guarantee(A, Player::min, f, tau));
}

}  // namespace

Real saddle_value(const Matrix<Real>& A, const Temperatures& tau) {
  if (!is_regularised(tau)) return solve_matrix_game(A).value;
  return with_approximate_saddle_point(
      A, tau, [&](const Vector& x, const Vector& f) { return enclose_soft_value(A, x, f, tau); });
}

// With positive temperatures and a non-uniform saddle point, each strategy is computed as the soft
// response to the other, which encloses even a very small probability with a small relative error.
MatrixGameSolution saddle_point(const Matrix<Real>& A, const Temperatures& tau) {
  if (!is_regularised(tau)) return enclose_optimal_strategies(A, solve_matrix_game(A));
  if (is_one_sided(tau)) {
    throw InputError("saddle_point: tau must be positive for both players or for neither; got " +
                     format_temperature_pair(tau));
  }
  const auto is_constant = [](const Vector& v) { return surely_equal(min_of(v), max_of(v)); };
  if (const Vector x = make_uniform_distribution(A.row_count()),
      f = make_uniform_distribution(A.column_count());
      is_constant(A * f) && is_constant(x * A))
    return {x, f, enclose_soft_value(A, x, f, tau)};
  return with_approximate_saddle_point(A, tau, [&](const Vector& x, const Vector& f) {
    const Real equilibrium_distance = bound_equilibrium_distance(
        compute_soft_regrets(to_midpoint_matrix(A), x, f, tau),
        max_of(map_elements(A.entries(), std::mem_fn(&Real::width))), tau);
    const auto widen_strategy = [&](const Vector& p) {
      return map_elements(
          p, [&](const Real& entry) { return entry.with_error(equilibrium_distance); });
    };
    return MatrixGameSolution{compute_soft_response(Player::max, A * widen_strategy(f), tau.max),
                              compute_soft_response(Player::min, widen_strategy(x) * A, tau.min),
                              enclose_soft_value(A, x, f, tau)};
  });
}

}  // namespace nashcert
