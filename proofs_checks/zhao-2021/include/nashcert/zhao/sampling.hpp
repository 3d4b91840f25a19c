#pragma once

#include <functional>

#include "nashcert/zhao/online_constants.hpp"
#include "nashcert/zhao/online_loops.hpp"
#include "nashcert/zhao/sampled_policy.hpp"

/// @file
/// Algorithms 3 and 4 in float64, with samples from a Simulator.

namespace nashcert {

/// The float64 policies (x, f).
using SampledPolicyPair = PerPlayer<SampledPolicy>;

/// Runs Algorithms 3 and 4 with finite sample counts N and N'. The seed determines the results.
class OnlineSampler {
 public:
  /// The parameter vector of a log-linear policy.
  using Theta = SampledPolicy::Theta;

  /// Computes the step sizes and seeds the generator.
  /// @param simulator The sampling oracle. It must outlive this object and the returned policies.
  /// @param parameters The iteration counts, sample counts, radius and seed.
  /// @param errata Selects the steps that run in their printed, uncorrected form.
  /// @throws LimitError If the expected rollout length 1 / (1 - gamma) exceeds limits::steps.
  OnlineSampler(Simulator& simulator, const Parameters& parameters, const Errata& errata);

  /// Creates a log-linear policy.
  /// @param player The player whose features phi are used.
  /// @param theta The parameter vector, of length Simulator::Description::dimension for `player`.
  /// @return The policy with probabilities proportional to exp(theta . phi(s, action)).
  SampledPolicy make_policy(Player player, Theta theta) const {
    return {features_[player], std::move(theta)};
  }
  /// Creates a tabular policy.
  /// @param player The player whose features define the policy's scores.
  /// @param probabilities One distribution over the actions of `player` for each state.
  /// @return The policy, with `probabilities` rounded to float64.
  SampledPolicy make_policy(Player player, const Policy& probabilities) const {
    return {features_[player], probabilities};
  }

  /// Runs Algorithm 4's SGD loop on N' samples.
  /// @param current_policies (x^t, f^t).
  /// @param player The player whose direction is estimated.
  /// @param previous_policies The policies whose value is V_{k-1}, which rollouts estimate; null
  /// for V_0 = 0.
  /// @return The direction w_hat^t.
  /// @throws InputError If N' is infinite.
  Theta compute_greedy_direction(SampledPolicyPair& current_policies, Player player,
                                 SampledPolicyPair* previous_policies);

  /// Runs Algorithm 3's SGD loop on N samples.
  /// @param current_policies (x^k, f^t).
  /// @return The min player's direction w_hat^t.
  /// @throws InputError If N is infinite.
  Theta compute_iteration_direction(SampledPolicyPair& current_policies);

  /// Runs Algorithm 3.
  /// @return (x^k, f^k) for k = 1 .. K.
  /// @throws InputError If N or N' is infinite.
  /// @throws LimitError If the logits overflow float64.
  std::vector<SampledPolicyPair> run_algorithm_3() {
    return map_elements(run_outer_loop<SampledPolicy>(*this, random_, false),
                        std::mem_fn(&OnlineStep<SampledPolicy>::output));
  }

  // The following members complete the Backend interface of online_loops.hpp.

  /// Creates the initial policy parameters, which give the uniform policy.
  /// @param player The player whose features determine the dimension.
  /// @return The zero vector of that dimension.
  Theta make_zero_theta(Player player) const { return Theta(description_.dimension[player]); }
  /// Applies one update to a policy's parameters, in float64.
  /// @param theta The current parameter vector.
  /// @param rate The signed step size: positive for the max player, negative for the min player.
  /// @param w The update direction, of the same length as `theta`.
  /// @return `theta + rate * w`.
  static Theta update_theta(Theta theta, const Real& rate, const Theta& w);
  /// Averages policies.
  /// @param policies A non-empty list of log-linear policies of one player.
  /// @return The policy whose probabilities at each state are the mean of those of `policies`.
  static SampledPolicy average_policies(const std::vector<SampledPolicy>& policies) {
    return SampledPolicy(policies);
  }
  /// Creates the function that estimates Algorithm 4's update directions.
  /// @param previous_policies The previous outer step's policies, whose value is V_{k-1}, or null
  /// for V_0 = 0.
  /// @return A function of (current policies, player) that calls compute_greedy_direction. It must
  /// not outlive this object or `*previous_policies`.
  std::function<Theta(SampledPolicyPair&, Player)> make_greedy_direction_function(
      SampledPolicyPair* previous_policies) {
    return [this, previous_policies](SampledPolicyPair& current_policies, Player player) {
      return compute_greedy_direction(current_policies, player, previous_policies);
    };
  }
  /// Returns the iteration counts, sample counts, radius and seed that the constructor received.
  const Parameters& parameters() const { return parameters_; }
  /// Returns the flags that select which steps run in their printed, uncorrected form.
  const Errata& errata() const { return errata_; }
  /// Returns the constants and step sizes.
  const OnlineConstants& constants() const { return constants_; }
  /// Returns the generator that draws the samples.
  Random& random() { return random_; }

 private:
  struct StateAction {
    size_t s;
    size_t a;
    size_t b;
  };

  StateAction sample_actions(size_t s, SampledPolicyPair& policies);
  StateAction sample_visitation(StateAction state_action, SampledPolicyPair& policies);
  double estimate_q_value(const StateAction& state_action, SampledPolicyPair& policies);
  template <class DrawObservation>
  Theta run_sgd(SampledPolicy& policy, Player player, std::uint64_t sample_count,
                const DrawObservation& draw_observation);

  Simulator& simulator_;
  Simulator::Description description_;
  Parameters parameters_;
  Errata errata_;
  OnlineConstants constants_;
  double gamma_;
  Random random_;
  PerPlayer<std::shared_ptr<FeatureCache>> features_;
};

}  // namespace nashcert
