/// @file
/// Structural shrinking of failing instances.

#pragma once

#include <functional>
#include <vector>

#include "nashcert/proofs_checks/parameter.hpp"

namespace nashcert {

/// Lists the instances that result from one simplifying edit. Repeated shrinking always terminates.
/// @param instance The instance to shrink.
/// @param parameters The declarations of its parameters.
/// @return The candidates, with structural reductions first.
std::vector<Instance> get_shrink_candidates(const Instance& instance,
                                            const ParameterList& parameters);

/// Lists the shrink candidates of a distribution.
/// @param p A probability vector.
/// @return The uniform distribution and its average with the point mass at argmax(p), truncated
/// before the first that equals `p`.
std::vector<Vector> shrink_distribution(const Vector& p);

/// Lists the shrink targets that are simpler than a number.
/// @param x The current number.
/// @param targets The targets, simplest first.
/// @return The targets before `x`, or all of them if `x` is not a target.
Vector get_preceding_targets(const Real& x, Vector targets);

/// Shrinks a failing instance to a local minimum.
/// @param instance An instance that fails.
/// @param parameters The declarations of its parameters.
/// @param is_failing Tests a candidate, and must store in it any variables that its claim
/// requested. A candidate on which it throws anything but Interrupted is skipped.
/// @return A failing instance that has no failing shrink candidate.
Instance shrink_instance(Instance instance, const ParameterList& parameters,
                         const std::function<bool(Instance&)>& is_failing);

}  // namespace nashcert
