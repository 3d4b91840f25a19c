#include "vanishing_discount.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solver/discounted/fixed_point_newton.hpp"

namespace nashcert {

Candidate solve_game_at_vanishing_discount(const Game& game, int discount_exponent, int digits,
                                           SolverContext& context,
                                           std::vector<double> initial_values) {
  const SolverOptions& options = context.options();
  context.record_method(SolverMethod::vanishing_discount);
  const auto make_discounted_game = [&](int exponent) {
    return game.with_infinite_horizon(1 - negative_power_of_ten(exponent));
  };
  const Game discounted_game = make_discounted_game(discount_exponent);
  const SccDecomposition sccs = compute_sccs(discounted_game);
  FixedPointScale scale(discounted_game, digits);
  const bool is_turn_based = game.is_turn_based();
  if (is_turn_based) scale.policy_scale = 1;
  const int float_exponent =
      std::clamp(is_turn_based ? options.turn_based_float64_max_discount_exponent
                               : options.float64_max_discount_exponent,
                 0, discount_exponent);
  const bool skips_float64 = float_exponent < discount_exponent && !initial_values.empty() &&
                             100 * game.data().state_action_count() / game.states() <
                                 options.float64_min_action_pairs_per_100_states;
  FloatIterate iterate =
      skips_float64 ? make_zero_iterate(game)
                    : solve_float64_game(make_discounted_game(float_exponent), sccs,
                                         approximate_quotient(scale.tolerance, scale.value_scale),
                                         context, initial_values);
  if (skips_float64) iterate.v = std::move(initial_values);
  Candidate candidate = to_candidate(discounted_game, iterate, scale);
  if (float_exponent == discount_exponent && iterate.is_within_tolerance) return candidate;
  const int attempt_count = game.nonzero_count() <= 500 ? 10 : 4;
  const bool has_several_sccs = sccs.component_count() > 1;
  if (refine_fixed_point_candidate(discounted_game, sccs, scale, {},
                                   has_several_sccs ? attempt_count / 2 : attempt_count, candidate,
                                   context) ||
      (has_several_sccs &&
       run_global_continuation(discounted_game, scale, {.max_attempt_count = attempt_count},
                               candidate, context))) {
    return candidate;
  }
  throw LimitError(
      fmt::format("digits: Newton's method and discount continuation did not converge at discount "
                  "1 - 1e-{1}; expected convergence to {0} digits",
                  digits, discount_exponent));
}

std::vector<double> to_float_values(const Candidate& candidate) {
  return map_elements(candidate.v, [&](const Integer& v) {
    return approximate_quotient(v, candidate.value_scale);
  });
}

}  // namespace nashcert
