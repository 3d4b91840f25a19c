// Enclosures of the solutions of v = b + discount P v, for the transition matrix of a policy pair.
#pragma once

#include "refinement.hpp"

namespace nashcert::evaluation {

/// The accuracy to which linear systems are solved.
struct Tolerance {
  /// log2 of the requested norm of the residual, relative to the right-hand side.
  double log2_residual = 0;
  /// Whether each entry of a distribution gets its own error bound, at the cost of a second solve.
  /// The bound of the l1 norm would be counted once for each state in a sum over the states.
  bool is_entrywise = false;
};

/// Solves one ChainSystem for any number of right-hand sides. With a discount of 1, every state
/// must lead to termination or to a stop state.
template <class T>
class ChainSolver {
 public:
  using Values = std::vector<T>;

  ChainSolver(Dynamics<T>& dynamics, ChainSystem system, Tolerance tolerance)
      : dynamics_(dynamics),
        system_(std::move(system)),
        tolerance_(tolerance),
        discount_(system_.discount),
        solve_approximately_(dynamics.make_solver(system_)) {}

  /// Encloses (I - discount P)^-1 `b`, starting from the midpoints of `guess` if it is not empty.
  Values solve(const Values& b, const Values& guess = {}) const {
    if (std::ranges::all_of(b, [](const T& x) { return is_exact_zero(x); })) return b;
    const auto compute_residual = [&](const Values& v) {
      const Values image = apply_operator(v);
      return compute_entries(v.size(), [&](size_t s) { return b[s] - image[s]; });
    };
    const auto compute_norm = [&](const Values& v) {
      return system_.operand == Operand::values ? compute_sup_norm(v) : compute_l1_norm(v);
    };
    Approximation<T> initial{Values(b.size()), b};
    if (!guess.empty()) {
      initial.solution =
          compute_entries(b.size(), [&](size_t s) { return remove_radius(guess[s]); });
      initial.residual = compute_residual(initial.solution);
    }
    const double log2_target = as_real(compute_norm(b)).estimate_log2() + tolerance_.log2_residual;
    const auto [v, residual] = refine_solution(
        std::move(initial), log2_target, solve_approximately_, compute_residual, compute_norm);
    const T residual_norm = compute_norm(residual);
    if (is_exact_zero(residual_norm)) return v;
    const bool is_contraction = surely_less(system_.discount, 1);
    if (!is_contraction || (tolerance_.is_entrywise && system_.operand == Operand::distributions)) {
      if (const std::optional<Values> errors = bound_errors(residual))
        return compute_entries(v.size(), [&](size_t s) { return add_error(v[s], (*errors)[s]); });
      if (!is_contraction) throw TooWide();
    }
    // P is a contraction by the discount in the sup norm, and its transpose in the l1 norm.
    const T error = residual_norm * T(1 / (1 - system_.discount));
    return compute_entries(v.size(), [&](size_t s) { return add_error(v[s], error); });
  }

  /// Returns (I - discount P) `v`.
  Values apply_operator(const Values& v) const {
    const auto remove_stop_states = [&](Values u) {
      for (const Index s : system_.stop_states) u[s] = 0;
      return u;
    };
    const Values product = system_.operand == Operand::values && !system_.stop_states.empty()
                               ? dynamics_.multiply(remove_stop_states(v), Operand::values)
                               : remove_stop_states(dynamics_.multiply(v, system_.operand));
    return compute_entries(v.size(), [&](size_t s) { return v[s] - discount_ * product[s]; });
  }

 private:
  /// Finds e with (I - discount P) e >= |`residual`|. The inverse of that matrix is non-negative,
  /// so e bounds the error at each state.
  std::optional<Values> bound_errors(const Values& residual) const {
    const auto get_magnitude = [](const T& x) { return T(abs(as_real(x)).upper().to_ball()); };
    const T margin = get_magnitude(compute_sup_norm(residual)) / 1024;
    const Values magnitudes =
        compute_entries(residual.size(), [&](size_t s) { return get_magnitude(residual[s]); });
    Values errors = solve_approximately_(
        compute_entries(residual.size(), [&](size_t s) { return 2 * magnitudes[s] + margin; }),
        -13 - std::log2(static_cast<double>(residual.size())) / 2);
    const Values image = apply_operator(errors);
    for (size_t s = 0; s < errors.size(); ++s) {
      if (!surely_at_most(magnitudes[s], image[s])) return std::nullopt;
    }
    return errors;
  }

  Dynamics<T>& dynamics_;
  ChainSystem system_;
  Tolerance tolerance_;
  T discount_;
  ApproximateSolver<T> solve_approximately_;
};

}  // namespace nashcert::evaluation
