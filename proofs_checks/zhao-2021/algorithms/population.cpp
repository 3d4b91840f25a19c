#include "nashcert/zhao/population.hpp"

#include "nashcert/population/values.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {

Matrix<Real> build_stage_matrix(const Game& game, size_t s, RealSpan previous_value,
                                const Errata& errata) {
  return q_matrix(game, s, previous_value, errata.missing_discount ? 1 : game.gamma());
}

Policy run_greedy_step(const Game& game, const Vector& previous_value, size_t round_count,
                       const Errata& errata, Arithmetic arithmetic) {
  const size_t grain_size = 1 + (arithmetic == Arithmetic::rounded ? 500 : 50) / round_count;
  return parallel_tabulate(game.states(), grain_size, [&](size_t s) {
    if (game.row_count(s) == 1) return Vector{1};
    return run_optimistic_self_play(build_stage_matrix(game, s, previous_value, errata),
                                    round_count, game.effective_horizon(),
                                    errata.to_self_play_variant(), arithmetic)
        .output;
  });
}

IterationStepParameters::IterationStepParameters(const Game& game, Algorithm algorithm,
                                                 const Parameters& parameters)
    : eta((algorithm == Algorithm::entropy ? get_entropy_step_size : step_size)(game, parameters)),
      tau(algorithm == Algorithm::entropy ? parameters.tau : 0) {
  if (algorithm == Algorithm::online) {
    throw InputError(
        "algorithm: expected population or entropy for Algorithm 1; got online, so call "
        "OnlineSetting::run_algorithm_3 instead");
  }
}

std::vector<OuterStep> run_population_npg(const Game& game, Algorithm algorithm,
                                          const Parameters& parameters, const Errata& errata,
                                          Arithmetic arithmetic,
                                          const IterationMethod& iteration_method) {
  const auto [eta, tau] = IterationStepParameters(game, algorithm, parameters);
  std::vector<OuterStep> steps;
  Vector V(game.states());
  for (size_t k = 1; k <= parameters.outer; ++k) {
    report_progress("Algorithm 1", k - 1, parameters.outer);
    Policy x = run_greedy_step(game, V, parameters.greedy_steps, errata, arithmetic);
    const Mdp mdp(game, Player::min, x);
    Policy f = iteration_method ? iteration_method(mdp)
                                : run_natural_gradient(mdp, game.sigma(), eta, tau,
                                                       parameters.steps, arithmetic);
    V = policy_value(mdp, f);
    steps.push_back({std::move(x), std::move(f), V});
  }
  return steps;
}

}  // namespace nashcert
