/// @file
/// The population quantities of a pair of policies, each computed when it is read.
///
/// x and f are the policies of the max and min players, a and b are their actions, and gamma is the
/// discount. An array by action or by joint action is concatenated over the states, in the order of
/// get_state_slice() or Game::state_action_index(). No sign changes for the min player.

#pragma once

#include <functional>
#include <memory>

#include "nashcert/game/input_policy.hpp"
#include "nashcert/game/start_distribution.hpp"
#include "nashcert/game/temperatures.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace evaluation {
class Cascade;
}

/// An array of proved numbers that is computed by each call of one of its two functions. The
/// functions throw NotApplicable if the quantity does not exist for the game's objective.
struct LazyArray {
  /// Computes an enclosure of each entry, to the requested number of decimal places.
  std::function<Vector()> to_enclosures;
  /// Computes each entry in float64. Its error is proved to be below `10^-digits` or the spacing of
  /// floats at that entry, whichever is larger. This is faster than `to_enclosures`.
  std::function<std::vector<double>()> to_floats;
};

/// Selects the arithmetic of a PairEvaluation.
enum class PairArithmetic {
  /// The cheapest one that proves the requested digits.
  fastest,
  /// Rationals where they stay short, and otherwise balls. It is slow on a large game.
  rational_where_cheap,
  /// Rationals for every linear system whose entries are rational.
  exact
};

/// The options of a PairEvaluation.
struct PairOptions {
  /// The number of decimal places required.
  int digits = 6;
  /// The start distribution; if it is empty, that of get_default_start_distribution().
  Vector start;
  /// The players' entropy weights. If one is not 0, every quantity is that of the regularised game.
  Temperatures tau;
  /// The arithmetic.
  PairArithmetic arithmetic = PairArithmetic::fastest;
};

/// The population quantities of a pair of policies. Construction computes nothing. The linear
/// solutions are cached, and are shared by copies and by the arrays that this object returns.
class PairEvaluation {
 public:
  /// Stores the inputs.
  /// @param game A game with any objective.
  /// @param policies The policies x and f, from the functions of input_policy.hpp.
  /// @param options The accuracy, start distribution and entropy weights.
  /// @throws InputError If a policy or an option does not fit the game.
  PairEvaluation(Game game, PerPlayer<InputPolicy> policies, PairOptions options = {});

  /// Returns the game.
  const Game& game() const;
  /// Returns the policies.
  const PerPlayer<InputPolicy>& policies() const;

  /// Returns the value of each state. For the total objective, it exists if the policies earn no
  /// reward at the states to which they return forever.
  LazyArray value() const;
  /// Returns the value of each state before each step of a finite horizon.
  LazyArray step_values() const;
  /// Returns the differential value (bias) h of each state, for the average objective. It solves
  /// `value + h = r + P h`, and its long-run mean is 0.
  LazyArray differential_value() const;
  /// Returns `Q(s, a, b) = r + gamma E V(s_next)` at step 0. For the average objective, it is
  /// `r - value(s) + E h(s_next)`.
  LazyArray q() const;
  /// Returns Q(s, a, b) minus V(s), or minus h(s) for the average, with any entropy terms.
  LazyArray advantage() const;
  /// Returns the sum over steps t of `gamma^t Pr(s_t = s)` for each state. For the total objective
  /// it is 0 at recurrent states, and for the average it equals visitation().
  LazyArray occupancy() const;
  /// Returns the visitation distribution: occupancy() divided by the sum of `gamma^t` over all
  /// steps, or the long-run frequency of each state for the average. The total objective has none.
  LazyArray visitation() const;

  /// Returns the gradient of V(start) in the logits of a tabular softmax policy.
  /// @param player The player whose logits vary. The result has the shape of that policy.
  LazyArray gradient(Player player) const;
  /// Returns the pseudo-inverse of the Fisher matrix times gradient().
  /// @param player The player whose logits vary. The result has the shape of that policy.
  LazyArray natural_gradient(Player player) const;

  /// Returns the expectation of the generalised advantage estimate, given the state and the
  /// player's action. With a finite horizon, the result has a table for each step.
  /// @param player The player whose action is given.
  /// @param lambda The decay of the estimate, in [0, 1].
  /// @param critic The critic's value of each state, or of each step and state. If it is empty, it
  ///   is the true value, and the result is the advantage of the player's action.
  /// @throws InputError If `lambda` or `critic` is invalid.
  /// @throws NotApplicable If there is a critic, and the game has neither a discount nor a horizon.
  LazyArray compute_gae(Player player, const Real& lambda, Vector critic = {}) const;
  /// Returns the surrogate objective of TRPO or PPO: the expectation of `ratio * advantage` over
  /// the visitation and the player's evaluated policy, where ratio is the new over the old
  /// probability.
  /// @param player The player whose policy changes.
  /// @param new_policy The player's new policy.
  /// @param clip If it is set, each term is replaced by the one with the ratio clamped to
  ///   `[1 - clip, 1 + clip]` if that is worse for `player`.
  /// @throws InputError If `clip` is negative, or `new_policy` does not fit the game.
  Real compute_surrogate(Player player, const InputPolicy& new_policy,
                         const std::optional<Real>& clip = {}) const;
  /// Returns the expectation over the visitation of KL(old policy, new policy), or infinity.
  /// @param player The player whose policy changes.
  /// @param new_policy The player's new policy.
  /// @throws InputError If `new_policy` does not fit the game.
  Real compute_kl(Player player, const InputPolicy& new_policy) const;
  /// Returns the fixed point w of the expected update of linear TD(lambda), for a discount. Reading
  /// them throws InputError if they are not unique.
  /// @param features A row for each state, and a column for each weight.
  /// @param lambda The decay of the eligibility trace, in [0, 1].
  /// @param state_weights The distribution of the states that are updated. If it is empty, it is
  ///   visitation().
  /// @throws InputError If an argument is invalid, or the game is not discounted.
  LazyArray compute_td_fixed_point(const Matrix<Real>& features, const Real& lambda,
                                   Vector state_weights = {}) const;

 private:
  friend class PolicyGradient;

  std::shared_ptr<evaluation::Cascade> cascade_;
};

}  // namespace nashcert
