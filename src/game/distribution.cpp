#include "nashcert/game/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

std::string format_abbreviated_fraction(const Fraction& x) {
  std::string text = format_exact_fraction(x);
  return text.size() <= 40 ? text : "about " + format_certified_digits(Real(x), 12);
}

}  // namespace

void RoundingSummary::merge(const RoundingSummary& other) {
  normalised_count += other.normalised_count;
  clipped_count += other.clipped_count;
  if (other.max_sum_error.numerator * max_sum_error.denominator >
      max_sum_error.numerator * other.max_sum_error.denominator) {
    max_sum_error = other.max_sum_error;
  }
}

std::vector<std::string> RoundingSummary::format_notes() const {
  std::vector<std::string> notes;
  if (clipped_count > 0) {
    notes.push_back(fmt::format("{} negative {} replaced by 0.", clipped_count,
                                clipped_count == 1 ? "probability was" : "probabilities were"));
  }
  if (normalised_count > 0) {
    notes.push_back(fmt::format(
        "{} in the input did not sum to exactly 1 (the error was at most {}), so {} divided by its "
        "sum.",
        format_count(normalised_count, "probability distribution"),
        format_upper_bound(Real(max_sum_error), 3), normalised_count == 1 ? "it was" : "each was"));
  }
  return notes;
}

Integer to_weights(std::span<const Outcome> outcomes, std::vector<Integer>& weights,
                   RoundingSummary& rounding, const SumErrorPredicate& accepts_sum_error) {
  Integer denominator = 1;
  bool are_all_decimal = true;
  for (const auto& [state, probability] : outcomes) {
    const Fraction& p = probability.value;
    if (p.numerator.sign() < 0)
      throw InputError("the probability " + format_abbreviated_fraction(p) +
                       " is negative; expected a value in [0, 1]");
    if (fmpz_divisible(denominator.raw(), p.denominator.raw()) == 0) {
      denominator = lcm(denominator, p.denominator);
    }
    are_all_decimal &= probability.is_decimal;
  }
  weights.clear();
  Integer total_weight;
  for (const Outcome& outcome : outcomes) {
    const Fraction& p = outcome.probability.value;
    weights.push_back(p.denominator == denominator
                          ? p.numerator
                          : floor_quotient(denominator, p.denominator) * p.numerator);
    total_weight += weights.back();
  }
  if (total_weight == denominator) return total_weight;
  Integer sum_error = abs(total_weight - denominator);
  const bool is_within_tolerance =
      sum_error * 100'000 <= denominator || (accepts_sum_error && !total_weight.is_zero() &&
                                             accepts_sum_error(ratio(sum_error, denominator)));
  if (!are_all_decimal || !is_within_tolerance) {
    throw InputError("the probabilities sum to " +
                     format_abbreviated_fraction({total_weight, denominator}) + ", not 1");
  }
  rounding.merge({1, {std::move(sum_error), std::move(denominator)}});
  return total_weight;
}

Vector to_distribution(std::span<const Outcome> outcomes, size_t size, RoundingSummary& rounding,
                       const SumErrorPredicate& accepts_sum_error) {
  std::vector<Integer> weights;
  const Integer total_weight = to_weights(outcomes, weights, rounding, accepts_sum_error);
  Vector p(size);
  for (size_t i = 0; i < outcomes.size(); ++i)
    p[outcomes[i].state] += ratio(weights[i], total_weight);
  return p;
}

Real compute_expected_reward(std::span<const Outcome> outcomes,
                             const std::function<Real(size_t)>& get_reward) {
  std::vector<Integer> weights;
  RoundingSummary ignored_rounding;  // GameBuilder::add_entry records the same correction.
  const Integer total_weight = to_weights(outcomes, weights, ignored_rounding);
  Real weighted_sum;
  for (size_t i = 0; i < outcomes.size(); ++i) weighted_sum += weights[i] * get_reward(i);
  return weighted_sum / total_weight;
}

Real compute_missing_mass(std::span<const Outcome> outcomes) {
  Real missing_mass = 1;
  for (const Outcome& outcome : outcomes) missing_mass -= Real(outcome.probability.value);
  return missing_mass;
}

// Each probability is assumed to be rounded to the largest number of decimal places, or of
// significant digits, that any of them has, since trailing zeros may be omitted. The error is
// accepted if it is below half the sum of those units in the last place, each capped at 0.01.
bool is_decimal_rounding_error(std::span<const Outcome> outcomes, const Real& sum_error) {
  const auto count_digits = [](const Fraction& p) {
    return static_cast<int>(abs(p.numerator).to_string().size());
  };
  Integer max_denominator = 1;
  int max_digit_count = 0;
  for (const auto& [state, p] : outcomes) {
    if (!p.is_decimal) return false;
    max_denominator = std::max(max_denominator, p.value.denominator);
    max_digit_count = std::max(max_digit_count, count_digits(p.value));
  }
  Real ulp_sum;
  for (const Outcome& outcome : outcomes) {
    const Fraction& p = outcome.probability.value;
    const Real significant_ulp =
        p.numerator.is_zero()
            ? 0
            : negative_power_of_ten(max_digit_count - count_digits(p)) / p.denominator;
    ulp_sum += min(max(ratio(1, max_denominator), significant_ulp), negative_power_of_ten(2));
  }
  return max_denominator >= 100 && surely_less(2 * sum_error, ulp_sum);
}

void require_state_distribution(const char* name, const Vector& p, size_t state_count) {
  if (p.size() != state_count) {
    throw InputError(fmt::format("{} has {} entries for {}; expected one per state", name, p.size(),
                                 format_count(state_count, "state")));
  }
  if (!surely_at_most(0, min_of(p)) || !are_all_exact(p) || !surely_equal(sum(p), 1)) {
    throw InputError(
        fmt::format("{} is not a probability distribution: its minimum is {} and its sum is {}; "
                    "expected exact non-negative entries that sum to 1",
                    name, format_certified_digits(min_of(p)), format_certified_digits(sum(p))));
  }
}

}  // namespace nashcert
