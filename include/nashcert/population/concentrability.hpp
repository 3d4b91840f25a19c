/// @file
/// The concentrability coefficients of Zhao et al. 2021, Definition 1.
///
/// They measure how far the state distributions that policies can reach from the start distribution
/// rho exceed a reference distribution sigma.

#pragma once

#include "nashcert/game/game.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/population/nearly_periodic.hpp"

namespace nashcert {

/// The accuracy required of a Concentrability.
struct ConcentrabilityOptions {
  /// The number of decimal places required in the infinite sums.
  int digits = default_digits;
  /// c(j) is computed in rationals for j up to this count, within the size limit of `exactness`.
  size_t exact_step_count = 0;
  /// The largest k + d that will be passed to Concentrability::C.
  size_t max_index = 0;
  /// With Exactness::insisted, the rational c(j) and their discounted sums stay exact at any size.
  /// Otherwise c(j) becomes a ball above 2^15 / max(2, max_successor_count) bits.
  Exactness exactness = Exactness::where_cheap;
};

/// The concentrability coefficients (Zhao et al. 2021, Definition 1) of a game that never
/// terminates, for a positive reference distribution sigma.
///
/// Every result is an enclosure that includes the infinite tail. If the game exceeds
/// limits::concentrability_states, or the work or step limit is reached, the enclosures may be
/// wider than the options require and has_converged() is false.
class Concentrability {
 public:
  /// Computes the sequence c(j) and its discounted sums.
  /// @param game A discounted game.
  /// @param rho The start distribution.
  /// @param sigma The reference distribution, positive at every state.
  /// @param options The required accuracy.
  Concentrability(const Game& game, const Vector& rho, const Vector& sigma,
                  const ConcentrabilityOptions& options);

  /// Computes the coefficient c(j), which bounds the ratio of the state distribution after `j`
  /// steps to the reference distribution sigma.
  /// @param j The number of steps from the start distribution rho.
  /// @return The supremum of `||rho P_1 ... P_j / sigma||`, in the sup norm, over all sequences of
  /// `j` policy pairs with transition matrices P_1, ..., P_j.
  Real c(size_t j) const;

  /// Returns C' = (1 - gamma)^2 sum_{j >= 0} (j + 1) gamma^j c(j).
  Real c_prime() const;

  /// Computes the double sum of C^{l,k,0} without its normalising factor. It is 0 if `l` >= `k`.
  /// @param l The first index of the outer sum.
  /// @param k One past its last index.
  /// @return S(l, k) = sum_{i = l}^{k - 1} sum_{j >= i} gamma^j c(j).
  Real S(size_t l, size_t k) const;

  /// Returns the coefficient C^{l,k,d}.
  /// @param l The first index of the outer sum.
  /// @param k One past its last index.
  /// @param d The shift in the argument of c.
  /// @return (1 - gamma)^2 / (gamma^l - gamma^k) sum_{i = l}^{k - 1} sum_{j >= i} gamma^j c(j + d).
  /// @throws InputError If `l` >= `k`, or if gamma = 0 and `l` > 0.
  Real C(size_t l, size_t k, size_t d) const;

  /// Returns true if the enclosures have the required accuracy.
  bool has_converged() const { return has_converged_; }

 private:
  /// Returns the double sum in C^{l,k,d}, divided by gamma^l.
  Real compute_shifted_sum(size_t l, size_t k, size_t d) const;

  Real gamma_;
  long precision_bits_;
  bool has_converged_ = false;
  NearlyPeriodicSequence c_;
  /// The sequence i -> sum_{m >= 0} (m + 1) gamma^m c(i + m).
  NearlyPeriodicSequence double_sums_;
};

/// Applies one step of the recursion that defines c(j).
/// @param game The game.
/// @param h For each state s, the maximum probability of being at a target j steps after s.
/// @return That probability for j + 1 steps: max_{a,b} sum_s' P(s' | s, a, b) h(s').
Vector step_max_reachability(const Game& game, const Vector& h);

/// Checks that the reference distribution sigma is positive, as Concentrability requires.
/// @param game The game whose `sigma()` is checked.
/// @throws InputError If sigma is 0 at a state, which the message names.
void require_positive_sigma(const Game& game);

}  // namespace nashcert
