// The sums over a game's transitions, which take nearly all the time of a policy evaluation.
#pragma once

#include <functional>
#include <memory>

#include "balls.hpp"
#include "nashcert/game/game.hpp"
#include "nashcert/linalg/sparse_matrix.hpp"

namespace nashcert::evaluation {

/// Whether the transition matrix P acts on values, as P v, or on distributions, as P' d.
enum class Operand { values, distributions };

/// The linear system v = b + discount P v, or its transpose.
struct ChainSystem {
  Real discount;
  Operand operand = Operand::values;
  /// The transitions into these states are removed from P.
  std::span<const Index> stop_states;
};

/// Returns an approximate solution for a right-hand side, given log2 of the requested relative
/// residual.
template <class T>
using ApproximateSolver = std::function<std::vector<T>(const std::vector<T>&, double)>;

/// Each player's probabilities at one time step, concatenated over the states.
template <class T>
using StepPolicies = PerPlayer<std::span<const T>>;

/// One time step of a game under a pair of policies x and f. Every result is an enclosure. After
/// get_pattern() has returned, one thread for each Operand may call the other functions.
template <class T>
class Dynamics {
 public:
  virtual ~Dynamics() = default;

  /// Returns r_{x,f}(s), the expected reward of each state.
  virtual std::vector<T> compute_rewards() = 0;
  /// Returns r(s, a, b) + gamma E v(s') for each state and joint action.
  virtual std::vector<T> compute_q(const std::vector<T>& v) = 0;
  /// Returns P_{x,f} v, or the product with the transpose.
  virtual std::vector<T> multiply(const std::vector<T>& v, Operand operand) = 0;
  /// Returns a matrix that stores exactly the positive entries of P_{x,f}.
  virtual const SparseMatrix<double>& get_pattern() = 0;
  /// Returns an unproved solver for `system`, which is valid while this object exists.
  virtual ApproximateSolver<T> make_solver(const ChainSystem& system) = 0;
};

/// Creates the Dynamics of a game's time step. The policies must outlive it.
template <class T>
using DynamicsFactory =
    std::function<std::unique_ptr<Dynamics<T>>(const Game&, const StepPolicies<T>&)>;

/// Sums in float64, with an a priori bound on the rounding error.
std::unique_ptr<Dynamics<FloatBall>> make_float_dynamics(const Game& game,
                                                         const StepPolicies<FloatBall>& policies);
/// Sums in 128-bit fixed point, with an a priori bound on the rounding error.
std::unique_ptr<Dynamics<Real>> make_fixed_dynamics(const Game& game,
                                                    const StepPolicies<Real>& policies);
/// Sums with the explicit formulas of population/, exactly or at the working precision.
std::unique_ptr<Dynamics<Real>> make_explicit_dynamics(const Game& game,
                                                       const StepPolicies<Real>& policies,
                                                       Exactness exactness);

/// Returns `P` with the probability 0 for each transition into one of `stop_states`.
template <class T>
SparseMatrix<T> remove_stop_transitions(SparseMatrix<T> P, std::span<const Index> stop_states) {
  std::vector<bool> is_stop_state(P.row_count());
  for (const Index s : stop_states) is_stop_state[s] = true;
  for (size_t i = 0; i < P.values.size(); ++i) {
    if (is_stop_state[P.column_indices[i]]) P.values[i] = 0;
  }
  return P;
}

/// Calls visit(s) for each state of `game` in parallel. The cost of a call should be proportional
/// to the number of joint actions.
template <class T, class Visit>
void for_each_state(const Game& game, const Visit& visit) {
  parallel_for(game.states(), 1 + task_size<T> * game.states() / game.data().state_action_count(),
               visit);
}

/// Calls visit(entry_index, a, b) for each joint action of state `s` with positive probability.
template <class T, class Visit>
void for_each_played_entry(const Game& game, const StepPolicies<T>& policies, size_t s,
                           const Visit& visit) {
  const auto x = get_state_slice(game, Player::max, s, policies.max);
  const auto f = get_state_slice(game, Player::min, s, policies.min);
  for (size_t a = 0; a < x.size(); ++a) {
    if (is_exact_zero(x[a])) continue;
    const size_t first_entry = game.state_action_index(s, a, 0);
    for (size_t b = 0; b < f.size(); ++b) {
      if (!is_exact_zero(f[b])) visit(first_entry + b, a, b);
    }
  }
}

}  // namespace nashcert::evaluation
