#include "nashcert/algorithms/self_play.hpp"

#include "mean_value_enclosure.hpp"

namespace nashcert {
namespace {

/// Bounds Z_{T'} for the payoff range R. One multiplicative update moves a distribution by at most
/// eta R / 4 in total variation, and mixing moves it by at most beta. f_t and f_{t+1} differ by
/// three updates and one mixing, and the opponent's loss changes by at most R times that distance.
Real bound_variation(const Real& R, size_t round_count, const Real& effective_horizon) {
  return round_count * square(R * (3 * compute_max_step_size(effective_horizon) * R / 4 +
                                   1 / square(round_count)));
}

template <class T>
Vector compute_average_strategy(const std::vector<T>& strategy_sum, size_t round_count) {
  if constexpr (std::same_as<T, double>) {
    return to_exact_distribution(strategy_sum);
  } else {
    if (strategy_sum.size() == 1) return {1};
    return map_elements(strategy_sum, [&](const T& entry) { return to_real(entry) / round_count; });
  }
}

template <class T>
SelfPlayResult run_all_rounds(const SelfPlaySetup& setup, const SelfPlayVariant& variant) {
  SelfPlayState<T> state(setup);
  if constexpr (std::same_as<T, double>) {
    state.run_rounds(setup.round_count - 1);
  } else {
    run_enclosed_rounds(state, setup.round_count - 1);
  }
  const Vector last_iterate = compute_average_strategy(state.players.max.strategy(), 1);
  state.run_rounds(1);
  const PerPlayer<Vector> average{
      compute_average_strategy(state.strategy_sums.max, setup.round_count),
      compute_average_strategy(state.strategy_sums.min, setup.round_count)};
  return {average, variant.returns_last_iterate ? last_iterate : average.max};
}

/// Returns true if a player with several actions still has an exact strategy after two rounds. That
/// indicates exactly tied losses, which FixedBall cannot represent.
bool has_tie(const SelfPlaySetup& setup) {
  if (!are_all_exact(setup.losses.max.entries()) && !are_all_exact(setup.losses.min.entries()))
    return false;
  SelfPlayState<Real> state(setup);
  state.run_rounds(2);
  return std::ranges::any_of(both_players, [&](Player player) {
    return state.players[player].strategy().size() > 1 &&
           are_all_exact(state.players[player].strategy());
  });
}

}  // namespace

SelfPlaySetup::SelfPlaySetup(const Matrix<Real>& A, size_t total_round_count, Real L,
                             const SelfPlayVariant& variant)
    : losses{{A.row_count(), A.column_count(),
              [&](size_t a, size_t b) { return variant.max_player_descends ? A(a, b) : -A(a, b); }},
             A.transpose()},
      round_count(total_round_count),
      effective_horizon(std::move(L)),
      payoff_range(max_of(A.entries()) - min_of(A.entries())),
      max_variation(bound_variation(payoff_range, round_count, effective_horizon)) {
  for (const Player player : both_players) {
    Matrix<Real>& loss_matrix = losses[player];
    is_relative[player] = AdaptiveStepSize(loss_matrix.row_count(), round_count, effective_horizon)
                              .is_capped(max_variation);
    if (!is_relative[player]) continue;
    loss_matrix = {loss_matrix.row_count(), loss_matrix.column_count(), [&](size_t i, size_t j) {
                     return i == 0 ? 0 : loss_matrix(i, j) - loss_matrix(0, j);
                   }};
  }
}

SelfPlayResult run_optimistic_self_play(const Matrix<Real>& A, size_t round_count,
                                        const Real& effective_horizon,
                                        const SelfPlayVariant& variant, Arithmetic arithmetic) {
  if (A.size() == 1) return {{{1}, {1}}, {1}};
  const SelfPlaySetup setup(A, round_count, effective_horizon, variant);
  if (arithmetic == Arithmetic::rounded) return run_all_rounds<double>(setup, variant);
  if (round_count <= 4 || has_tie(setup)) return run_all_rounds<Real>(setup, variant);
  return run_with_fastest_ball_type(
      [&]<class T>(const T& /*scalar_tag*/) { return run_all_rounds<T>(setup, variant); });
}

void observe_self_play(const Matrix<Real>& A, size_t round_count, const Real& effective_horizon,
                       const SelfPlayVariant& variant,
                       const std::function<bool(const PerPlayer<OptimisticLearner>&)>& observer) {
  const SelfPlaySetup setup(A, round_count, effective_horizon, variant);
  SelfPlayState<Real> state(setup);
  for (size_t t = 0; observer(state.players) && t < round_count; ++t) {
    check_interrupt();
    state.run_rounds(1);
  }
}

Real compute_saddle_gap(const Matrix<Real>& A, const PerPlayer<Vector>& strategies) {
  return max_of(A * strategies.min) - min_of(strategies.max * A);
}

}  // namespace nashcert
