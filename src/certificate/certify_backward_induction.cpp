// Exact backward induction, in which a pair of strategies proves the value of each stage game.

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/certificate/certify.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Returns the exact values and strategies of one step, given the exact `next_values`.
SolutionData certify_stage_games(const Game& game, RealSpan next_values,
                                 StrategySolver propose_strategies) {
  SolutionData step_data{std::vector<Fraction>(game.states()), {}, {}};
  for (const Player player : both_players)
    step_data.probabilities[player].resize(game.data().action_offsets[player].back());
  parallel_for(game.states(), 8, [&](size_t s) {
    const MatrixGameSolution stage_solution =
        certify_matrix_game(q_matrix(game, s, next_values, game.gamma()), propose_strategies);
    if (!stage_solution.value.is_exact()) {
      throw std::logic_error(
          fmt::format("propose_strategies returned strategies with duality gap {1} at state {0}; "
                      "expected 0",
                      s, stage_solution.value.width().estimate()));
    }
    step_data.lower[s] = stage_solution.value.to_fraction();
    step_data.set_policy(game, Player::max, s, stage_solution.x);
    step_data.set_policy(game, Player::min, s, stage_solution.f);
  });
  step_data.upper = step_data.lower;
  return step_data;
}

}  // namespace

std::optional<Solution> certify_backward_induction(const Game& game,
                                                   StrategySolver propose_strategies,
                                                   long max_value_bits) {
  if (game.is_discounted() && (game.gamma().is_zero() || game.transition_count() == 0))
    return Solution(certify_stage_games(game, Vector(game.states()), propose_strategies));
  if (!game.setting().horizon) return std::nullopt;
  const auto is_oversized = [&](const Real& x) { return x.size_in_bits() > max_value_bits; };
  std::vector<SolutionData> steps(game.steps());
  Vector v = game.terminal_values();
  for (size_t h = game.steps(); h-- > 0;) {
    report_progress("solving exactly", game.steps() - h, game.steps());
    steps[h] = certify_stage_games(game.at_step(h), v, propose_strategies);
    v = map_elements(steps[h].lower, to_extended_real);
    if (h > 0 && std::ranges::any_of(v, is_oversized)) return std::nullopt;
  }
  return Solution(SolutionData::from_steps(std::move(steps)));
}

}  // namespace nashcert
