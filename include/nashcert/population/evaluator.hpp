/// @file
/// Repeated policy evaluation in one MDP, for the inner loops of the algorithms.
#pragma once

#include "nashcert/linalg/float_linear_solver.hpp"
#include "nashcert/number/scalar.hpp"
#include "nashcert/population/mdp.hpp"

namespace nashcert {

/// Computes the entropy-regularised values V_tau and Q-values Qbar_tau of a sequence of policies in
/// one MDP, reusing its storage.
/// @tparam T Real or FixedBall for enclosures, or double for unproved estimates.
template <class T>
class PolicyEvaluator {
 public:
  /// One row per state, with one entry per action.
  using Rows = std::vector<std::vector<T>>;

  /// The maximum state count for which dense LU factorisation is used.
  static constexpr size_t max_dense_state_count = std::same_as<T, double> ? 48 : 16;

  /// Converts an MDP to the scalar type T.
  /// @param mdp The induced MDP, which must outlive this object.
  /// @param tau The entropy weight.
  PolicyEvaluator(const Mdp& mdp, Real tau);

  /// Evaluates a policy, and stores the results for value() and mean_q_values(). The results are
  /// not certified if T is double.
  /// @param f The policy of `mdp.player`, with one probability distribution per state.
  /// @throws FixedBall::OutOfRange If T is FixedBall and `tau` is not 0, the MDP has more than
  /// `max_dense_state_count` states, or a magnitude exceeds the range of FixedBall.
  void evaluate(const Rows& f);
  /// Returns the value V_tau of each state, for the last policy evaluated.
  const std::vector<T>& value() const { return V_; }
  /// Returns the Q-value Qbar_tau of each state and action, for the last policy evaluated.
  const Rows& mean_q_values() const { return Qbar_; }

 private:
  bool is_dense() const { return lu_factors_.row_count() > 0; }
  /// Sets V_ to r_{x,f}.
  void load_policy_rewards(const Rows& f);
  /// Replaces V_ by (I - gamma P_f)^-1 V_.
  void solve_dense_system(const Rows& f);
  /// Sets Qbar_ to r + gamma P V_.
  void update_q_values();
  /// Encloses V and Qbar, using the dense factorisation.
  void enclose_dense_solution(const Rows& f)
    requires(!std::same_as<T, double>);

  const Mdp& mdp_;
  Real tau_;
  T gamma_;
  T effective_horizon_;
  std::vector<T> r_;
  /// gamma P as a sparse matrix, and also as a dense one if is_dense() is true.
  SparseMatrix<T> discounted_transitions_;
  Matrix<T> dense_transitions_;
  Matrix<T> lu_factors_;
  FloatLinearSolver solver_;
  std::vector<T> V_;
  Rows Qbar_;
};

/// @cond
/// Evaluates a policy in exact or ball arithmetic, and stores the results for value() and
/// mean_q_values().
/// @param f The policy of `mdp.player`, with one probability distribution per state.
template <>
void PolicyEvaluator<Real>::evaluate(const Rows& f);
/// Evaluates a policy in float64, and stores the uncertified results for value() and
/// mean_q_values().
/// @param f The policy of `mdp.player`, with one probability distribution per state.
template <>
void PolicyEvaluator<double>::evaluate(const Rows& f);
/// Evaluates a policy in fixed-point ball arithmetic, and stores the results for value() and
/// mean_q_values().
/// @param f The policy of `mdp.player`, with one probability distribution per state.
/// @throws FixedBall::OutOfRange If `tau` is not 0, the MDP has more than `max_dense_state_count`
/// states, or a magnitude exceeds the range of FixedBall.
template <>
void PolicyEvaluator<FixedBall>::evaluate(const Rows& f);
extern template class PolicyEvaluator<Real>;
extern template class PolicyEvaluator<FixedBall>;
extern template class PolicyEvaluator<double>;
/// @endcond

}  // namespace nashcert
