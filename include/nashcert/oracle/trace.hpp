/// @file
/// Checks the iterates of another program; docs/oracle.md specifies the kinds of trace.

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "nashcert/io/json.hpp"
#include "nashcert/oracle/diagnosis.hpp"
#include "nashcert/proofs_checks/paper.hpp"

namespace nashcert {

/// The result of check_trace.
struct TraceResult {
  /// The kind of trace: "outer" (the outer loop of zhao-2021), "npg" (natural policy gradient),
  /// "omd" (optimistic mirror descent), or an algorithm's id in the form PAPER/NAME.
  std::string algorithm;
  /// The number of steps in the trace.
  size_t step_count = 0;
  /// The largest error up to and including the first mismatch. It includes the magnitude of any
  /// normalisation or clipping of a policy.
  Real error;
  /// The first step that exceeds the tolerance or violates the bound, if any.
  std::optional<size_t> first_mismatch_index;
  /// The index of the state at which `error` is attained. It is not meaningful for an "outer"
  /// trace.
  size_t worst_state = 0;
  /// The unique cause that best reproduces the mismatch, or null if there is none.
  const Cause* likely_cause = nullptr;
  /// The measurements of an "outer" trace.
  OuterLoopMeasurement outer_loop;
  /// The keys of the trace that were not checked, because they have no unique reference value.
  std::set<std::string> unchecked_keys;

  /// The normalisation and clipping that were applied to the trace's policies.
  RoundingSummary rounding;
  /// The expected and received entries of the first step that exceeds the tolerance. It has no
  /// entries if every step matched, or for an "outer" trace.
  Discrepancy mismatch;

  /// Returns whether every step matched.
  bool has_passed() const { return !first_mismatch_index; }
};

/// Compares a trace with the certified iterates of its algorithm.
/// @param game The game.
/// @param trace The member "trace" of an answer file.
/// @param tolerance The absolute tolerance of each step.
/// @param digits The number of certified decimal places.
/// @return The largest error and the first mismatch.
/// @throws InputError If `trace` is malformed.
/// @throws NotApplicable If the algorithm does not support the game's objective.
TraceResult check_trace(const Game& game, const Json& trace, const Real& tolerance, int digits);

}  // namespace nashcert
