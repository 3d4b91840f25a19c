#pragma once

#include "nashcert/number/format.hpp"
#include "nashcert/zhao/counts.hpp"
#include "nashcert/zhao/setting.hpp"

/// @file
/// Support for claims about runs that may be too long to enclose within the work budget.

namespace nashcert {

/// A run that is cached in an Experiment. It is enclosed if the work limit allows it, and rounded
/// to float64 otherwise.
template <class Outcome>
class LongRun {
 public:
  /// Stores the run without executing it.
  /// @param experiment The owner of the cache. It must outlive this object.
  /// @param cache_key A key that distinguishes runs with the same Outcome type.
  /// @param budget The work limit for enclosing the run.
  /// @param run Executes the run. It must throw TooWide unless its outcome has
  /// `experiment.digits()` certified decimal places.
  LongRun(Experiment& experiment, std::string cache_key, const EnclosureBudget& budget,
          std::function<Outcome(Arithmetic)> run)
      : experiment_(experiment),
        cache_key_(std::move(cache_key)),
        budget_(budget),
        run_(std::move(run)) {}

  /// Returns the enclosed outcome, or the float64 outcome if enclosing exceeds the work limit. The
  /// result is suitable for a claim that holds for arbitrary policies, including rounded iterates.
  const Outcome& get_outcome() {
    const std::optional<Outcome>& outcome = try_enclose_run(budget_);
    return outcome ? *outcome
                   : experiment_.cached(cache_key_, [&] { return run_(Arithmetic::rounded); });
  }

  /// Checks a claim about the algorithm's exact iterates. If enclosing exceeds the work limit, the
  /// float64 run is checked instead. If that run violates the claim, it is repeated with enclosures
  /// and a higher work limit, because a rounding error could have caused the violation.
  /// @param evidence Receives the comparisons.
  /// @param compare_outcome Records the claim's comparisons for one outcome.
  /// @throws LimitError If the rounded run violates the claim and the repetition exceeds its limit.
  void check_outcome(Evidence& evidence,
                     const std::function<void(const Outcome&, Evidence&)>& compare_outcome) {
    if (try_enclose_run(budget_)) return compare_outcome(get_outcome(), evidence);
    Evidence rounded_evidence = evidence;
    rounded_evidence.mark_rounded();
    compare_outcome(get_outcome(), rounded_evidence);
    if (!is_refutation(rounded_evidence.get_finding().verdict)) {
      evidence = std::move(rounded_evidence);
    } else if (const auto& outcome = try_enclose_run(budget_.with_confirmation_limit())) {
      compare_outcome(*outcome, evidence);
    } else {
      const Comparison violation =
          rounded_evidence.get_finding().reported_comparison.value_or(Comparison());
      throw LimitError(
          "the float64 run violates the bound (" + format_certified_digits(violation.lhs) + " > " +
          format_certified_digits(violation.rhs) +
          "), but enclosing the exact run exceeds the work limit of " +
          format_upper_bound(Real::from_double(budget_.with_confirmation_limit().work_limit)) +
          " units; reduce outer, steps or greedy-steps, or increase budget");
    }
  }

 private:
  const std::optional<Outcome>& try_enclose_run(const EnclosureBudget& budget) {
    return experiment_.cached(cache_key_ + " " + std::to_string(budget.work_limit), [&] {
      return try_run_with_enclosures(budget, experiment_.digits(), run_);
    });
  }

  Experiment& experiment_;
  std::string cache_key_;
  EnclosureBudget budget_;
  std::function<Outcome(Arithmetic)> run_;
};

/// Returns the cached parameters for Theorem 1 or 2, with the unspecified counts selected.
/// @param experiment The source of the game and of the user's parameter values.
/// @param algorithm Algorithm::population or Algorithm::entropy.
/// @return A reference into the cache of `experiment`.
const SelectedParameters& get_selected_parameters(Experiment& experiment, Algorithm algorithm);

/// Returns the run of Algorithm 1 with the parameters of get_selected_parameters.
/// @param experiment The source of the game, and the owner of the cache.
/// @param algorithm Algorithm::population or Algorithm::entropy.
/// @param errata Selects the steps that run in their printed, uncorrected form.
/// @return A run whose outcome is the errors of each outer step.
LongRun<std::vector<StepErrors>> make_selected_run(Experiment& experiment, Algorithm algorithm,
                                                   const Errata& errata = {});

/// Selects a T' for which Lemma 5's bound is below the trivial bound, if the work budget allows it.
/// A T' that the instance specifies is not changed.
/// @param experiment The source of the game and of the user's parameter values.
/// @param work_per_round The estimated work of one round, in the units of work.hpp.
/// @return The selection, whose `parameters.greedy_steps` is T'.
SelectedParameters select_round_count(const Experiment& experiment, double work_per_round);

}  // namespace nashcert
