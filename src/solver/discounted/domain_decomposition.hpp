#pragma once

#include <memory>

#include "newton.hpp"

/// Nonlinear domain decomposition. In a slowly mixing game, a greedy policy pair can create a small
/// recurrent class whose value then propagates to its neighbours. A large game has many such
/// classes, and Newton's method converges only if it resolves all of them in the same iteration.
/// They are therefore solved one at a time.
namespace nashcert {

/// A model that can solve a subdomain of its SCC while the other values stay fixed.
class DecomposableModel : public NewtonModel {
 public:
  using NewtonModel::NewtonModel;

  /// Returns log2 of the absolute residual of the last sweep at local index `i`.
  virtual double get_log2_residual(size_t i) const = 0;
  /// Returns a model of `subdomain`, with the current values v0 saved as `initial_point`. At a
  /// reduced discount it adds (gamma - reduced gamma) v0 to the rewards, so that its continuation
  /// path starts near v0.
  virtual std::unique_ptr<DecomposableModel> make_submodel(const Scc& subdomain) = 0;
};

/// Solves `subdomain` by Newton's method, or else by discount continuation. On failure, returns
/// false and leaves the values unchanged.
bool solve_subproblem(DecomposableModel& model, const Scc& subdomain);

/// Returns true if `scc` meets options.large_scc_min_state_count and
/// options.large_scc_max_state_ratio. Only such an SCC justifies solve_local_subproblems(), whose
/// passes visit every state of the game.
bool is_large_scc(const Scc& scc, const SolverOptions& options);

/// Runs Newton's method. After an iteration that fails to halve the residual, solves the
/// neighbourhoods of the states with large residuals separately. Returns true on convergence.
bool solve_local_subproblems(DecomposableModel& model);

}  // namespace nashcert
