/// @file
/// Finite enclosures of infinite sequences that are eventually almost periodic.
#pragma once

#include "nashcert/number/precision.hpp"
#include "nashcert/number/vector.hpp"

namespace nashcert {

/// An infinite sequence u, enclosed by finitely many terms.
///
/// With the period p = terms.size() - period_start, |u(j + p) - u(j)| <= period_error for every
/// j >= period_start. Alternatively, `period_error` is 0 and each stored term from `period_start`
/// on encloses every term that is a multiple of p later.
struct NearlyPeriodicSequence {
  Vector terms;             ///< The enclosures of the initial terms.
  size_t period_start = 0;  ///< The index at which the periodic part starts.
  Real period_error;        ///< The maximum change of a term over one period.

  /// Returns an enclosure of the term u(j).
  /// @param j The zero-based index of the term. Beyond the stored terms, the radius grows by
  /// `period_error` per period.
  Real at(size_t j) const;

  /// Computes the discounted tail sums of the sequence.
  /// @param gamma The discount, in [0, 1).
  /// @param exactness Whether exact arithmetic is required.
  /// @return The sequence i -> sum_{m >= 0} gamma^m u(i + m).
  NearlyPeriodicSequence compute_discounted_sums(const Real& gamma, Exactness exactness = {}) const;
};

}  // namespace nashcert
