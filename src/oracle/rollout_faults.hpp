// The expectations of policy-gradient estimators that have a known bug.

#pragma once

#include "nashcert/oracle/samples.hpp"
#include "score_map.hpp"

namespace nashcert {

/// One variant of a known bug.
struct EstimatorFault {
  /// The id of an element of get_causes().
  std::string_view cause_id;
  /// The rank of the variant: none if it is fixed, discrete if it is one of a few alternatives,
  /// continuous if one number is fitted, and affine for a last resort, such as a free scale.
  Cause::Flexibility flexibility = Cause::Flexibility::none;
  /// The value of CauseFit::variant.
  std::string variant;
  /// The expectation is `expectation` + c `slope`, where c is fitted if `slope` is not empty.
  FloatVector expectation;
  FloatVector slope{};
  /// Whether c is restricted to [0, 1].
  bool is_fraction = false;
};

/// The correct problem, from which the faulty ones are derived.
struct EstimatorProblem {
  const PairEvaluation& evaluation;
  /// The options, whose start distribution is set.
  const SampleOptions& options;
  const ScoreMap& scores;
  /// The number of decimal places of `evaluation`.
  int digits;
  /// The value of each row of `scores`, or the differential value for the average objective.
  FloatVector values;
  FloatVector gradient;
};

using FaultVisitor = std::function<void(EstimatorFault)>;

/// Calls `visit` for each variant of each known bug that applies to `problem`.
void for_each_estimator_fault(const EstimatorProblem& problem, const FaultVisitor& visit);

}  // namespace nashcert
