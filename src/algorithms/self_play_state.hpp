#pragma once

#include "nashcert/algorithms/self_play.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {

/// The constants of one self-play run.
struct SelfPlaySetup {
  SelfPlaySetup(const Matrix<Real>& A, size_t total_round_count, Real L,
                const SelfPlayVariant& variant);

  /// Each player's loss matrix, with one row per action of that player. With a constant step size
  /// only differences of losses matter, so row 0 is subtracted from every row to narrow the balls.
  PerPlayer<Matrix<Real>> losses;
  /// True for a player whose step size is constant, and whose losses are relative to row 0.
  PerPlayer<bool> is_relative;
  size_t round_count;
  Real effective_horizon;
  /// The largest difference of two payoffs.
  Real payoff_range;
  /// An upper bound on each player's variation Z_{T'}.
  Real max_variation;
};

/// Both learners of a self-play run, and the sums of their strategies.
template <class T>
class SelfPlayState {
 public:
  /// `setup` must outlive this object.
  explicit SelfPlayState(const SelfPlaySetup& setup)
      : players{make_learner(setup, Player::max), make_learner(setup, Player::min)},
        strategy_sums{std::vector<T>(setup.losses.max.row_count()),
                      std::vector<T>(setup.losses.min.row_count())},
        setup_(&setup),
        loss_matrices_{to_scalar_matrix<T>(setup.losses.max),
                       to_scalar_matrix<T>(setup.losses.min)},
        losses_(strategy_sums) {}

  /// Advances both learners by `round_count` rounds.
  void run_rounds(size_t round_count) {
    for (size_t t = 1; t <= round_count; ++t) {
      if (t % 1024 == 0) check_interrupt();
      update_loss(Player::max, players.min.strategy());
      update_loss(Player::min, players.max.strategy());
      for (const Player player : both_players) {
        const std::vector<T>& strategy = players[player].strategy();
        for (size_t i = 0; i < strategy.size(); ++i) strategy_sums[player][i] += strategy[i];
        players[player].observe_loss(losses_[player]);
      }
    }
  }

  const SelfPlaySetup& setup() const { return *setup_; }

  /// Returns the max player's OptimisticMirrorDescent::get_ratios, followed by the min player's.
  std::vector<T> get_ratios(const PerPlayer<size_t>& pivots) const {
    std::vector<T> ratios = players.max.get_ratios(pivots.max);
    ratios.append_range(players.min.get_ratios(pivots.min));
    return ratios;
  }

  /// Restores both learners from the result of get_ratios(pivots).
  void set_ratios(std::span<const T> ratios, const PerPlayer<size_t>& pivots) {
    const size_t max_player_ratio_count = 2 * (strategy_sums.max.size() - 1);
    players.max.set_ratios(ratios.first(max_player_ratio_count), pivots.max);
    players.min.set_ratios(ratios.subspan(max_player_ratio_count), pivots.min);
  }

  PerPlayer<size_t> get_pivots() const { return {players.max.pivot(), players.min.pivot()}; }

  PerPlayer<OptimisticMirrorDescent<T>> players;
  /// The sums of x_t and of f_t.
  PerPlayer<std::vector<T>> strategy_sums;

 private:
  static OptimisticMirrorDescent<T> make_learner(const SelfPlaySetup& setup, Player player) {
    return {setup.losses[player].row_count(), setup.round_count, setup.effective_horizon,
            setup.max_variation};
  }

  /// Returns the unconverted losses if T is Real and `opponent_strategy` is exact, so that ties
  /// remain exact. Otherwise returns the losses converted to T.
  const Matrix<T>& get_loss_matrix(Player player, const std::vector<T>& opponent_strategy) const {
    if constexpr (std::same_as<T, Real>) {
      if (are_all_exact(opponent_strategy)) return setup_->losses[player];
    }
    return loss_matrices_[player];
  }

  void update_loss(Player player, const std::vector<T>& opponent_strategy) {
    const Matrix<T>& A = get_loss_matrix(player, opponent_strategy);
    for (size_t i = setup_->is_relative[player] ? 1 : 0; i < A.row_count(); ++i) {
      losses_[player][i] = sum_products(
          opponent_strategy.size(), [&](size_t j) -> const T& { return A(i, j); },
          [&](size_t j) -> const T& { return opponent_strategy[j]; });
    }
  }

  const SelfPlaySetup* setup_;
  PerPlayer<Matrix<T>> loss_matrices_;
  PerPlayer<std::vector<T>> losses_;
};

}  // namespace nashcert
