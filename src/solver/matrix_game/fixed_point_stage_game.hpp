#pragma once

#include "nashcert/certificate/certify.hpp"
#include "simplex.hpp"

namespace nashcert {

/// The stage game of state `s` at the values of a fixed-point candidate. It reads and updates the
/// candidate's policies at `s`, and computes the entries of Q lazily.
class FixedPointStageGame {
 public:
  /// Storage that successive stage games reuse.
  struct Workspace {
    Matrix<Integer> Q;
    std::vector<char> is_computed;
    Simplex<Integer> simplex;
  };

  FixedPointStageGame(const Game& game, size_t s, const Fraction& gamma, Candidate& candidate,
                      Workspace& workspace);

  /// Makes both policies optimal to within `tolerance`, and returns x'Q y. If the warm start finds
  /// equalising strategies on the current supports and `is_strictly_complementary` is true, they
  /// are accepted without evaluating the other actions. On every other path, optimality is checked
  /// against all actions.
  Integer solve_game(const Integer& tolerance, bool is_strictly_complementary);
  /// Sets the min player's policy to a pure best response to x.
  void set_min_best_response();
  /// Returns x'Q y in units of 1 / value_scale.
  Integer compute_payoff();

 private:
  const Integer& get_q_value(size_t a, size_t b);
  void compute_entries(bool (*is_required)(bool is_row_in_support, bool is_column_in_support));
  void store_strategies(const Strategies<Integer>& strategies);
  Integer compute_duality_gap();
  /// Implements solve_game() when only one player has several actions. The current action is
  /// retained unless another improves on it by more than `tolerance` / 2.
  Integer solve_single_player_game(const Integer& tolerance);

  const Game& game_;
  size_t s_;
  const Fraction& gamma_;
  const Candidate& candidate_;
  std::span<Integer> x_;
  std::span<Integer> y_;
  Workspace& workspace_;
};

}  // namespace nashcert
