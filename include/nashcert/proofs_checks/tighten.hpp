/// @file
/// Maximises lhs / rhs to measure how tight a claim's bound is.

#pragma once

#include "nashcert/proofs_checks/falsify.hpp"

namespace nashcert {

/// The worst case that a search found for a bound.
struct WorstCase {
  /// The search result, whose finding reports the comparison with the largest ratio.
  SearchResult search;
  /// lhs / rhs of that comparison. It is infinite if the claim fails with rhs <= 0, and unset if no
  /// inequality had a positive right side.
  std::optional<Real> ratio;
};

/// The result of `tighten`.
struct TighteningResult {
  /// The worst case overall, which is the maximum of the profile if there is one.
  WorstCase worst_case;
  /// "discount", the name of a parameter or variable, or empty if there is no profile.
  std::string profile_variable;
  /// The profile: each value of `profile_variable`, with the worst case at that value.
  std::vector<std::pair<Real, WorstCase>> profile;
  /// The estimated p for which the ratio is proportional to value^p, fitted to the upper half of
  /// the profile. For a profile over the discount gamma, the value is 1 / (1 - gamma).
  std::optional<double> exponent;
  /// Whether the profile was interrupted. The search at its last value may then be incomplete.
  bool is_interrupted = false;
};

/// Restricts a search to one value of the discount, a parameter or a variable.
/// @param claim The claim.
/// @param options The search options.
/// @param profile_variable "discount", or the name of a parameter or variable.
/// @param value The value to hold it at.
/// @return Copies of `claim` and `options` in which `profile_variable` is fixed at `value`.
/// @throws InputError If `profile_variable` is "discount", and `value` is outside [0, 1) or the
/// claim's objective is not discounted.
std::pair<Claim, SearchOptions> fix_search_variable(Claim claim, SearchOptions options,
                                                    const std::string& profile_variable,
                                                    const Real& value);

/// Maximises lhs / rhs, continuing after a refutation, and then shrinks the instance while its
/// ratio stays within 0.1% of the maximum.
/// @param claim The claim.
/// @param options The search options.
/// @param profile_variable If not empty, the search is repeated at each of its `values`.
/// @param values The values of `profile_variable`. For "discount", the defaults are the discounts
/// in the claim's range with an effective horizon of 2, 4, 10, 30, 100 or 1000. For any other
/// variable, they are 1, 2, 4, 8 and 16.
/// @return The worst case, and the profile if one was requested.
/// @throws InputError If `profile_variable` is unknown, or is empty while `values` is not.
/// @throws InterruptedWithResult On interruption after the first case, with a TighteningResult.
TighteningResult tighten(const Claim& claim, const SearchOptions& options,
                         const std::string& profile_variable = {}, Vector values = {});

}  // namespace nashcert
