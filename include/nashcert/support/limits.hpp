/// @file
/// The limits on input size, precision and work, which docs/limits.md explains.

#pragma once

#include <cstddef>
#include <cstdint>

namespace nashcert::limits {

/// Maximum size in bytes of a file, or of an unpacked archive member.
inline constexpr std::uint64_t file_bytes = 4'000'000'000;
/// Maximum nesting depth of JSON values.
inline constexpr int nesting = 64;
/// Maximum number of characters in a numeric literal.
inline constexpr std::size_t number_length = 2'000'000;
/// Maximum absolute value of the binary exponent of a float that is converted to a rational.
inline constexpr int binary_exponent = 4 * number_length;
/// Maximum absolute value of a literal's decimal exponent.
inline constexpr long exponent = 10'000;
/// Maximum number of states.
inline constexpr std::size_t states = 50'000'000;
/// Maximum number of actions of one player at one state.
inline constexpr std::size_t actions = 100'000;
/// Maximum number of transitions of a generated game, or of entries of a dense transition array.
inline constexpr std::size_t transitions = 500'000'000;
/// Maximum number of decimal places that a user may request.
inline constexpr int digits = 10'000;
/// Maximum working precision in bits.
inline constexpr long precision_bits = 1L << 16;
/// Maximum number of decimal places to which a solver may raise its internal accuracy on a retry.
inline constexpr int working_digits = 19'000;
/// Maximum number of decimal places used to order two nearly equal values.
inline constexpr int tie_digits = 15'000;
/// Maximum finite horizon, and maximum number of outer (K) or inner (T) iterations of an algorithm.
inline constexpr long steps = 10'000'000;
/// Maximum number of entries stored over all steps of a finite-horizon solution.
inline constexpr std::size_t step_entries = 1'000'000'000;
/// Maximum value of the self-play iteration count T'.
inline constexpr long rounds = 1'000'000'000;
/// Maximum number of states of a linear system that is solved exactly.
inline constexpr std::size_t exact_states = 4'000;
/// Maximum number of parameters of a policy whose Fisher matrix is formed.
inline constexpr std::size_t fisher_parameters = 8'192;
/// Maximum dimension of a Fisher matrix without damping, or of a TD system, that is inverted.
inline constexpr std::size_t inverted_parameters = 2'048;
/// Maximum number of states for which concentrability coefficients are computed.
inline constexpr std::size_t concentrability_states = 4'000;

}  // namespace nashcert::limits
