/// @file
/// Compares another program's answer with certified reference values.

#pragma once

#include <mutex>

#include "nashcert/number/precision.hpp"
#include "nashcert/oracle/trace.hpp"

namespace nashcert {

/// The reference that an answer's values are compared with.
enum class Target {
  /// Selects `policies` if the answer has a quantity that only a policy pair determines, such as a
  /// visitation or a gradient, or specifies only the min player's entropy weight. Otherwise selects
  /// `equilibrium`.
  automatic,
  /// The optimal values `V*` and `Q*`. The error of a policy is its exploitability or, if that
  /// player has a positive entropy weight, its largest entrywise distance from the equilibrium
  /// policy.
  equilibrium,
  /// The values of the answer's policies. A missing policy defaults to the uniform policy.
  policies
};

/// Parses a target.
/// @param name "auto", "equilibrium" or "policies".
/// @return The target.
/// @throws InputError If `name` is anything else.
Target parse_target(std::string_view name);

/// The options of Oracle::compare.
struct CompareOptions {
  /// The absolute tolerance. The default is 1e-6.
  std::optional<Real> tolerance;
  /// The reference that the answer's values are compared with.
  Target target = Target::automatic;
  /// The min player's entropy weight, which must be non-negative.
  std::optional<Real> tau;
  /// Whether to search for the likely cause of a mismatch.
  bool diagnose = true;
  /// The max player's entropy weight, which must be non-negative.
  std::optional<Real> max_tau;
  /// The entropy weight of both players. It cannot be combined with `tau` or `max_tau`.
  std::optional<Real> temperature;
  /// The tolerance as a multiple of ReferenceSolution::compute_scale. An error passes if it is
  /// within either tolerance. The default is 0 if `tolerance` is set, and otherwise 2e-7, which
  /// exceeds the rounding error of float32.
  std::optional<Real> relative_tolerance;
  /// The start distribution of the answer's visitation and gradients. The default is the answer's
  /// `start`, or else get_default_start_distribution(game).
  std::optional<StartDistribution> start;

  /// Returns `tolerance` or its default.
  Real get_absolute_tolerance() const { return tolerance.value_or(negative_power_of_ten(6)); }
  /// Returns `relative_tolerance` or its default.
  Real get_relative_tolerance() const {
    return relative_tolerance.value_or(tolerance ? 0 : 2 * negative_power_of_ten(7));
  }
};

/// The result of comparing one answer.
struct ComparisonResult {
  /// Whether every error is within the tolerance. It is unknown if no error certainly exceeds the
  /// tolerance, and the enclosure of one overlaps it.
  Truth passed = Truth::yes;
  /// The tolerance that applied to `error`.
  Real tolerance;
  /// The largest error among the failing quantities, or among all quantities if none fails.
  Real error;
  /// The index of the state at which `error` is attained, if `has_worst_state` is true.
  size_t worst_state = 0;
  /// False if `error` belongs to a quantity of the whole game, such as the gap.
  bool has_worst_state = false;
  /// The error of each quantity in the answer. Discrepancy::entries is empty for a quantity that is
  /// within the tolerance.
  std::vector<Discrepancy> discrepancies;
  /// The unique cause that best reproduces a mismatch, or null if there is none.
  const Cause* likely_cause = nullptr;
  /// The result of checking the answer's trace of iterates, if it has one.
  std::optional<TraceResult> trace;
  /// The normalisation and clipping that were applied to the answer's policies.
  RoundingSummary rounding;
  /// The reference that was used. It is never `automatic`.
  Target target = Target::equilibrium;
  /// Notes for the report, on the defaults that were assumed and the quantities that were not
  /// checked.
  std::vector<std::string> notes;
  /// The start distribution that was used, if a visitation or a gradient was compared.
  std::optional<StartDistribution> start;
  /// The causes that reproduce the answer equally well, if there are several. `likely_cause` is
  /// then null.
  std::vector<const Cause*> tied_causes;
};

/// Compares answers for one game with certified references. The equilibrium is cached until the
/// entropy weights change.
class Oracle {
 public:
  /// Creates an oracle. The game is solved on first use.
  /// @param game The game.
  /// @param digits The number of certified decimal places in the reference values.
  explicit Oracle(Game game, int digits = default_digits)
      : game_(std::move(game)), digits_(digits) {}

  /// Returns the game.
  const Game& game() const { return game_; }
  /// Returns the number of certified decimal places.
  int digits() const { return digits_; }

  /// Compares an answer with the reference values, and diagnoses a mismatch.
  /// @param answer The quantities to compare.
  /// @param options The tolerances, target and entropy weights.
  /// @return The errors, the verdict and the likely cause.
  /// @throws InputError If the answer has nothing to compare, or `options` is invalid for it.
  ComparisonResult compare(const Answer& answer, const CompareOptions& options = {});

  /// Compares an answer file, including its trace if it has one.
  /// @param document The parsed answer file.
  /// @param options The tolerances, target and entropy weights.
  /// @return The errors, the verdict and the likely cause.
  /// @throws InputError If the document is malformed, or `options` is invalid for it.
  ComparisonResult compare(const Json& document, const CompareOptions& options = {});

 private:
  Game game_;
  int digits_;
  std::mutex mutex_;
  /// The cached equilibrium request, which has the most recently used entropy weights.
  OracleRequest request_;
  std::optional<ReferenceSolution> equilibrium_;
  std::optional<Diagnosis> equilibrium_diagnosis_;
};

}  // namespace nashcert
