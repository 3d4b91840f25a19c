/// @file
/// Identifies which common solver bug reproduces an incorrect answer.

#pragma once

#include <memory>
#include <vector>

#include "nashcert/oracle/reference_solution.hpp"

namespace nashcert {

/// A common solver bug, with its id and the explanation that reports print.
struct Cause {
  /// The identifier in reports, such as "stopped-early".
  const char* id;
  /// The description of the bug, in complete sentences.
  const char* explanation;
  /// The kind of free parameter that a cause fits to an answer. Among causes that fit equally well,
  /// the one with the lowest enumerator is preferred.
  enum class Flexibility {
    /// The cause has no free parameter.
    none,
    /// The cause selects from a finite list, such as iteration counts, or tests only a symptom.
    discrete,
    /// The cause fits one real parameter.
    continuous,
    /// The cause fits a factor and an offset.
    affine
  };
  /// The kind of free parameter that this cause fits.
  Flexibility flexibility = Flexibility::none;
};

/// Returns all causes that Diagnosis tests.
const std::vector<Cause>& get_causes();

/// Tests which causes explain an incorrect answer. The result is a heuristic, not a proof.
/// A fault model is a solver with one bug injected. The solutions of the fault models are cached,
/// so later diagnoses of the same request are cheap.
class Diagnosis {
 public:
  /// Creates a diagnosis with an empty cache.
  /// @param game The game.
  /// @param request The request that the answers respond to.
  Diagnosis(Game game, OracleRequest request);
  Diagnosis(const Diagnosis&) = delete;
  Diagnosis& operator=(const Diagnosis&) = delete;
  /// Releases the cached solutions of the fault models.
  ~Diagnosis();

  /// Tests one cause.
  /// @param cause An element of get_causes().
  /// @param answer The incorrect answer.
  /// @param error The distance of `answer` from the reference solution.
  /// @param tolerance The tolerance that `error` exceeds.
  /// @return Whether `cause` reproduces `answer` to within a threshold of at most one tenth of
  /// `error`, or to within `tolerance` if `error` is infinite.
  bool is_explained_by(const Cause& cause, const Answer& answer, const Real& error,
                       const Real& tolerance);

  /// Finds the causes that best explain an answer.
  ///
  /// Each cause that satisfies is_explained_by() gets a level from 1 to 4. Each level after the
  /// first requires it to reproduce `answer` within a threshold that is 30 times smaller.
  /// @param answer The incorrect answer.
  /// @param error The distance of `answer` from the reference solution.
  /// @param tolerance The tolerance that `error` exceeds.
  /// @return Of the causes at most one level below the highest, those with the lowest
  /// Cause::Flexibility. It is empty if no cause explains `answer`.
  std::vector<const Cause*> find_best_causes(const Answer& answer, const Real& error,
                                             const Real& tolerance);

  /// Finds the single cause that best explains an answer.
  /// @param answer The incorrect answer.
  /// @param error The distance of `answer` from the reference solution.
  /// @param tolerance The tolerance that `error` exceeds.
  /// @return The result of find_best_causes() if it has exactly one element, and otherwise null.
  const Cause* find_likely_cause(const Answer& answer, const Real& error, const Real& tolerance);

 private:
  Real compute_threshold(const Cause& cause, const Real& error, const Real& tolerance) const;
  /// Returns whether `cause` reproduces `answer` to within `threshold`.
  bool reproduces_answer(const Cause& cause, const Answer& answer, const Real& threshold);

  struct FaultModelCache;
  Game game_;
  OracleRequest request_;
  std::unique_ptr<FaultModelCache> cache_;
};

}  // namespace nashcert
