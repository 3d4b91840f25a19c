// Game edits and Bellman backups in float64, which suffice because a diagnosis is a heuristic.

#pragma once

#include <functional>
#include <optional>

#include "nashcert/oracle/reference_solution.hpp"
#include "solver/discounted/float_model.hpp"

namespace nashcert {

/// The reward and successor distribution of one (s, a, b).
struct FloatEntry {
  double reward = 0;
  std::vector<Index> successors;
  std::vector<double> probabilities;
  double termination_probability = 0;

  /// Overwrites all fields with an entry of `game`.
  void load_from_game(const Game& game, size_t state_action_index);
  /// Adds `probability` to the transition to `state`.
  void add_transition(Index state, double probability);
};

/// Builds a game with the states of `game` and new entries, or nullopt if float64 cannot hold one.
/// fill_entry(s, a, b, entry) receives an entry with no reward and no successors. With `is_padded`,
/// every state has the maximum action counts. Terminal values are scaled by `terminal_factor`.
std::optional<Game> rebuild_game(
    const Game& game, bool is_padded, const Real& terminal_factor,
    const std::function<void(size_t, size_t, size_t, FloatEntry&)>& fill_entry);

using FloatVector = std::vector<double>;

/// Returns the float64 estimates of `table` in row-major order.
FloatVector flatten_to_floats(const Table& table);
/// Returns max |u_i|, or infinity if an entry is NaN.
double float_sup_norm(const FloatVector& u);
/// Returns max |u_i - v_i| over the common length, or infinity if a difference is NaN.
double sup_distance(const FloatVector& u, const FloatVector& v);

/// The Bellman operator T of a request, with an arbitrary discount. It uses solve_float_stage_game,
/// except for pure-strategy and regularised stage games in which both players optimise.
class RequestOperator {
 public:
  /// With `uses_pure_strategies`, the value of a stage game is max_a min_b Q(a, b).
  RequestOperator(Game game, const OracleRequest& request, double gamma,
                  bool uses_pure_strategies = false);

  const Game& game() const { return game_; }
  /// Returns T v, which is NaN everywhere if a Q-value could overflow.
  FloatVector operator()(const FloatVector& v) const;
  /// Returns the result of one Gauss-Seidel sweep from `v`, which is NaN everywhere if a Q-value
  /// could overflow.
  FloatVector apply_gauss_seidel(FloatVector v) const;
  /// Returns r + gamma P v for every (s, a, b).
  FloatVector compute_q_values(const FloatVector& v) const;

 private:
  /// Returns whether every Q-value of a sweep from `v` is certain to be finite.
  bool has_finite_q_values(const FloatVector& v) const;
  /// Returns (T v)(s), and may overwrite the entries of `policies` at state `s`.
  double apply_at_state(size_t s, const FloatVector& v, PerPlayer<FloatVector>& policies) const;

  Game game_;
  PolicyUpdateMode update_mode_;
  Temperatures tau_;
  /// The request's policies, or zeros for a player who has none.
  PerPlayer<FloatVector> policies_;
  double gamma_;
  bool uses_pure_strategies_;
};

}  // namespace nashcert
