#include "nashcert/number/precision.hpp"

#include <fmt/format.h>

#include "nashcert/number/memory.hpp"

namespace nashcert {
namespace {

thread_local long thread_precision_bits = 192;

// The allocators are installed here because every program that computes with Real links this
// file.
[[maybe_unused]] const bool has_allocators = (install_allocators(), true);

}  // namespace

long working_bits() { return thread_precision_bits; }

PrecisionScope::PrecisionScope(long bits)
    : previous_bits_(std::exchange(thread_precision_bits, bits)) {}

PrecisionScope::~PrecisionScope() { thread_precision_bits = previous_bits_; }

long compute_initial_precision(int digits) {
  if (digits < 0) throw InputError(fmt::format("digits must not be negative; got {}", digits));
  constexpr long guard_bits = 80;
  const long bits = (digits * 10L / 3 + guard_bits + 63) / 64 * 64;
  if (bits > limits::precision_bits) {
    throw LimitError(fmt::format(
        "digits = {} needs {} bits of working precision; expected at most the limit of {} bits",
        digits, bits, limits::precision_bits));
  }
  return bits;
}

}  // namespace nashcert
