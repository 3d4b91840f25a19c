// Tests for bugs that are detectable from an answer's numbers, without solving another game.

#pragma once

#include "float_game.hpp"

namespace nashcert {

/// Returns whether a Jacobi or Gauss-Seidel iterate from zero is within `threshold` of `target`.
bool is_value_iterate(const RequestOperator& T, double gamma, const FloatVector& target,
                      double threshold);

/// Returns the largest loss of `policy` against a best response in one backup of `v`.
double compute_one_step_loss(const Game& game, Player player, const FloatVector& policy,
                             const FloatVector& v);

/// Returns whether `policy` is (1 - epsilon) g + epsilon u, for the uniform policy u, a policy g
/// that is greedy for `v`, and one of several epsilon in [1e-5, 0.6].
bool has_exploration(const Game& game, Player player, const FloatVector& policy,
                     const FloatVector& v);

/// Returns whether `policy` deterministically takes a most probable action of `optimal_policy` at
/// every state, and differs from it.
bool is_argmax_policy(const Game& game, Player player, const FloatVector& policy,
                      const FloatVector& optimal_policy);

/// Returns the sup norm of the residual of `actual_values` in the linear equation of `quantity`, a
/// value or a visitation, with the transition matrix of the request's policies transposed.
double compute_transposed_residual(const Game& game, const OracleRequest& request,
                                   Quantity quantity, const FloatVector& actual_values);

}  // namespace nashcert
