#include "laurent_policy_iteration.hpp"

#include <algorithm>
#include <array>

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/linalg/scc_decomposition.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// The Laurent coefficients by state: the gain g, the bias v and the second bias u.
using LaurentTerms = std::array<Vector, 3>;

/// Returns the source term c_k of an action, where Laurent coefficient k of its Q-value is
/// c_k + P y_k. For y = (g, v, u), the terms are c_0 = 0, c_1 = r - Pg and c_2 = -Pv.
Real compute_source_term(const Game& mdp, size_t action_index, const LaurentTerms& y, size_t k) {
  if (k == 0) return 0;
  return (k == 1 ? mdp.reward(action_index) : 0) - mdp.expected_next(action_index, y.at(k - 1));
}

/// Computes the Laurent coefficients of one pure policy, one SCC of its chain at a time.
class LaurentEvaluator {
 public:
  LaurentEvaluator(const Game& mdp, const std::vector<size_t>& policy)
      : mdp_(mdp),
        policy_(policy),
        sccs_(mdp.states(), [&](Index s) { return mdp.next_states(policy[s]); }) {}

  /// Returns the Laurent coefficients of the policy, and subtracts the estimated number of bit
  /// operations from `budget`. Returns nullopt if the remaining budget is too small for an SCC.
  std::optional<LaurentTerms> evaluate_policy(double& budget) {
    y_.fill(Vector(mdp_.states()));
    for (size_t scc_index = 0; scc_index < sccs_.component_count(); ++scc_index) {
      const auto state_count = static_cast<double>(sccs_.nodes(scc_index).size());
      if (state_count * state_count * state_count * 64 > budget) return std::nullopt;
      check_interrupt();
      solve_scc(scc_index);
      const auto coefficient_bits =
          static_cast<double>(y_[2][sccs_.nodes(scc_index)[0]].size_in_bits());
      budget -= state_count * state_count * state_count * 64 +
                state_count * state_count * coefficient_bits * (1 + coefficient_bits / 256);
    }
    return std::move(y_);
  }

 private:
  static Vector solve_linear_system(const Matrix<Real>& A, const Vector& b) {
    if (b.size() == 1) return {b[0] / A(0, 0)};
    const Matrix<Real> x =
        solve_exact_system(A, {b.size(), 1, [&](size_t i, size_t) { return b[i]; }}).value();
    return {x.begin(), x.end()};
  }

  // In a closed class, I - P determines each coefficient only up to a constant. The equation of the
  // next coefficient fixes it: with the stationary distribution pi, pi g = pi r, pi v = pi u = 0.
  void solve_scc(size_t scc_index) {
    const std::span<const Index> states = sccs_.nodes(scc_index);
    const size_t n = states.size();
    Matrix<Real> A(n, n);
    bool is_closed = true;
    for (size_t i = 0; i < n; ++i) {
      A(i, i) = 1;
      mdp_.for_each_successor(policy_[states[i]], [&](Index t, const Real& p) {
        if (sccs_.component_index[t] == scc_index) A(i, sccs_.local_index[t]) -= p;
      });
      is_closed = is_closed && sum(A.row(i)).is_zero();
    }
    Real gain;
    if (is_closed) {
      const Vector pi = solve_linear_system({n, n, [&](size_t i, size_t j) { return A(j, i) + 1; }},
                                            Vector(n, 1));
      A = {n, n, [&](size_t i, size_t j) { return A(i, j) + pi[j]; }};
      gain = dot(pi, map_elements(states, [&](Index s) { return mdp_.reward(policy_[s]); }));
    }
    for (size_t k = 0; k < y_.size(); ++k) {
      // The entries of y_k within this SCC are still zero.
      const Vector b = map_elements(states, [&](Index s) {
        return (k == 0 ? gain : compute_source_term(mdp_, policy_[s], y_, k)) +
               mdp_.expected_next(policy_[s], y_.at(k));
      });
      if (std::ranges::all_of(b, &Real::is_zero)) continue;
      Vector x = solve_linear_system(A, b);
      for (size_t i = 0; i < n; ++i) y_.at(k)[states[i]] = std::move(x[i]);
    }
  }

  const Game& mdp_;
  const std::vector<size_t>& policy_;
  SccDecomposition sccs_;
  LaurentTerms y_;
};

/// Returns true if `action_index` has a lower Q-value than `other_index` at every discount
/// sufficiently close to 1.
bool is_lexicographically_less(const Game& mdp, const LaurentTerms& y, size_t action_index,
                               size_t other_action_index) {
  for (size_t k = 0; k < y.size(); ++k) {
    const auto compute_q_term = [&](size_t state_action_index) {
      return compute_source_term(mdp, state_action_index, y, k) +
             mdp.expected_next(state_action_index, y.at(k));
    };
    const Real difference = compute_q_term(action_index) - compute_q_term(other_action_index);
    if (!difference.is_zero()) return surely_less(difference, 0);
  }
  return false;
}

}  // namespace

std::optional<LaurentExpansion> compute_exact_expansion(const Game& mdp,
                                                        std::vector<size_t> actions,
                                                        double budget) {
  const std::vector<size_t>& offsets = mdp.data().state_action_offsets;
  for (size_t s = 0; s < actions.size(); ++s) actions[s] += offsets[s];
  for (;;) {
    const std::optional<LaurentTerms> y = LaurentEvaluator(mdp, actions).evaluate_policy(budget);
    if (!y) return std::nullopt;
    const std::vector<size_t> improved_actions =
        parallel_tabulate(actions.size(), 64, [&](size_t s) {
          size_t best_action = actions[s];
          for (size_t action_index = offsets[s]; action_index < offsets[s + 1]; ++action_index) {
            if (action_index != best_action &&
                is_lexicographically_less(mdp, *y, action_index, best_action))
              best_action = action_index;
          }
          return best_action;
        });
    if (std::exchange(actions, improved_actions) != improved_actions) {
      budget -= 200 * static_cast<double>(mdp.nonzero_count());
      continue;
    }
    const auto to_fractions = [&](size_t k) {
      return map_elements(y->at(k), std::mem_fn(&Real::to_fraction));
    };
    return LaurentExpansion{to_fractions(0), to_fractions(1), to_fractions(2)};
  }
}

}  // namespace nashcert
