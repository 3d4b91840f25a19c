/// @file
/// An inequality together with its hypotheses, shared by the commands that report it.

#pragma once

#include <optional>
#include <string>

#include "nashcert/number/vector.hpp"

namespace nashcert {

/// The first violated hypothesis, such as "eta must be positive", or nullopt if all hold.
using ViolatedHypothesis = std::optional<std::string>;

/// A theorem's inequality evaluated at one point. `Left` is Real, or Vector for one left side at
/// each state.
template <class Left>
struct Bound {
  /// The left side: the measured quantity.
  Left lhs;
  /// The bound, which is unset exactly when `violated_hypothesis` is set.
  std::optional<Real> rhs;
  /// The first violated hypothesis, or nullopt if all hold.
  ViolatedHypothesis violated_hypothesis;
  /// An upper bound on `lhs` that holds without the theorem.
  Real trivial;
};

/// An inequality whose right side is available only if its hypotheses hold.
/// @tparam Setting The inputs of the hypotheses and of the right side.
/// @tparam Outcome The results of a run, which the left side also depends on.
/// @tparam Left The type of the left side, as in Bound.
template <class Setting, class Outcome, class Left = Real>
class Theorem {
 public:
  /// The text and functions that define a theorem.
  struct Definition {
    /// The name that reports print, such as "Lemma 2".
    const char* name;
    /// The statement, with mathematics between backticks.
    const char* statement;
    /// Tests the hypotheses. It is null if there are none.
    ViolatedHypothesis (*check_hypotheses)(const Setting&);
    /// Computes the left side, the measured quantity.
    Left (*lhs)(const Setting&, const Outcome&);
    /// Computes the right side. It is called only if the hypotheses hold.
    Real (*rhs)(const Setting&);
    /// Computes an upper bound on the left side that holds without the theorem.
    Real (*trivial)(const Setting&);
  };

  /// Creates a theorem. name() and statement() return the strings of `definition` without copying.
  /// @param definition The text and functions. Its strings must outlive the theorem, and only its
  /// `check_hypotheses` may be null.
  constexpr explicit Theorem(Definition definition) noexcept : definition_(definition) {}

  /// Returns the theorem's name.
  const char* name() const { return definition_.name; }
  /// Returns the theorem's statement.
  const char* statement() const { return definition_.statement; }

  /// Tests the theorem's hypotheses.
  /// @param setting The inputs of the hypotheses.
  /// @return The first hypothesis that `setting` violates, or nullopt if all hold.
  ViolatedHypothesis check_hypotheses(const Setting& setting) const {
    return definition_.check_hypotheses == nullptr ? ViolatedHypothesis()
                                                   : definition_.check_hypotheses(setting);
  }

  /// Evaluates the right side of the inequality.
  /// @param setting The inputs of the hypotheses and of the right side.
  /// @return The right side, or nullopt if `setting` violates a hypothesis.
  std::optional<Real> compute_bound(const Setting& setting) const {
    return check_hypotheses(setting) ? std::nullopt : std::optional(definition_.rhs(setting));
  }

  /// Evaluates both sides.
  /// @param setting The inputs of the hypotheses and of the right side.
  /// @param outcome The results of the run.
  /// @return Both sides, the trivial bound and any violated hypothesis, for Evidence::obeys.
  Bound<Left> operator()(const Setting& setting, const Outcome& outcome) const {
    return {definition_.lhs(setting, outcome), compute_bound(setting), check_hypotheses(setting),
            definition_.trivial(setting)};
  }

 private:
  Definition definition_;
};

}  // namespace nashcert
