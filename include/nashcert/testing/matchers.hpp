/// @file
/// GoogleTest matchers, each of which matches only if its condition is proved, and an assertion
/// that prints a matcher's explanation from a RapidCheck property.

#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/builder.hpp"
#include "nashcert/report/reports.hpp"
#include "nashcert/testing/generators.hpp"

namespace nashcert::testing {

/// @cond
namespace detail {

/// Explains the first entry of `values` that cannot be compared with the optimal value of `game`.
/// Returns nullopt if `values` has the right length, and no NaN or disallowed infinity.
inline std::optional<std::string> explain_invalid_values(const Game& game,
                                                         const std::vector<double>& values) {
  if (values.size() != game.states()) {
    return "The solver returned a vector of length " + std::to_string(values.size()) +
           "; expected length " + std::to_string(game.states()) +
           ", with one value for each state of the game.";
  }
  for (size_t s = 0; s < values.size(); ++s) {
    const bool is_nan = std::isnan(values[s]);
    if (std::isfinite(values[s]) || (!is_nan && may_be_infinite(game, Quantity::value))) continue;
    ReferenceSolution reference(game, {}, default_digits);
    return "The value at " + format_state_location(game.state_name(s)) + " (index " +
           std::to_string(s) + ") is " + (is_nan ? "NaN" : std::to_string(values[s])) +
           "; expected " + format_plain_decimal(reference.get_table(Quantity::value)[s][0]) + ". " +
           (is_nan ? "A NaN usually comes from 0 / 0, inf - inf or 0 * inf in the solver."
                   : "An infinity usually comes from a diverging iteration, a division by 0, or an "
                     "initial minimum or maximum that was never updated.");
  }
  return std::nullopt;
}

/// Returns whether `values` is within `tolerance` of the optimal value of `game`. Writes the report
/// of `nashcert compare` to `listener`, and skips the diagnosis if `listener` discards its input.
inline bool match_optimal_value(const Game& game, const std::vector<double>& values,
                                const Real& tolerance, ::testing::MatchResultListener& listener) {
  if (const std::optional<std::string> explanation = explain_invalid_values(game, values)) {
    listener << "\n" << *explanation << "\n";
    return false;
  }
  Answer answer;
  for (const double v : values) {
    const std::optional<Literal> infinity =
        std::isinf(v) ? parse_infinity(v > 0 ? "inf" : "-inf") : std::nullopt;
    answer.add_row(game, Quantity::value, {infinity ? *infinity : to_shortest_decimal(v)});
  }
  const ComparisonResult comparison =
      Oracle(game).compare(answer, {.tolerance = tolerance, .diagnose = listener.IsInterested()});
  if (listener.IsInterested()) {
    const Page page = make_compare_report(game, comparison, default_digits).page(false);
    listener << "\n" << write_to_string([&](Output& out) { write_terminal(out, page, false); });
  }
  return surely(comparison.passed);
}

/// Returns the start of a matcher's description.
inline std::string describe_proof(bool is_negated) {
  return is_negated ? "is not proved to " : "is proved to ";
}

MATCHER_P(ExactlyEqual, expected,
          describe_proof(negation) + "equal " + ::testing::PrintToString(Real(expected))) {
  return surely_equal(arg, Real(expected));
}

MATCHER_P(AtMost, expected,
          describe_proof(negation) + "be at most " + ::testing::PrintToString(Real(expected))) {
  return surely_at_most(arg, Real(expected));
}

MATCHER_P2(Near, expected, digits,
           describe_proof(negation) + "be within 1e-" + std::to_string(digits) + " of " +
               ::testing::PrintToString(Real(expected))) {
  return surely_at_most(abs(arg - Real(expected)), negative_power_of_ten(digits));
}

MATCHER_P2(OptimalValue, game, tolerance,
           describe_proof(negation) + "be within " + ::testing::PrintToString(tolerance) +
               " of the optimal value of the game") {
  return match_optimal_value(game, std::vector<double>(arg.begin(), arg.end()),
                             Real(to_shortest_decimal(tolerance).value), *result_listener);
}

MATCHER_P(SatisfiedClaim, claim, (negation ? "does not satisfy " : "satisfies ") + claim.id) {
  const Finding finding = check(claim, arg);
  *result_listener << "the verdict is " << get_name(finding.verdict);
  if (const auto& comparison = finding.reported_comparison)
    *result_listener << ": the left side is " << comparison->lhs << " and the right side is "
                     << comparison->rhs << " at " << comparison->label;
  return finding.verdict < Verdict::undecided;
}

/// Returns nullopt if `value` matches `matcher`, and otherwise the message of a failed assertion.
template <class Value, class Matcher>
std::optional<std::string> explain_mismatch(const char* expression, const Value& value,
                                            const Matcher& matcher) {
  const auto typed_matcher = ::testing::SafeMatcherCast<const Value&>(matcher);
  if (typed_matcher.Matches(value)) return std::nullopt;
  ::testing::StringMatchResultListener listener;
  typed_matcher.MatchAndExplain(value, &listener);
  return std::string("Value of: ") + expression +
         "\nExpected: " + ::testing::DescribeMatcher<const Value&>(matcher) +
         "\n  Actual: " + ::testing::PrintToString(value) + " " + listener.str();
}

}  // namespace detail
/// @endcond

/// Matches a Real that is proved to equal a number.
/// @param expected The number, of any type from which a Real can be constructed.
/// @return The GoogleTest matcher.
template <class Number>
auto IsExactly(const Number& expected) {
  return detail::ExactlyEqual(expected);
}

/// Matches a Real that is proved to be at most a number.
/// @param expected The upper bound, of any type from which a Real can be constructed.
/// @return The GoogleTest matcher.
template <class Number>
auto IsAtMost(const Number& expected) {
  return detail::AtMost(expected);
}

/// Matches a Real whose whole enclosure is within `10^-digits` of a number.
/// @param expected The number, of any type from which a Real can be constructed.
/// @param digits The number of decimal places.
/// @return The GoogleTest matcher.
template <class Number>
auto IsNear(const Number& expected, int digits) {
  return detail::Near(expected, digits);
}

/// Matches a `std::vector<double>` that is proved to be close to the optimal value of a game.
///
/// The explanation of a mismatch is the report of `nashcert compare`: the expected and received
/// values, the worst state and the likely cause. A wrong length, a NaN and an infinity are
/// explained too. An infinity is a valid value only under the total-reward objective.
/// @param game The game. The vector must have one entry for each of its states.
/// @param tolerance The largest absolute error that matches, as a floating-point number.
/// @return The GoogleTest matcher.
template <class Float>
auto IsValueOf(const Game& game, Float tolerance) {
  return detail::OptimalValue(game, tolerance);
}

/// Matches an Instance on which a claim is neither refuted nor undecided.
/// @param claim The claim to check.
/// @return The GoogleTest matcher.
inline auto Satisfies(const Claim& claim) { return detail::SatisfiedClaim(claim); }

}  // namespace nashcert::testing

/// Fails the current RapidCheck test case unless a value matches a GoogleTest matcher.
///
/// The failure message includes the matcher's explanation, which `RC_ASSERT(testing::Value(...))`
/// discards.
/// @param value The expression to test, which is evaluated once.
/// @param matcher Any GoogleTest matcher, such as nashcert::testing::IsValueOf().
#define NASHCERT_RC_ASSERT_THAT(value, matcher)                                          \
  do {                                                                                   \
    if (const auto nashcert_mismatch =                                                   \
            ::nashcert::testing::detail::explain_mismatch(#value, (value), (matcher))) { \
      throw ::rc::detail::CaseResult(                                                    \
          ::rc::detail::CaseResult::Type::Failure,                                       \
          ::rc::detail::makeMessage(__FILE__, __LINE__,                                  \
                                    "NASHCERT_RC_ASSERT_THAT(" #value ", " #matcher ")", \
                                    *nashcert_mismatch));                                \
    }                                                                                    \
  } while (false)
