/// @file
/// A seeded pseudorandom number generator with platform-independent output.

#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

namespace nashcert {

/// The SplitMix64 generator. Unlike the standard library's distributions, its draws are
/// identical on every platform.
class Random {
 public:
  /// Creates a generator.
  /// @param seed Any 64-bit value. Equal seeds give equal sequences.
  explicit Random(std::uint64_t seed) : state_(mix_bits(seed)) {}

  /// Derives the seed of an independent stream.
  /// @param seed The parent seed.
  /// @param index The index of the stream.
  /// @return The stream's seed.
  static std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t index) {
    return mix_bits(mix_bits(seed) ^ mix_bits(index + increment));
  }

  /// Returns 64 uniformly random bits.
  std::uint64_t draw_uint64() { return mix_bits(state_ += increment); }

  /// Draws an index uniformly.
  /// @param count The number of possible indices, which must be positive.
  /// @return An index in [0, count).
  std::size_t draw_index(std::size_t count) { return draw_uint64() % count; }

  /// Draws an integer uniformly.
  /// @param low The minimum value.
  /// @param high The maximum value, which must be at least `low`.
  /// @return An integer in [low, high].
  long draw_integer(long low, long high) {
    return low + static_cast<long>(draw_index(static_cast<std::size_t>(high - low + 1)));
  }

  /// Draws a Bernoulli variable.
  /// @param count The reciprocal of the success probability, which must be positive.
  /// @return True with probability 1 / count.
  bool draw_one_in(std::size_t count) { return draw_index(count) == 0; }

  /// Returns a uniformly distributed multiple of 2^-53 in [0, 1).
  double draw_uniform() { return static_cast<double>(draw_uint64() >> 11U) * 0x1p-53; }

  /// Draws an element uniformly.
  /// @param options The elements to choose from, which must not be empty.
  /// @return A copy of the chosen element.
  template <class T>
  T draw_element(std::initializer_list<T> options) {
    return options.begin()[draw_index(options.size())];
  }

  /// Draws from a categorical distribution.
  /// @param probabilities The probability of each index. Their sum may be less than 1.
  /// @return The index drawn, or probabilities.size() with the remaining probability.
  std::size_t draw_categorical(std::span<const double> probabilities) {
    double remaining_mass = draw_uniform();
    std::size_t index = 0;
    while (index < probabilities.size() && (remaining_mass -= probabilities[index]) >= 0) ++index;
    return index;
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15U;

  static std::uint64_t mix_bits(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace nashcert
