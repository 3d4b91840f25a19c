#pragma once

#include <functional>

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/zhao/work.hpp"

/// @file
/// Selection of the iteration counts K, T and T' that make a bound non-vacuous, which means smaller
/// than the trivial bound L. The selection uses floating-point estimates, whose accuracy affects
/// only the counts and not the soundness of a verdict.

namespace nashcert {

/// Finds the smallest positive integer that satisfies a predicate, by doubling and bisection.
/// @param predicate Must be true for all sufficiently large integers.
/// @return An n >= 1 with predicate(n), and with !predicate(n - 1) if n > 1. It is the minimum if
/// `predicate` is monotone.
Integer find_min_count(const std::function<bool(const Integer&)>& predicate);

/// Converts a count to an Integer.
/// @param count A finite, non-negative value.
/// @return The nearest integer, or `count` rounded to three significant digits from 1e15 upwards.
Integer round_to_integer(double count);

/// Finite substitutes for infinite K, T and T', at which the decaying terms of a bound are
/// negligible.
inline constexpr IterationCounts unbounded_counts{1e18, 1e90, 1e90};

/// The problem of minimising the work of a run subject to a target for its bound.
struct CountSelectionProblem {
  /// The bound as a function of the counts. It must be non-increasing in each count.
  std::function<Real(const IterationCounts&)> bound;
  /// The estimated work of a run, in the units of work.hpp.
  std::function<double(const IterationCounts&)> work;
  /// The names of the counts to select. The other counts keep their parameter values.
  std::vector<std::string> free_counts;
  double vacuity_threshold = 0;  ///< A bound above this value is considered vacuous.
  double target_bound = 0;       ///< The counts are increased only until the bound is at most this.
  double budget_fraction = 1;    ///< The fraction of the work budget that the run may use.
};

/// The result of a selection of counts.
struct SelectedParameters {
  Parameters parameters;        ///< All parameters, with the selected values applied.
  Choices selected_values;      ///< Only the values that were selected automatically.
  bool is_non_vacuous = false;  ///< Whether the bound is non-vacuous with `parameters`.
  /// If the bound is vacuous, the counts and budget that would make it non-vacuous, if any exist.
  Choices required_parameters;
};

/// Returns the parameter names that have no value.
/// @param parameter_names The names to test.
/// @param user_values The values that the user specified.
/// @return The elements of `parameter_names` that are absent from `user_values`, in order.
std::vector<std::string> get_unset_names(std::vector<std::string> parameter_names,
                                         const Choices& user_values);

/// Selects counts of low estimated work that reach `problem.target_bound`. If those exceed the work
/// budget, bisects the target between that value and `problem.vacuity_threshold`.
/// @param problem The bound, the work estimate and the free counts.
/// @param parameters The fixed counts and the budget.
/// @return The selection. It leaves `parameters` unchanged if the bound would remain vacuous.
SelectedParameters select_counts(const CountSelectionProblem& problem,
                                 const Parameters& parameters);

/// Selects the parameters of Algorithm 1 for a theorem. If the budget cannot make the theorem's
/// bound non-vacuous, uses the counts of select_fallback_counts.
/// @param theorem The theorem whose bound is to be small.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param c The concentrability coefficients. May be null if sigma has a zero entry.
/// @param algorithm Algorithm::population or Algorithm::entropy.
/// @param user_values The values that the user specified. They are never changed.
/// @return The selection. With entropy it includes tau, unless the user specified T, tau or eta.
/// @throws InputError If a value in `user_values` is out of range.
SelectedParameters select_theorem_parameters(const Theorem<Schedule, OptimalityGapInputs>& theorem,
                                             const Game& game, const Concentrability* c,
                                             Algorithm algorithm, const Choices& user_values);

/// Selects heuristic counts for a run whose theoretical bound is vacuous. T' is about 200 L^2,
/// because Algorithm 2's step size is about 1 / (10 L^2), and K is about min(3 L, 30).
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param parameters The minimum counts and the budget, of which a quarter may be used.
/// @param free_counts The names of the counts that may be increased.
/// @return K, T and T'. They equal those of `parameters` unless is_float64_sufficient(game).
IterationCounts select_fallback_counts(const Game& game, const Parameters& parameters,
                                       const std::vector<std::string>& free_counts);

/// Returns the work limit for enclosing a run of Algorithm 1.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param selection The run's parameters. The limit is higher if the user specified T'.
/// @return The argument for try_run_with_enclosures.
inline EnclosureBudget make_enclosure_budget(const Game& game,
                                             const SelectedParameters& selection) {
  return {game, selection.parameters,
          estimate_inner_loop_work(game, get_iteration_counts(selection.parameters)),
          !selection.selected_values.find("greedy_steps")};
}

/// Selects the parameters of one online run. Unless `user_values` has N or N', reduces N to fit the
/// work budget; if fewer than 30 samples fit, N is infinite and the default T and T' are at
/// most 10.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param user_values The values that the user specified. They are never changed.
/// @return The parameters of the run.
/// @throws InputError If a value in `user_values` is out of range.
Parameters select_online_run_parameters(const Game& game, const Choices& user_values);

}  // namespace nashcert
