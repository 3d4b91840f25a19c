#include "nashcert/zhao/online_bounds.hpp"

#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

/// Returns the maximum of 1 / pi^t(a | s) over t, s and the actions a that are not certainly
/// suboptimal against the opponent's average policy.
Real compute_hindsight_ratio(const JointTable& A, const std::vector<PerPlayer<Policy>>& iterates,
                             Player player) {
  const Policy opponent_average = OnlineSetting::average_policies(
      map_elements(iterates, [&](const auto& pair) { return pair[get_opponent(player)]; }));
  Real max_ratio = 1;
  for (size_t s = 0; s < A.size(); ++s) {
    const Vector payoffs =
        player == Player::max ? A[s] * opponent_average[s] : -1 * (opponent_average[s] * A[s]);
    const Real max_payoff = max_of(payoffs);
    for (size_t a = 0; a < payoffs.size(); ++a) {
      if (surely_less(payoffs[a], max_payoff)) continue;
      for (const PerPlayer<Policy>& iterate : iterates)
        max_ratio = max(max_ratio, 1 / iterate[player][s][a]);
    }
  }
  return max_ratio;
}

/// Returns L^2 sqrt(kappa C' loss_bound), the second term of Lemma 16's bound.
Real compute_mismatch_term(const OnlineSetting& online_setting, const Real& c_prime,
                           const Real& loss_bound) {
  return square(online_setting.constants().L) *
         sqrt(clip_to_nonnegative_range(
             compute_start_mismatch(online_setting.game(), online_setting.errata()) * c_prime *
             loss_bound));
}

Real compute_iteration_optimisation_error(const OnlineSetting& online_setting,
                                          const IterationCounts& counts) {
  return online_setting.constants().compute_optimisation_error(
      online_setting.game().most_actions(Player::min), round_to_integer(counts.steps));
}

}  // namespace

OnlineTerms max(const OnlineTerms& lhs, const OnlineTerms& rhs) {
  return {max(lhs.approximation, rhs.approximation),
          max(lhs.greedy_approximation, rhs.greedy_approximation),
          max(lhs.squared_iota, rhs.squared_iota)};
}

OnlineTerms measure_greedy_terms(const OnlineSetting& online_setting, const Vector& previous_value,
                                 const std::vector<PerPlayer<Policy>>& iterates) {
  const JointTable A = q_values(online_setting.game(), previous_value);
  const Vector sigma = online_setting.game().sigma();
  OnlineTerms terms;
  for (const Player player : both_players) {
    const Vector losses = parallel_tabulate(iterates.size(), 4, [&](size_t t) {
      return online_setting.approximation_error(player,
                                                greedy_regression(A, sigma, iterates[t], player));
    });
    terms = max(terms, {0, mean(losses), compute_hindsight_ratio(A, iterates, player)});
  }
  return terms;
}

IterationStepMeasurement::IterationStepMeasurement(const OnlineSetting& online_setting,
                                                   const Policy& x,
                                                   const std::vector<Policy>& min_iterates)
    : values(min_iterates.size()) {
  terms.approximation = mean(parallel_tabulate(min_iterates.size(), 4, [&](size_t t) {
    IterationProblem problem(online_setting.game(), x, min_iterates[t], online_setting.errata());
    values[t] = std::move(problem.V);
    return online_setting.approximation_error(Player::min, problem.regression);
  }));
}

Real compute_eq_96_bound(const OnlineSetting& online_setting, const IterationCounts& counts,
                         const OnlineTerms& terms) {
  const OnlineConstants& constants = online_setting.constants();
  const Real loss_bound = terms.greedy_approximation +
                          constants.statistical_error(online_setting.parameters().greedy_samples);
  return 2 * constants.compute_optimisation_error(most_actions(online_setting.game()),
                                                  round_to_integer(counts.greedy_steps)) +
         2 * sqrt(clip_to_nonnegative_range(terms.squared_iota * loss_bound));
}

size_t compute_start_mismatch(const Game& game, const Errata& errata) {
  return game.most_actions(Player::min) *
         (errata.uniform_start ? game.most_actions(Player::max) : 1);
}

Real compute_lemma_16_bound(const OnlineSetting& online_setting, const IterationCounts& counts,
                            const Real& c_prime, const OnlineTerms& terms) {
  const OnlineConstants& constants = online_setting.constants();
  return constants.L * compute_iteration_optimisation_error(online_setting, counts) +
         compute_mismatch_term(online_setting, c_prime,
                               terms.approximation + constants.statistical_error(
                                                         online_setting.parameters().samples));
}

Real compute_printed_lemma_16_bound(const OnlineSetting& online_setting,
                                    const IterationCounts& counts, const Real& c_prime,
                                    const OnlineTerms& terms) {
  const OnlineConstants& constants = online_setting.constants();
  const Samples& N = online_setting.parameters().samples;
  return compute_iteration_optimisation_error(online_setting, counts) +
         compute_mismatch_term(
             online_setting, c_prime,
             terms.approximation + (N ? constants.G * constants.W / sqrt(*N) : 0));
}

}  // namespace nashcert
