// Implements solve() and solve_exactly(), which dispatch on the temperatures and the objective.

#include "nashcert/equilibrium/solve.hpp"

#include "discounted/discounted.hpp"
#include "finite_horizon/backward_induction.hpp"
#include "matrix_game/integer_game.hpp"
#include "nashcert/number/precision.hpp"
#include "regularised/regularised.hpp"
#include "undiscounted/undiscounted.hpp"

namespace nashcert {
namespace {

Solution dispatch_objective(const Game& game, const Temperatures& tau, int digits, bool exact,
                            SolverContext& context) {
  if (is_regularised(tau)) {
    if (!exact) return solve_regularised_game(game, tau, digits, context);
    throw make_exact_entropy_error(tau);
  }
  const PrecisionScope scope(exact ? working_bits() : compute_initial_precision(digits));
  if (game.objective() == Objective::finite) {
    return exact ? solve_finite_horizon_game_exactly(game, context)
                 : solve_finite_horizon_game(game, digits, context);
  }
  if (!game.is_discounted()) {
    return exact ? solve_undiscounted_game_exactly(game, context)
                 : solve_undiscounted_game(game, digits, context);
  }
  if (game.gamma().is_zero() || game.transition_count() == 0) {
    context.record_method(SolverMethod::exact_simplex, game.states());
    return certify_backward_induction(game, propose_strategies).value();
  }
  return exact ? solve_discounted_game_exactly(game, context)
               : solve_discounted_game(game, digits, context);
}

}  // namespace

Solution solve(const Game& game, const Temperatures& tau, int digits, bool exact,
               const SolverOptions& options) {
  const DefaultFloatScope float_scope;
  SolverContext context(options);
  Solution solution = dispatch_objective(game, tau, digits, exact, context);
  solution.methods = context.summarise_methods();
  return solution;
}

Solution solve(const Game& game, int digits, const SolverOptions& options) {
  return solve(game, Temperatures(), digits, false, options);
}

Solution solve_exactly(const Game& game, const SolverOptions& options) {
  return solve(game, Temperatures(), 0, true, options);
}

}  // namespace nashcert
