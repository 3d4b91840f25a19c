#include "nashcert/zhao/errors.hpp"

#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/population/bellman.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {

Vector compute_greedy_errors(const Game& game, const Policy& x, const Vector& v) {
  return bellman_optimal(game, v) - bellman_best(Mdp(game, Player::min, x), v);
}

std::vector<StepErrors> measure_errors(const Game& game, const std::vector<OuterStep>& steps) {
  const Vector initial_value(game.states());
  return parallel_tabulate(steps.size(), 1, [&](size_t i) {
    report_progress("measuring errors", i, steps.size());
    const Vector V_x = guarantee(game, Player::max, steps[i].x);
    return StepErrors{
        compute_greedy_errors(game, steps[i].x, i == 0 ? initial_value : steps[i - 1].value),
        steps[i].value - V_x, V_x};
  });
}

std::vector<ErrorLevels> compute_error_levels(const std::vector<StepErrors>& errors,
                                              const Vector& sigma) {
  const auto compute_weighted_l1_norm = [&](const Vector& error) {
    return dot(sigma, map_elements(error, abs));
  };
  ErrorLevels levels;
  return tabulate(errors.size(), [&](size_t i) {
    if (i > 0)
      levels.iteration = max(levels.iteration, compute_weighted_l1_norm(errors[i - 1].iteration));
    levels.greedy = max(levels.greedy, compute_weighted_l1_norm(errors[i].greedy));
    return levels;
  });
}

}  // namespace nashcert
