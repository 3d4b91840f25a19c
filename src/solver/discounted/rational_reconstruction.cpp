#include "rational_reconstruction.hpp"

#include <algorithm>

#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/stage/matrix_game.hpp"

namespace nashcert {
namespace {

/// Returns the simplest rational p/q in [lower, upper] if 100 q^2 (upper - lower) < 1, and
/// otherwise nullopt. An interval around an irrational number rarely satisfies that condition.
std::optional<Real> reconstruct_rational(const Real& lower, const Real& upper) {
  Real simplest_rational = find_simplest_rational(lower, upper);
  const Real denominator = simplest_rational.to_fraction().denominator;
  if (!surely_less(100 * square(denominator) * (upper - lower), 1)) return std::nullopt;
  return simplest_rational;
}

/// Returns V^{x,y} if both policies are pure and should_solve_exactly() accepts their Markov chain,
/// and otherwise nullopt.
std::optional<Vector> evaluate_pure_policies(const Game& game, const SolutionData& solution,
                                             Exactness exactness) {
  for (const Player player : both_players) {
    for (const Fraction& p : solution.probabilities[player]) {
      if (!p.numerator.is_zero() && p.numerator != p.denominator) return std::nullopt;
    }
  }
  const MarkovChain chain(Mdp(game, Player::min, solution.policy(game, Player::max)),
                          solution.policy(game, Player::min));
  if (!should_solve_exactly(chain.P, chain.r, exactness)) return std::nullopt;
  return solve_discounted_system(chain.P, game.gamma(), chain.r, exactness);
}

}  // namespace

ValueCandidates reconstruct_rational_values(const Game& game, const SccDecomposition& sccs,
                                            const SolutionData& solution, Exactness exactness,
                                            const SolverOptions& options) {
  if (std::optional<Vector> v = evaluate_pure_policies(game, solution, exactness))
    return {v->begin(), v->end()};
  ValueCandidates candidates = parallel_tabulate(game.states(), 64, [&](size_t s) {
    return reconstruct_rational(Real(solution.lower[s]), Real(solution.upper[s]));
  });
  const long max_value_bits = exactness == Exactness::insisted
                                  ? options.exact_reconstruction_max_value_bits
                                  : options.reconstruction_max_value_bits;
  Vector v = map_elements(
      candidates, [](const std::optional<Real>& candidate) { return candidate.value_or(0); });
  for (const Index s : sccs.sorted_nodes) {
    const auto is_within_size_limit = [&](Index successor) {
      return successor != s && candidates[successor] &&
             v[successor].size_in_bits() <= max_value_bits;
    };
    if (sccs.nodes(sccs.component_index[s]).size() == 1 &&
        std::ranges::all_of(game.successors(s), is_within_size_limit)) {
      candidates[s] = v[s] = solve_matrix_game(q_matrix(game, s, v, game.gamma())).value;
    }
  }
  return candidates;
}

// Tightening some bounds preserves the inequalities of the other states, as T_x and T^y are
// monotone, so only the states with candidates need new policies. A candidate that violates its
// Bellman inequalities is discarded, and the candidates of its predecessors are checked again.
void tighten_to_exact_values(const Game& game, ValueCandidates candidates, SolutionData& solution) {
  const PerPlayer<Vector> original_bounds{Vector(solution.lower.begin(), solution.lower.end()),
                                          Vector(solution.upper.begin(), solution.upper.end())};
  PerPlayer<Vector> bounds = original_bounds;
  std::vector<std::vector<Index>> predecessors(game.states());
  std::vector<Index> pending_states;
  for (Index s = 0; s < game.states(); ++s) {
    std::optional<Real>& candidate = candidates[s];
    if (candidate && (surely_less(*candidate, original_bounds.max[s]) ||
                      surely_less(original_bounds.min[s], *candidate)))
      candidate.reset();
    if (!candidate) continue;
    bounds.max[s] = bounds.min[s] = *candidate;
    pending_states.push_back(s);
    for (const Index successor : game.successors(s)) predecessors[successor].push_back(s);
  }
  std::vector<PerPlayer<Vector>> policies(game.states());
  const auto check_candidate = [&](Index s) -> char {
    MatrixGameSolution stage = solve_matrix_game(q_matrix(game, s, bounds.max, game.gamma()));
    if (!surely_at_most(bounds.max[s], stage.value)) return 0;
    policies[s].max = stage.x;
    if (!std::ranges::all_of(game.successors(s),
                             [&](Index t) { return candidates[t].has_value(); })) {
      stage = solve_matrix_game(q_matrix(game, s, bounds.min, game.gamma()));
    }
    policies[s].min = stage.f;
    return surely_at_most(stage.value, bounds.min[s]) ? 1 : 0;
  };
  while (!pending_states.empty()) {
    const auto is_valid = parallel_tabulate(
        pending_states.size(), 8, [&](size_t i) { return check_candidate(pending_states[i]); });
    std::vector<Index> affected_states;
    for (size_t i = 0; i < pending_states.size(); ++i) {
      if (is_valid[i] != 0) continue;
      const Index s = pending_states[i];
      candidates[s].reset();
      for (const Player player : both_players) bounds[player][s] = original_bounds[player][s];
      affected_states.append_range(predecessors[s]);
    }
    std::ranges::sort(affected_states);
    affected_states.erase(std::ranges::unique(affected_states).begin(), affected_states.end());
    std::erase_if(affected_states, [&](Index s) { return !candidates[s]; });
    pending_states = std::move(affected_states);
  }
  for (size_t s = 0; s < game.states(); ++s) {
    if (!candidates[s]) continue;
    solution.lower[s] = solution.upper[s] = bounds.max[s].to_fraction();
    for (const Player player : both_players)
      solution.set_policy(game, player, s, policies[s][player]);
  }
}

}  // namespace nashcert
