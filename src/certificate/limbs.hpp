// Fixed-width integers, stored as GMP limbs with the least significant first. They never allocate.
#pragma once

#include <array>

#include "nashcert/number/integer.hpp"

namespace nashcert {

static_assert(GMP_NUMB_BITS == 64);
__extension__ using DoubleLimb = unsigned __int128;

template <std::size_t N>
using Limbs = std::array<mp_limb_t, N>;

/// Returns the low and the high limb of `x`.
inline Limbs<2> split_double_limb(DoubleLimb x) {
  return {static_cast<mp_limb_t>(x), static_cast<mp_limb_t>(x >> 64U)};
}

/// Returns a + b modulo 2^(64 N), which is also the two's complement sum.
template <std::size_t N>
Limbs<N> add_limbs(Limbs<N> a, const Limbs<N>& b) {
  mpn_add_n(a.data(), a.data(), b.data(), N);
  return a;
}

/// Returns a - b modulo 2^(64 N), which is also the two's complement difference.
template <std::size_t N>
Limbs<N> subtract_limbs(Limbs<N> a, const Limbs<N>& b) {
  mpn_sub_n(a.data(), a.data(), b.data(), N);
  return a;
}

/// Converts `x`, which must be non-negative and fit in N limbs.
template <std::size_t N>
Limbs<N> to_limbs(const Integer& x) {
  Limbs<N> limbs{};
  fmpz_get_ui_array(limbs.data(), N, x.raw());
  return limbs;
}

/// Converts `limbs`, read as an unsigned number, to an Integer.
template <std::size_t N>
Integer limbs_to_integer(const Limbs<N>& limbs) {
  require_memory();
  Integer x;
  fmpz_set_ui_array(x.raw(), limbs.data(), N);
  return x;
}

/// Converts the two's complement number `x` to a double, with an error of at most N roundings.
template <std::size_t N>
double limbs_to_signed_double(Limbs<N> x) {
  const bool is_negative = x[N - 1] >> 63U != 0;
  if (is_negative) x = subtract_limbs({}, x);
  double magnitude = 0;
  for (std::size_t i = N; i-- > 0;) magnitude = magnitude * 0x1p64 + static_cast<double>(x[i]);
  return is_negative ? -magnitude : magnitude;
}

/// Accumulates fewer than 2^60 products, whose sum must fit in N + M limbs.
template <std::size_t N, std::size_t M>
class ProductAccumulator {
 public:
  /// Adds `a` times `b` to the sum.
  void add_product(const Limbs<N>& a, const Limbs<M>& b) {
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t j = 0; j < M; ++j) {
        mp_limb_t high = 0;
        mp_limb_t low = 0;
        umul_ppmm(high, low, a[i], b[j]);
        add_to_column(columns_[i + j], high, low);
      }
    }
  }

  /// Returns the sum, with the carries between columns propagated.
  Limbs<N + M> get_sum() const {
    Limbs<N + M> limbs{};
    Limbs<3> carry{};
    for (std::size_t k = 0; k + 1 < N + M; ++k) {
      Limbs<3> column = columns_[k];
      add_to_column(column, carry[2], carry[1]);
      limbs[k] = column[0];
      carry = column;
    }
    limbs.back() = carry[1];
    return limbs;
  }

 private:
  static void add_to_column(Limbs<3>& sum, mp_limb_t high, mp_limb_t low) {
    add_sssaaaaaa(sum[2], sum[1], sum[0], sum[2], sum[1], sum[0], 0, high, low);
  }

  /// Entry k is the sum of the partial products with weight 2^(64 k).
  std::array<Limbs<3>, N + M - 1> columns_{};
};

}  // namespace nashcert
