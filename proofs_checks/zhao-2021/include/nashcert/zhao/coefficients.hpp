#pragma once

#include <array>
#include <string>
#include <vector>

#include "nashcert/game/game.hpp"
#include "nashcert/number/precision.hpp"

/// @file
/// The concentrability coefficients of Definition 1, as the command `concentrability` reports them.

namespace nashcert {

/// The options of the command `concentrability`.
struct ConcentrabilityRequest {
  size_t step_count = 10;              ///< The largest j for which c(j) is reported.
  std::array<size_t, 3> lkd{0, 1, 0};  ///< The indices l, k and d of C^{l,k,d}.
  bool exact = false;                  ///< Whether every result must be an exact rational.
  int digits = default_digits;         ///< The number of decimal places to certify.
};

/// The result of compute_coefficients.
struct Coefficients {
  ConcentrabilityRequest request;  ///< The argument of compute_coefficients.
  Vector c;                        ///< c(0) .. c(request.step_count).
  Real c_prime;                    ///< C', as Concentrability::c_prime defines it.
  Real c_lkd;                      ///< C^{l,k,d}, as Concentrability::C defines it.
  /// False if the work limit was reached before every enclosure had `request.digits` places.
  bool has_requested_digits = true;
  std::vector<std::string> notes;  ///< Sentences that the report prints as notes.
};

/// Computes the concentrability coefficients (Definition 1) of `game`, normalised by PaperForm.
/// @param game A discounted game whose sigma is positive at every state.
/// @param request The indices and the precision.
/// @return c(j), C' and C^{l,k,d}.
/// @throws InputError If an index exceeds limits::steps, or sigma has a zero entry.
/// @throws LimitError If `request.exact` is set and c(j) does not become periodic.
Coefficients compute_coefficients(const Game& game, const ConcentrabilityRequest& request);

}  // namespace nashcert
