/// @file
/// The values, advantages, gradients and gaps of a pair of policies, to a requested number of
/// digits.
///
/// These are population quantities: they are computed from the game's model, not estimated from
/// samples. x and f are the policies of the max and min players, and rho is the game's start
/// distribution. The guarantee of a policy is its value against a best response.

#pragma once

#include "nashcert/evaluation/pair_evaluation.hpp"

namespace nashcert {

struct SolutionData;

/// The options of `evaluate`.
struct EvaluateOptions {
  /// The min player's entropy weight. If it is not 0, the value, q, advantage and gradients are
  /// regularised.
  Real tau;
  /// Whether to compute the Fisher matrix and its pseudo-inverse.
  bool fisher = false;
  /// Whether every number must be exact. The gap is exempt, since `V*` may be irrational.
  bool exact = false;
  /// The number of decimal places required.
  int digits = default_digits;
  /// The max player's entropy weight. If it is set, even to 0, the guarantees and gaps are also
  /// those of the regularised game.
  std::optional<Real> max_tau;
  /// The start distribution of the visitation and gradients; by default,
  /// get_default_start_distribution(game).
  std::optional<StartDistribution> start;

  /// Returns the entropy weights of the value, q, advantage and gradients.
  Temperatures get_temperatures() const { return {max_tau.value_or(0), tau}; }
  /// Returns the entropy weights of the guarantees and gaps.
  Temperatures get_gap_temperatures() const {
    return max_tau ? get_temperatures() : Temperatures();
  }
};

/// The population quantities of a pair of policies, with those of step 0 for a finite horizon. A
/// quantity is empty if it does not exist for the objective. With a horizon, a gradient has the
/// shape of its policy.
struct Evaluation {
  PerPlayer<Policy> policies;  ///< The policies x and f that were evaluated.
  EvaluateOptions options;     ///< The options. `start` is set if there is a visitation.
  Vector value;                ///< The value V^{x,f} of each state.
  JointTable q;                ///< The Q-value of each state and joint action.
  JointTable advantage;        ///< The advantage Q - V of each state and joint action.
  Vector visitation;           ///< The discounted state visitation from `options.start`.
  Table gradient;              ///< The gradient of V(start) in the min player's softmax parameters.
  Table natural_gradient;      ///< The natural gradient in the same parameters.
  PerPlayer<Vector> guarantee;  ///< V^x = min_f V^{x,f}, and max_x V^{x,f}.
  Real gap;                     ///< The optimality gap `V*(rho) - V^x(rho)`.
  Real duality_gap;             ///< The difference of the two guarantees under rho.
  JointTable fisher;            ///< With `options.fisher`, each state's Fisher matrix block.
  JointTable fisher_inverse;    ///< With `options.fisher`, each block of its pseudo-inverse.
  Table step_values;            ///< With a finite horizon, the values before each step.
  std::string shortfall;  ///< The reason that some enclosures are wider than requested, or empty.
  Table max_gradient;     ///< The gradient of V(start) in the max player's softmax parameters.
  Table max_natural_gradient;  ///< The natural gradient in the same parameters.
  Vector differential_value;   ///< For the average objective, the bias of each state.
};

/// A PairEvaluation with the guarantees and gaps, which need best responses. Each quantity is
/// computed when it is first read. The member functions may be called from several threads.
class LazyEvaluation : public PairEvaluation {
 public:
  /// Stores the inputs.
  /// @param game A game with any objective.
  /// @param policies Both players' policies.
  /// @param options The quantities, entropy weights and accuracy.
  /// @throws InputError If an option is invalid, or does not apply to the objective.
  LazyEvaluation(const Game& game, const PerPlayer<InputPolicy>& policies, EvaluateOptions options);

  /// Returns the options.
  const EvaluateOptions& options() const { return options_; }

  /// Returns PairEvaluation::value(). Where a total reward is not a convergent sum, the result is
  /// the limit of the discounted values, which may be infinite.
  LazyArray value() const;
  /// Returns PairEvaluation::q(), for the values of value().
  LazyArray q() const;
  /// Returns PairEvaluation::advantage(), for the values of value().
  LazyArray advantage() const;
  /// Returns the value of a policy against a best response, at each state.
  /// @param player The player whose policy is fixed.
  Vector compute_guarantee(Player player) const;
  /// Returns the optimality gap `V*(rho) - V^x(rho)`.
  Real compute_gap() const;
  /// Returns the difference of the two guarantees under rho.
  Real compute_duality_gap() const;

  /// Computes every quantity. Those of a small game are rational where they stay short.
  /// @param rounding Receives the corrections that were applied to the policies.
  /// @return Every quantity that the objective defines.
  /// @throws LimitError If `exact` is set and a value is irrational, or a limit is reached.
  Evaluation to_evaluation(RoundingSummary& rounding) const;

 private:
  struct Cache;

  LazyEvaluation(const Game& game, const PerPlayer<InputPolicy>& policies, EvaluateOptions options,
                 PairArithmetic arithmetic, std::shared_ptr<Cache> cache);
  /// Returns `array`, or the result of `compute_limit` if reading `array` throws NotApplicable.
  LazyArray add_total_reward_fallback(
      LazyArray array, std::function<Vector(const Game&, const SolutionData&)> compute_limit) const;
  void add_discounted_quantities(Evaluation& result) const;
  void add_undiscounted_quantities(Evaluation& result) const;

  EvaluateOptions options_;
  std::shared_ptr<Cache> cache_;
};

/// Evaluates a pair of policies.
/// @param game A game with any objective.
/// @param policies Both players' policies. They must be exact unless `game` is discounted.
/// @param options The quantities, entropy weights and accuracy.
/// @return Every quantity that the objective defines.
/// @throws InputError If an option is invalid, or does not apply to the objective.
/// @throws LimitError If `options.exact` is set and a value is irrational, or a limit is reached.
Evaluation evaluate(const Game& game, const PerPlayer<Policy>& policies,
                    EvaluateOptions options = {});

}  // namespace nashcert
