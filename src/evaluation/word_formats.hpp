// The two number formats of RoundedDynamics, each with its conversions and its error model.
//
// A sum of n terms x f p v is computed from the midpoints of v, in units of 2^exponent, where
// |v| <= 2^exponent. Its error is at most bound_relative_error() times the sum of the terms'
// magnitudes, plus n term_error 2^exponent.
#pragma once

#include "balls.hpp"
#include "nashcert/game/game.hpp"
#include "nashcert/number/fixed_128.hpp"

namespace nashcert {

/// A game's rewards and probabilities, rounded down to Fixed128 and indexed as in GameData.
struct FixedEntries {
  /// The rewards in units of 2^reward_exponent.
  std::vector<Fixed128> reward;
  int reward_exponent = 0;
  std::vector<Fixed128> probability;
};

namespace evaluation {

/// Returns an exponent with `magnitude` < 2^exponent, with a margin for the rounding errors of
/// `magnitude`. Throws TooWide above 1e120, where the error bounds could overflow.
int compute_scale_exponent(double magnitude);

class FloatFormat {
 public:
  using Word = double;
  using Ball = FloatBall;
  /// Covers underflow.
  static constexpr double term_error = 1e-300;

  explicit FloatFormat(const GameData& data) : data_(data) {}

  const std::vector<double>& probabilities() const { return data_.float_probability; }
  double get_reward(size_t entry_index, int /*exponent*/) const {
    return data_.float_reward[entry_index];
  }
  /// Bounds the relative error from the game's floats and from `operation_count` operations.
  double bound_relative_error(size_t operation_count) const {
    return static_cast<double>(data_.float_rounding_count + operation_count) * 0x1p-53;
  }

  static double to_double(double word) { return word; }
  static double to_word(FloatBall x, int /*exponent*/) { return x.midpoint; }
  static FloatBall to_ball(double word, int /*exponent*/, double error) { return {word, error}; }

 private:
  const GameData& data_;
};

class FixedFormat {
 public:
  using Word = Fixed128;
  using Ball = Real;
  /// A term has four rounded factors of magnitude at most 1, and three rounded products. The eighth
  /// unit covers the second rounding of a reward, and the radii of negligible probabilities.
  static constexpr double term_error = 8 * Fixed128::ulp;

  /// Converts the exact numbers of `data` on first use, and caches them in `data`.
  explicit FixedFormat(const GameData& data);

  const std::vector<Fixed128>& probabilities() const { return entries_->probability; }
  /// `exponent` must be at least that of the largest reward.
  Fixed128 get_reward(size_t entry_index, int exponent) const {
    return entries_->reward[entry_index].shift_right(exponent - entries_->reward_exponent);
  }
  static double bound_relative_error(size_t /*operation_count*/) { return 0; }

  static double to_double(Fixed128 word) { return word.estimate(); }
  static Fixed128 to_word(const Real& x, int exponent) { return {x, exponent}; }
  static Real to_ball(Fixed128 word, int exponent, double error) {
    return word.to_real(exponent, error);
  }

 private:
  std::shared_ptr<const FixedEntries> entries_;
};

}  // namespace evaluation
}  // namespace nashcert
