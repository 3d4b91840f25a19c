/// @file
/// The working precision, the size limit on exact numbers, and retrying at higher precision.

#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {

/// The default number of decimal places of a result.
inline constexpr int default_digits = 30;

/// Selects when a computation uses exact rational arithmetic instead of ball arithmetic.
enum class Exactness {
  /// Rationals are used only within the size and cost limits.
  where_cheap,
  /// Rationals are required, regardless of their cost.
  insisted
};

/// Converts a Boolean option to an Exactness.
/// @param is_required Whether the result must be exact regardless of its cost.
/// @return Exactness::insisted if `is_required` is true, and Exactness::where_cheap otherwise.
inline Exactness to_exactness(bool is_required) {
  return is_required ? Exactness::insisted : Exactness::where_cheap;
}

/// Returns this thread's working precision in bits. Tasks of parallel_for() inherit it.
long working_bits();

/// The role of an exact number, which determines how many bits it may have.
enum class ExactUse {
  /// A sum or parameter that an inner loop updates. The limit is the working precision.
  accumulator,
  /// An iterate of an algorithm. The limit is 4,096 bits or twice the working precision if larger.
  iterate,
  /// An entry of a linear system's solution. The limit is 2^14 bits.
  linear_solution,
  /// The result of pow(). The limit is 2^16 bits.
  power
};

/// Decides whether an exact number has so many bits that a ball should replace it.
/// @param bit_count The actual or predicted number of bits in the numerator and denominator
///   together.
/// @param use The role of the number.
/// @return True if `bit_count` exceeds the limit for `use`.
inline bool exceeds_exact_size_limit(double bit_count, ExactUse use) {
  switch (use) {
    case ExactUse::accumulator:
      return bit_count > static_cast<double>(working_bits());
    case ExactUse::iterate:
      return bit_count > static_cast<double>(std::max(4096L, 2 * working_bits()));
    case ExactUse::linear_solution:
      return bit_count > 0x1p14;
    case ExactUse::power:
      return bit_count > 0x1p16;
  }
  std::unreachable();
}

/// Sets the working precision, and the default floating-point modes, until the end of the scope.
class PrecisionScope {
 public:
  /// Opens the scope on this thread.
  /// @param bits The working precision in bits.
  explicit PrecisionScope(long bits);
  PrecisionScope(const PrecisionScope&) = delete;
  PrecisionScope& operator=(const PrecisionScope&) = delete;
  /// Restores the previous working precision and floating-point modes of this thread.
  ~PrecisionScope();

 private:
  DefaultFloatScope float_scope_;
  long previous_bits_;
};

/// An enclosure is too wide for an operation. A higher working precision may help.
struct TooWide : LimitError {
  /// Constructs the error.
  /// @param message The text that what() returns. The default states the working precision.
  explicit TooWide(const std::string& message = "an enclosure is too wide at " +
                                                std::to_string(working_bits()) +
                                                " bits of working precision; expected a narrower "
                                                "enclosure, which needs a higher precision")
      : LimitError(message) {}
};

/// A comparison is undecided because the enclosures overlap, and the operands may be equal. The
/// claim checker discards the test case that throws this.
struct UnresolvedTie : TooWide {
  using TooWide::TooWide;
};

/// Computes the first working precision to try.
/// @param digits The required number of decimal places.
/// @return The precision in bits, including guard bits, as a multiple of 64.
/// @throws InputError if `digits` is negative.
/// @throws LimitError if the result would exceed limits::precision_bits.
long compute_initial_precision(int digits);

/// Repeats a computation at twice the precision each time that it throws TooWide.
/// @param precision The first precision, which is positive, in the unit that `compute` expects.
/// @param max_precision The cap on the doubled precision.
/// @param compute Called as compute(precision). It sets the working precision itself.
/// @param should_stop If set, it receives the precision before each attempt, and ends the loop by
///   returning true.
/// @return The first result of `compute`.
/// @throws TooWide if `should_stop` returns true, or if `compute` throws it at `max_precision`.
template <class Compute>
decltype(auto) retry_with_doubled_precision(long precision, long max_precision,
                                            const Compute& compute,
                                            const std::function<bool(long)>& should_stop = {}) {
  for (;; precision = std::min(2 * precision, max_precision)) {
    if (should_stop && should_stop(precision)) {
      throw TooWide("should_stop returned true before the attempt at precision " +
                    std::to_string(precision) + " (maximum " + std::to_string(max_precision) +
                    "); no earlier attempt gave sufficiently narrow enclosures");
    }
    try {
      return compute(precision);
    } catch (const TooWide&) {
      if (precision >= max_precision) throw;
    }
  }
}

/// Repeats a computation with doubling working precision until it does not throw TooWide.
/// @param digits The required number of decimal places, which determines the first precision.
/// @param compute The computation, without arguments.
/// @return The first result of `compute`.
/// @throws LimitError if `compute` throws TooWide at limits::precision_bits.
template <class Compute>
auto with_rising_precision(int digits, const Compute& compute) -> decltype(compute()) {
  try {
    return retry_with_doubled_precision(compute_initial_precision(digits), limits::precision_bits,
                                        [&](long bits) -> decltype(compute()) {
                                          const PrecisionScope scope(bits);
                                          return compute();
                                        });
  } catch (const TooWide&) {
    throw LimitError("digits = " + std::to_string(digits) + ": the enclosures are wider than 1e-" +
                     std::to_string(digits) + " at the precision limit of " +
                     std::to_string(limits::precision_bits) +
                     " bits; request fewer digits or fewer steps");
  }
}

}  // namespace nashcert
