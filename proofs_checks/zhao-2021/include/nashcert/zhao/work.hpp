#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "nashcert/number/scalar.hpp"
#include "nashcert/zhao/parameters.hpp"

/// @file
/// The cost model of the algorithms. One unit of work is about a nanosecond on one core. No clock
/// is read, so decisions that depend on these estimates are reproducible.

namespace nashcert {

/// Returns the work budget of one run.
/// @param parameters The source of the multiplier `budget`.
/// @return 2e9 units of work times the multiplier.
inline double get_work_budget(const Parameters& parameters) {
  return 2e9 * parameters.budget.value_or(1).estimate();
}

/// The iteration counts of a run, as doubles, since they may be too large for an integer type.
struct IterationCounts {
  double outer = 1;         ///< K, the number of outer steps.
  double steps = 1;         ///< T, the number of natural gradient steps per outer step.
  double greedy_steps = 1;  ///< T', the number of rounds per greedy step.
};

/// Extracts the iteration counts of a run.
/// @param parameters The source of `outer`, `steps` and `greedy_steps`.
/// @return K, T and T' as doubles.
IterationCounts get_iteration_counts(const Parameters& parameters);

/// Estimates the work of one float64 round of Algorithm 2 at every state.
/// @param game The source of the action counts. A state with one joint action costs nothing.
/// @return The estimate, in units of work (about a nanosecond each).
double estimate_round_work(const Game& game);
/// Estimates the work of one float64 natural gradient step, including policy evaluation.
/// @param game The source of the numbers of states, min player's actions and transitions.
/// @return The estimate, in units of work (about a nanosecond each).
double estimate_npg_step_work(const Game& game);

/// Estimates the work of Algorithm 1's inner loops in float64.
/// @param game The game.
/// @param counts K, T and T'.
/// @return K (T' estimate_round_work(game) + T estimate_npg_step_work(game)).
double estimate_inner_loop_work(const Game& game, const IterationCounts& counts);

/// Estimates the work of Algorithm 1 in float64, including the certification of its errors.
/// @param game The game.
/// @param counts K, T and T'.
/// @return The work of the inner loops plus a cost per outer step.
double estimate_population_work(const Game& game, const IterationCounts& counts);

/// Estimates the work of one step of Algorithm 3 or 4, including its measurements.
/// @param game The game.
/// @param samples The number of samples per step, or an empty value for infinity.
/// @return The estimate, in units of work.
double estimate_online_step_work(const Game& game, const Samples& samples);

/// Estimates the marginal work of one sample in Algorithm 3 or 4.
/// @param game The game.
/// @return The estimate, which is linear in the rollout length L.
double estimate_sample_work(const Game& game);

/// Tests whether a game's inner loops may run in float64.
/// @param game A discounted game, with the effective horizon L = 1 / (1 - gamma).
/// @return Whether L is certainly at most 1e9. For larger L, float64 rounding errors in the values
/// can exceed the differences between actions.
bool is_float64_sufficient(const Game& game);

/// The estimated work of a run, and the limit on the work of enclosing it.
struct EnclosureBudget {
  /// Sets `work_limit` to get_work_budget(parameters) times 6 if `has_user_counts`, and times 1/4
  /// otherwise. The limit is infinite unless is_float64_sufficient(game).
  /// @param game The game.
  /// @param parameters The source of K, T' and the budget.
  /// @param float_work The estimated work of the run in float64.
  /// @param has_user_counts Whether the user specified the iteration counts.
  EnclosureBudget(const Game& game, const Parameters& parameters, double float_work,
                  bool has_user_counts);

  /// Returns a copy whose limit is at least 16 times `run_budget` and 16 times the default budget,
  /// to confirm a suspected violation.
  EnclosureBudget with_confirmation_limit() const;
  /// Estimates the work of one run with enclosures.
  /// @param bits The working precision, in bits.
  /// @return `15 * base_work * (bits / 192)^1.25`, in units of work.
  double estimate_enclosed_work(long bits) const;

  /// The estimated work of the run in float64. It is multiplied by 4 if T' > 700 L, where self-play
  /// uses the more expensive mean-value enclosure.
  double base_work;
  double work_limit;  ///< The limit on the total work of all enclosure attempts.
  double run_budget;  ///< The value of get_work_budget for the run's parameters.
  /// The number of bits that the first attempt adds to its precision.
  long guard_bits = 0;
};

/// Calls run(Arithmetic::enclosed), and doubles the precision each time that it throws TooWide.
/// @param budget The work estimate and the work limit.
/// @param digits The number of decimal places that determines the initial precision.
/// @param run A function of an Arithmetic.
/// @return The result of `run`, or an empty value if the work or precision limit is reached.
/// @throws LimitError If the precision limit is reached and the work limit is infinite.
template <class RunFunction>
auto try_run_with_enclosures(const EnclosureBudget& budget, int digits, const RunFunction& run)
    -> std::optional<decltype(run(Arithmetic::enclosed))> {
  double remaining_work = budget.work_limit;
  try {
    return retry_with_doubled_precision(
        compute_initial_precision(digits) + budget.guard_bits, limits::precision_bits,
        [&](long bits) {
          const PrecisionScope scope(bits);
          return run(Arithmetic::enclosed);
        },
        [&](long bits) { return (remaining_work -= budget.estimate_enclosed_work(bits)) < 0; });
  } catch (const TooWide&) {
    if (!std::isinf(remaining_work)) return std::nullopt;
    throw LimitError("cannot enclose the run to " + std::to_string(digits) +
                     " digits within the precision limit of " +
                     std::to_string(limits::precision_bits) +
                     " bits; reduce digits or the iteration counts");
  }
}

/// Calls try_run_with_enclosures, and falls back to run(Arithmetic::rounded) if that has no result.
/// @param budget The work estimate and the work limit.
/// @param digits The number of decimal places that determines the initial precision.
/// @param run A function of an Arithmetic.
/// @return The result of `run`.
/// @throws LimitError If the precision limit is reached, either by the enclosed run with an
/// infinite work limit or by the rounded run.
template <class RunFunction>
auto run_with_float_fallback(const EnclosureBudget& budget, int digits, const RunFunction& run) {
  if (auto outcome = try_run_with_enclosures(budget, digits, run)) return std::move(*outcome);
  return with_rising_precision(digits, [&] { return run(Arithmetic::rounded); });
}

}  // namespace nashcert
