// The catalogue of known bugs that a diagnosis can name.

#include <array>

#include "nashcert/oracle/diagnosis.hpp"

namespace nashcert {
namespace {

constexpr auto known_causes = std::to_array<Cause>(
    {{"never-finishes",
      "The policy is greedy for the optimal value V*, but it never terminates or terminates too "
      "late. Without a discount, a greedy policy need not be optimal.",
      Cause::Flexibility::discrete},
     {"rounding",
      "The policy differs from an optimal policy only by floating-point rounding, and this game "
      "amplifies that difference. Give the probabilities as exact fractions."},
     {"horizon-off-by-one",
      "The solver uses one time step more, or one fewer, than the horizon of the game."},
     {"terminal-ignored",
      "The solver uses 0 instead of the terminal values that are paid at the end of the horizon."},
     {"steps-reversed",
      "The solver lists the time steps from last to first. Index 0 must be the first time step."},
     {"players-swapped",
      "The solver exchanges the two players. The row player (action a) must maximise, and the "
      "column player (action b) must minimise."},
     {"sign-flipped", "The solver negates the values, the rewards or the direction of its update."},
     {"normalised-values",
      "The solver multiplies the values by 1 - gamma, where gamma is the discount. The expected "
      "values are discounted sums of rewards without that factor."},
     {"unnormalised-visitation",
      "The solver omits the factor 1 - gamma, where gamma is the discount, from the state "
      "visitation distribution."},
     {"transposed-transitions",
      "The solver exchanges two axes of the transition array: the state and the next state, or "
      "the two players' actions."},
     {"transposed-q",
      "The solver transposes each state's matrix of Q-values. The rows must be the max player's "
      "actions."},
     {"transposed-kernel",
      "The solver transposes the state-to-state transition matrix P of the given policies. The "
      "equation for the values needs P, and the equation for the visitation needs its transpose."},
     {"continued-after-end",
      "The solver ignores termination: after a terminating transition, it stays in the same state "
      "or restarts in the first state."},
     {"ended-at-self-loop",
      "The solver treats a transition from a state to the same state as termination."},
     {"small-transitions-dropped",
      "The solver drops the transitions that have a small probability."},
     {"other-start",
      "The solver computes the visitation or the gradient from a different start distribution, "
      "such as the game's rho, its sigma or the uniform distribution. If that is intended, name "
      "the distribution in the start option of compare."},
     {"padded-actions",
      "The solver pads the states that have fewer actions with zeros, and then treats the padding "
      "as real actions with reward 0."},
     {"pure-strategies",
      "The solver considers only pure strategies in each state's matrix game, but this game needs "
      "mixed strategies."},
     {"argmax-policy",
      "The policy always plays the most probable action of the optimal policy, but the optimal "
      "policy randomises.",
      Cause::Flexibility::discrete},
     {"exploration-left-in",
      "The policy is an optimal policy mixed with uniform exploration, as in an epsilon-greedy "
      "policy.",
      Cause::Flexibility::discrete},
     {"entropy-ignored", "The solver omits the entropy regularisation term."},
     {"max-player-descends",
      "The max player's update has the wrong sign, so the max player minimises the payoff."},
     {"last-iterate",
      "The solver returns its last iterate instead of the average of its iterates."},
     {"missing-gamma-t",
      "The policy gradient omits the factor gamma^t from the term of time step t, so it weights "
      "the states by their undiscounted frequencies."},
     {"gae-shifted",
      "The generalised advantage estimate is shifted by one time step. For example, the action "
      "at step t receives the estimate of step t + 1."},
     {"action-dependent-baseline",
      "The estimator subtracts a baseline that depends on the action. Only a baseline that is "
      "independent of the action leaves the expectation unchanged."},
     {"truncation-as-termination",
      "The estimator treats the end of a truncated rollout as the end of the episode. It omits "
      "the terms of the later time steps and, unless it bootstraps, their rewards too. Use "
      "rollouts that are long enough for gamma^t to be negligible."},
     {"wrong-normalisation",
      "The estimate has a missing or an extra factor 1 - gamma, where gamma is the discount. A "
      "mean over states from the visitation distribution must be divided by 1 - gamma."},
     {"scaled-gradient", "The expectation of the estimator is the gradient times a constant.",
      Cause::Flexibility::affine},
     {"lambda-without-gamma",
      "The generalised advantage estimate weights the TD error l steps ahead by lambda^l instead "
      "of (gamma lambda)^l, where gamma is the discount."},
     {"reversed-kl",
      "The solver computes KL(new || old) instead of KL(old || new), where old is the evaluated "
      "policy."},
     {"clip-on-wrong-side",
      "The clipped surrogate selects the better of the clipped and the unclipped term for the "
      "player. It must select the minimum for the max player, and the maximum for the min "
      "player."},
     {"stopped-early", "The solver stops value iteration before it has converged.",
      Cause::Flexibility::discrete},
     {"missing-discount",
      "The solver does not multiply the value of the next state by the discount.",
      Cause::Flexibility::discrete},
     {"fake-discount", "The solver uses a discount slightly below 1, but the game is undiscounted.",
      Cause::Flexibility::discrete},
     {"wrong-fixed-point",
      "The values satisfy the Bellman equation but are not the optimal values. Without a "
      "discount, that equation can have several solutions.",
      Cause::Flexibility::continuous},
     {"other-discount", "The solver uses a discount that differs from the discount of the game.",
      Cause::Flexibility::continuous},
     {"shifted-values",
      "Every value differs from its expected value by the same constant, as happens when a "
      "constant is added to the rewards.",
      Cause::Flexibility::continuous},
     {"scaled-values",
      "The values are the expected values times a constant factor, possibly plus an offset, as "
      "happens when the rewards are rescaled.",
      Cause::Flexibility::affine}});

}  // namespace

const std::vector<Cause>& get_causes() {
  static const std::vector<Cause> causes(std::from_range, known_causes);
  return causes;
}

}  // namespace nashcert
