#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "nashcert/oracle/reference_solution.hpp"

namespace nashcert {

/// The problem that a solver with a hypothesised bug solves instead of the requested one.
struct FaultModel {
  FaultModel(Game model_game, OracleRequest model_request)
      : game(std::move(model_game)), request(std::move(model_request)), gamma(game.gamma()) {}

  Game game;
  OracleRequest request;
  /// The discount in the backup. If it is at least 1, the problem may have no solution, and only
  /// the answer's Bellman residual can be tested.
  Real gamma;
  /// A value v of the solver corresponds to value_factor * v + value_shift in this model.
  Real value_factor = 1;
  Real value_shift;
  /// A visitation d of the solver corresponds to visitation_factor * d in this model.
  Real visitation_factor = 1;
  bool swaps_policies = false;
  bool transposes_q = false;
  /// Whether the solver lists its steps from the last to the first.
  bool reverses_steps = false;
  /// Whether stage games are solved in pure strategies.
  bool uses_pure_strategies = false;
  /// If it is set, it computes the table of a quantity that a bug in a formula changes, from the
  /// reference solution of `game` and `request`. It returns an empty table for any other quantity.
  std::function<Table(ReferenceSolution&, Quantity)> predict_table;
};

/// Returns `game` with the discount `gamma`, and the rest of its setting unchanged.
Game with_discount(const Game& game, const Real& gamma);

/// Returns the fault models of the cause `cause_id` that apply to `game` and `request`.
std::vector<FaultModel> build_fault_models(std::string_view cause_id, const Game& game,
                                           const OracleRequest& request);

/// Returns the fault models of `cause_id` if it is a bug in a policy gradient or in an estimator.
std::vector<FaultModel> build_estimator_fault_models(std::string_view cause_id, const Game& game,
                                                     const OracleRequest& request);

/// Returns the fault models of a cause with free parameters, fitted to `actual_values`.
std::vector<FaultModel> fit_fault_models(std::string_view cause_id, const Game& game,
                                         const OracleRequest& request,
                                         const std::vector<double>& actual_values,
                                         const std::vector<double>& expected_values);

}  // namespace nashcert
