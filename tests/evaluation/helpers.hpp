#pragma once

#include "nashcert/evaluation/policy_gradient.hpp"
#include "support/helpers.hpp"

namespace nashcert {

inline PerPlayer<Policy> generate_policy_pair(const Game& game, bool is_positive = false) {
  return {*testing::policies(game, Player::max, is_positive),
          *testing::policies(game, Player::min, is_positive)};
}

inline PairEvaluation make_pair_evaluation(const Game& game, const PerPlayer<Policy>& pi,
                                           PairOptions options = {}) {
  return {
      game,
      {make_input_policy(game, Player::max, pi.max), make_input_policy(game, Player::min, pi.min)},
      std::move(options)};
}

/// Draws a number of digits that selects the float64, the fixed-point or the explicit stage.
inline int generate_stage_digits() { return *rc::gen::element(2, 6, 10, 20, 28, 45); }

/// Returns true if `actual` has `digits` decimal places, and each entry contains that of
/// `expected`, which must be accurate to 80 decimal places.
inline bool encloses_entries(const Vector& actual, const Vector& expected, int digits) {
  const PrecisionScope scope(1024);
  return std::ranges::equal(actual, expected, [&](const Real& x, const Real& y) {
    if (x.is_infinite() || y.is_infinite()) return x.estimate() == y.estimate();
    return has_digits(x, digits) && is_enclosure_of(x.with_error(negative_power_of_ten(80)), y);
  });
}

/// Tests the enclosures of `actual` as above, and the error bound of its floats.
inline bool encloses_entries(const LazyArray& actual, const Vector& expected, int digits) {
  const auto is_accurate = [&](double x, const Real& y) {
    if (y.is_infinite()) return x == y.estimate();
    const Real tolerance =
        max(negative_power_of_ten(digits), Real::from_double(std::abs(x) * 0x1p-52));
    return surely_at_most(abs(Real::from_double(x) - y), tolerance);
  };
  const PrecisionScope scope(1024);
  return std::ranges::equal(actual.to_floats(), expected, is_accurate) &&
         encloses_entries(actual.to_enclosures(), expected, digits);
}

}  // namespace nashcert
