#include "float_newton.hpp"

#include <algorithm>

#include "damped_policy_iteration.hpp"
#include "discount_continuation.hpp"
#include "float_model.hpp"

namespace nashcert {
namespace {

/// Runs Newton's method on one SCC, and the fallback methods if it fails. Returns true on
/// convergence.
bool solve_float_scc(FloatModel& model, bool is_turn_based) {
  const SolverOptions& options = model.context().options();
  const bool is_large = !is_turn_based && is_large_scc(model.scc(), options);
  if (is_large) {
    if (options.newton_attempt_count > 0 && run_newton(model, options.large_scc_max_slow_iterations,
                                                       options.large_scc_max_stalled_iterations))
      return true;
    run_damped_policy_iteration(model);
    if (solve_local_subproblems(model)) return true;
  } else if (run_safeguarded_newton(model, options.newton_attempt_count)) {
    return true;
  }
  return run_discount_continuation(
      model, {.min_step_size = is_large ? 0x1p-8 : 1, .max_step_count = 1000});
}

}  // namespace

FloatIterate solve_float64_game(const Game& game, const SccDecomposition& sccs, double tolerance,
                                SolverContext& context, std::vector<double> initial_values) {
  FloatIterate iterate = make_zero_iterate(game);
  if (!initial_values.empty()) iterate.v = std::move(initial_values);
  const double reward_magnitude = std::max(game.data().max_abs_reward, 1e-100);
  if (reward_magnitude > 1e100 || game.effective_horizon().estimate() > max_float_effective_horizon)
    return iterate;
  iterate.is_within_tolerance = iterate.has_converged = true;
  const double gamma = game.gamma().estimate();
  const bool is_turn_based = game.is_turn_based();
  for (size_t scc_index = 0; scc_index < sccs.component_count(); ++scc_index) {
    FloatModel model({game, sccs, scc_index}, context, iterate, gamma, tolerance, reward_magnitude,
                     is_turn_based);
    if (!solve_float_scc(model, is_turn_based)) iterate.has_converged = false;
    if (!iterate.has_converged || !model.is_within_tolerance()) iterate.is_within_tolerance = false;
  }
  return iterate;
}

std::vector<char> find_strictly_complementary_states(const Game& game,
                                                     const FloatIterate& iterate) {
  const double gamma = game.gamma().estimate();
  const double margin = 1e-12 * estimate_q_magnitude(game, iterate.v) / (1 - gamma);
  return parallel_tabulate(game.states(), get_state_grain_size(game), [&](size_t s) -> char {
    thread_local Matrix<double> Q;
    compute_float_q_matrix(game, s, gamma, iterate.v, Q);
    const auto x = get_state_slice(game, Player::max, s, iterate.probabilities.max);
    const auto y = get_state_slice(game, Player::min, s, iterate.probabilities.min);
    // Each action outside the support gets a bonus of twice the margin. If the duality gap stays
    // below the margin, all of these actions are suboptimal.
    for (size_t a = 0; a < x.size(); ++a) {
      for (size_t b = 0; b < y.size(); ++b)
        Q(a, b) += (x[a] > 0 ? 0 : 2 * margin) - (y[b] > 0 ? 0 : 2 * margin);
    }
    const auto [lower, upper] = compute_float_guarantees(Q, x, y);
    return upper - lower < margin ? 1 : 0;
  });
}

}  // namespace nashcert
