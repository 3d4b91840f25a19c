// Reruns a claim at increasing precision levels, each of which doubles the accuracy target of every
// enclosure. Experiment::cached raises only the working bits of a single computation, until that
// computation meets the current target.

#include "nashcert/proofs_checks/check.hpp"

#include <fmt/format.h>

#include "nashcert/game/objective.hpp"

namespace nashcert {
namespace {

/// The highest precision level of a low-precision check.
constexpr int max_low_precision_level = 5;

/// The highest precision level at which an UnresolvedTie is retried instead of discarding the case.
constexpr int max_tie_level = 1;

/// Runs the claim once at precision `level`. TooWide yields the verdict `undecided`, unless the
/// claim is already refuted. Above max_tie_level, UnresolvedTie is rethrown as AssumptionViolated.
Finding check_claim_at_level(const Claim& claim, Experiment& experiment, int digits, int level,
                             bool is_low_precision) {
  const PrecisionScope scope(compute_initial_precision(experiment.set_precision_level(level)));
  Evidence evidence(experiment.game(), digits, is_low_precision);
  experiment.clear_variables();
  const auto make_undecided_finding = [&](const TooWide& error) {
    if (is_refutation(evidence.get_finding().verdict)) return evidence.get_finding();
    return Finding{.verdict = Verdict::undecided, .note = error.what()};
  };
  try {
    const auto run_claim = [&] { claim.check(experiment, evidence); };
    claim.paper.empty() ? call_user_code(run_claim) : run_claim();
  } catch (const UnresolvedTie& error) {
    if (level > max_tie_level && !is_refutation(evidence.get_finding().verdict))
      throw AssumptionViolated(error.what());
    return make_undecided_finding(error);
  } catch (const TooWide& error) {
    return make_undecided_finding(error);
  } catch (const std::logic_error& error) {
    if (dynamic_cast<const std::domain_error*>(&error) != nullptr)
      experiment.discard_if_on_boundary();
    Instance failing_instance = experiment.instance();
    failing_instance.variables = experiment.variables();
    throw ClaimError(claim.id + ": " + error.what(), std::move(failing_instance));
  }
  return evidence.get_finding();
}

/// Returns whether both reported sides have `digits` certified decimal places and, if they are
/// certainly nonzero, min(digits, 8) significant digits. It is true if no comparison is reported.
bool has_reportable_digits(const Finding& finding, int digits) {
  const auto is_accurate = [&](const Real& x) {
    constexpr int max_significant_digits = 8;
    if (!has_digits(x, digits)) return false;
    if (x.is_exact() || !surely_not(is_equal(x, 0))) return true;
    return has_digits(x / x.midpoint(), std::min(digits, max_significant_digits));
  };
  const std::optional<Comparison>& comparison = finding.reported_comparison;
  return !comparison || (is_accurate(comparison->lhs) && is_accurate(comparison->rhs));
}

Finding check_claim_until_decided(const Claim& claim, Experiment& experiment, int digits,
                                  bool is_low_precision) {
  const Objective expected_objective = claim.space.objective;
  const bool accepts_any_objective =
      claim.paper.empty() && expected_objective == Objective::discounted;
  if (experiment.game().objective() != expected_objective && !accepts_any_objective) {
    return {.note =
                fmt::format("the claim requires the {} objective; got a game with {}",
                            to_name(expected_objective), describe_objective(experiment.game()))};
  }
  if (claim.needs_positive_sigma && !experiment.has_positive_sigma()) {
    return {.note = "sigma must be positive at every state; got a minimum of 0"};
  }
  Finding finding{.verdict = Verdict::undecided};
  int level = 0;
  const auto refine_finding = [&](long /*level_digits*/) -> Finding {
    Finding refined_finding =
        check_claim_at_level(claim, experiment, digits, level, is_low_precision);
    // A refutation is kept even if the attempt to refine its digits fails.
    if (!is_refutation(finding.verdict) || is_refutation(refined_finding.verdict))
      finding = std::move(refined_finding);
    if (finding.verdict != Verdict::undecided &&
        (is_low_precision || has_reportable_digits(finding, digits)))
      return finding;
    if (is_low_precision && level == max_low_precision_level)
      return {.verdict = Verdict::undecided};
    if (experiment.is_at_work_limit() && level > 0)
      throw LimitError(
          fmt::format("the work limit was reached at a working precision of {} digits; expected "
                      "enclosures that decide the claim and certify {} decimal places",
                      experiment.digits(), digits));
    ++level;
    // This message becomes the note only if there is no further level.
    throw TooWide(fmt::format("at the precision limit of {} digits, {}", experiment.digits(),
                              finding.note.empty() ? "the enclosures are too wide" : finding.note));
  };
  try {
    return retry_with_doubled_precision(experiment.set_precision_level(0), limits::working_digits,
                                        refine_finding);
  } catch (const AssumptionViolated& error) {
    return {.note = error.what(), .is_discarded = true};
  } catch (const NotApplicable& error) {
    return {.note = error.what()};
  } catch (const LimitError& error) {
    finding.note = error.what();
    if (finding.verdict == Verdict::undecided)
      finding.reported_comparison = finding.tightest_comparison = std::nullopt;
    return finding;
  }
}

}  // namespace

Finding check(const Claim& claim, Experiment& experiment, int digits, bool is_low_precision) {
  experiment.clear_variables();
  Finding finding = check_claim_until_decided(claim, experiment, digits, is_low_precision);
  finding.variables = experiment.variables();
  return finding;
}

Finding check(const Claim& claim, const Instance& instance, const CheckOptions& options) {
  const DefaultFloatScope float_scope;
  Experiment experiment(get_paper(claim.paper), instance, options.as_printed, options.digits,
                        claim.space.objective);
  return check(claim, experiment, options.digits, options.is_low_precision);
}

Choices get_parameter_overrides(const Claim& claim, Experiment& experiment) {
  if (claim.takes_any_parameters || !experiment.paper().get_parameter_overrides ||
      !experiment.game().is_discounted())
    return {};
  const PrecisionScope scope(compute_initial_precision(experiment.digits()));
  return experiment.paper().get_parameter_overrides(claim, experiment);
}

}  // namespace nashcert
