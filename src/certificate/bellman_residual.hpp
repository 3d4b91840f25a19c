// Bellman residual bounds, and the validation and conversion of a Candidate.
#pragma once

#include <optional>

#include "nashcert/certificate/certify.hpp"

namespace nashcert {

/// Returns true if `candidate` has the shape of `game`, positive scales, and policy weights that
/// are non-negative and sum to `policy_scale` at each state.
bool is_well_formed(const Game& game, const Candidate& candidate);

/// Returns the radius `residual` / (1 - gamma), rounded up, or nullopt if twice that exceeds
/// 10^-digits. The residual and the radius are in units of 1 / `value_scale`.
std::optional<Integer> compute_error_radius(const Game& game, const Integer& residual,
                                            const Integer& value_scale, int digits);

/// Returns the bounds `candidate.v` -+ `radius`, with the policies of `candidate`.
SolutionData make_solution_data(Candidate candidate, const Integer& radius);

/// Returns the bounds `steps[h].v` -+ `radii[h]` and the policies of every step h.
SolutionData make_multistep_solution_data(const Game& game, std::vector<Candidate> steps,
                                          std::vector<Integer> radii);

/// Bounds v - T_x w and T^y w - v at every state, where w is `next_step.v`, in float64 with a
/// rounding error bound. The result is in units of 1 / `candidate.value_scale`. Returns nullopt if
/// that scale has more than 70 bits, or if compute_magnitude_bound of v or w is at least 1e100.
std::optional<Integer> bound_bellman_residual(const Game& game, const Candidate& candidate,
                                              const Candidate& next_step);

/// Returns max |r| + max |v|, or infinity if an entry of `v` is NaN.
double compute_magnitude_bound(const Game& game, std::span<const double> v);

/// Returns (Q y)_a - v and (x'Q)_b - v in float64, for each action of each state.
PerPlayer<std::vector<double>> compute_action_residuals(
    const Game& game, std::span<const double> v, const PerPlayer<std::vector<double>>& policies);

/// Bounds the error of each result of compute_action_residuals, for inputs that are accurate to 6
/// roundings. Returns infinity if compute_magnitude_bound(game, v) is at least 1e100, or if a term
/// has more than 1e12 roundings.
double bound_action_residual_error(const Game& game, std::span<const double> v);

/// Upper bounds, over all states, for a candidate of an entropy-regularised game.
struct SoftResidualBounds {
  /// The bound on v - T_x w and T^y w - v, unscaled.
  Real residual;
  /// The bounds on compute_soft_regrets for the payoffs Q + E, where E is the rounding error of Q.
  PerPlayer<Real> regrets;
  /// The bound on max E - min E.
  Real payoff_error_span;
};

/// Computes SoftResidualBounds in float64 for the entropy weights `temperatures`. Returns nullopt
/// where bound_bellman_residual does, if a weight is at most 1e-50 or their sum at least 1e50, or
/// if `candidate.policy_scale` has 200 bits or more.
std::optional<SoftResidualBounds> bound_soft_bellman_residual(const Game& game,
                                                              const Candidate& candidate,
                                                              const Candidate& next_step,
                                                              const Temperatures& temperatures);

}  // namespace nashcert
