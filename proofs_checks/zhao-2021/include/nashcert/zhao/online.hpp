#pragma once

#include "nashcert/zhao/online_constants.hpp"
#include "nashcert/zhao/online_loops.hpp"
#include "nashcert/zhao/online_losses.hpp"
#include "nashcert/zhao/population.hpp"

/// @file
/// Algorithms 3 and 4 on a known game, with finite samples or in the infinite-sample limit.

namespace nashcert {

/// The features, constants and loss minimisers of the online algorithms on one game.
///
/// With finite N and N', Algorithm 3 runs in an OnlineSampler, and its policies are converted to
/// Real. With infinite N and N', each SGD loop is replaced by its limit point, and the iterates are
/// enclosed.
class OnlineSetting {
 public:
  /// Copies the arguments and prepares the loss minimisers.
  /// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
  /// @param parameters The iteration counts, sample counts and radius.
  /// @param errata Selects the steps that run in their printed, uncorrected form.
  /// @throws InputError If sigma has a zero entry.
  OnlineSetting(const Game& game, const Parameters& parameters, const Errata& errata);
  OnlineSetting(const OnlineSetting&) = delete;
  OnlineSetting& operator=(const OnlineSetting&) = delete;
  ~OnlineSetting() = default;

  /// Returns the game.
  const Game& game() const { return game_; }
  /// Returns the features of a player's log-linear policies.
  /// @param player The player whose actions the features describe.
  const Features& features(Player player) const { return features_[player]; }

  /// Encloses the approximation error of Definition 2.
  /// @param player The player whose features define the scores.
  /// @param regression The loss.
  /// @return The minimum of the loss over `||w|| <= W`.
  Real approximation_error(Player player, const ScoreRegression& regression) const {
    return least_squares_[player].compute_approximation_error(regression, constants_.W);
  }

  /// Encloses the limit point of projected SGD.
  /// @param player The player whose features define the scores.
  /// @param regression The loss.
  /// @return The minimum-norm minimiser of the loss over `||w|| <= W`.
  Vector find_minimiser(Player player, const ScoreRegression& regression) const {
    return least_squares_[player].find_minimiser(regression, constants_.W);
  }

  /// Runs Algorithm 4 with N' infinite.
  /// @param previous_value V_{k-1}, the value of each state after the previous outer step.
  /// @return (x^t, f^t) for t = 1 .. T'.
  std::vector<PerPlayer<Policy>> run_greedy_step_limit(const Vector& previous_value) const {
    return run_greedy_loop(*this, make_direction_function(previous_value));
  }

  /// Runs Algorithm 3's iteration step with N infinite.
  /// @param x The max player's fixed policy.
  /// @param iterate_count The number of iterates, at least 1.
  /// @return f^t for t = 0 .. iterate_count - 1.
  std::vector<Policy> run_iteration_step_limit(const Policy& x, size_t iterate_count) const {
    return collect_min_iterates(*this, x, iterate_count);
  }

  /// Runs Algorithm 3.
  /// @param seed Determines the samples, and which iterate becomes each f^k.
  /// @param records_iterates Whether to store the iterates of both inner loops.
  /// @return The outer steps k = 1 .. K.
  /// @throws LimitError If N is finite and L exceeds limits::steps, or the logits overflow float64.
  std::vector<OnlineStep<Policy>> run_outer_steps(std::uint64_t seed, bool records_iterates) const;

  /// Calls run_outer_steps, and computes V_k = V^{x^k,f^k} for each outer step.
  /// @param seed Determines the samples, and which iterate becomes each f^k.
  /// @return x^k, f^k and V_k for k = 1 .. K.
  std::vector<OuterStep> run_algorithm_3(std::uint64_t seed) const;

  // The remaining members implement the Backend interface of online_loops.hpp, for N = N' = inf.

  /// Maps the current policies and a player to that player's update direction.
  using DirectionFunction = std::function<Vector(const PerPlayer<Policy>&, Player)>;
  /// Creates the initial policy parameters, which give the uniform policy.
  /// @param player The player whose features determine the dimension.
  /// @return The zero vector of that dimension.
  Vector make_zero_theta(Player player) const { return Vector(features_[player].dimension()); }
  /// Applies one update to a policy's parameters.
  /// @param theta The current parameter vector.
  /// @param rate The signed step size: positive for the max player, negative for the min player.
  /// @param w The update direction, of the same length as `theta`.
  /// @return `theta + rate * w`.
  static Vector update_theta(const Vector& theta, const Real& rate, const Vector& w) {
    return theta + rate * w;
  }
  /// Creates a log-linear policy.
  /// @param player The player whose features phi are used.
  /// @param theta The parameter vector, of length `features(player).dimension()`.
  /// @return The policy with probabilities proportional to exp(theta . phi(s, action)).
  Policy make_policy(Player player, const Vector& theta) const {
    return features_[player].compute_policy(theta);
  }
  /// Averages policies.
  /// @param policies A non-empty list of policies of one player.
  /// @return The policy whose probabilities at each state are the mean of those of `policies`.
  static Policy average_policies(const std::vector<Policy>& policies);
  /// Creates the function that computes Algorithm 4's update directions for infinite N'.
  /// @param previous_policies The previous outer step's policies, whose value is V_{k-1}, or null
  /// for V_0 = 0. They are read only during this call.
  /// @return A function that refers to this object, and must not outlive it.
  DirectionFunction make_greedy_direction_function(
      const PerPlayer<Policy>* previous_policies) const;
  /// Computes the min player's update direction in Algorithm 3's iteration step, for infinite N.
  /// @param policies The max player's fixed policy x^k and the min player's current iterate f^t.
  /// @return The minimum-norm minimiser of IterationProblem::estimator_regression over
  /// `||w|| <= W`.
  Vector compute_iteration_direction(const PerPlayer<Policy>& policies) const;
  /// Returns the iteration counts, sample counts and radius that the constructor received.
  const Parameters& parameters() const { return parameters_; }
  /// Returns the flags that select which steps run in their printed, uncorrected form.
  const Errata& errata() const { return errata_; }
  /// Returns the constants and step sizes.
  const OnlineConstants& constants() const { return constants_; }

 private:
  /// Returns Algorithm 4's direction function for V_{k-1} = `previous_value`.
  DirectionFunction make_direction_function(const Vector& previous_value) const;

  Game game_;
  Parameters parameters_;
  Errata errata_;
  PerPlayer<Features> features_;
  PerPlayer<NormConstrainedLeastSquares> least_squares_;
  OnlineConstants constants_;
};

}  // namespace nashcert
