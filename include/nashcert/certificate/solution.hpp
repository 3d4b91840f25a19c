/// @file
/// The certified result of solving a game, and its unverified data.
#pragma once

#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "nashcert/certificate/matrix_value.hpp"
#include "nashcert/game/policy.hpp"
#include "nashcert/game/temperatures.hpp"

namespace nashcert {

struct Candidate;
struct FixedWidthCandidate;
class FixedWidthVerifier;
class UndiscountedCertifier;
struct Violation;

/// A bound `g / lambda + v + lambda * u` on the value at discount `1 - lambda`, for all
/// sufficiently small positive lambda. Each vector has one entry per state.
struct LaurentExpansion {
  std::vector<Fraction> gain;         ///< The coefficient g.
  std::vector<Fraction> bias;         ///< The coefficient v.
  std::vector<Fraction> second_bias;  ///< The coefficient u.

  /// Returns the bound that the expansion implies at discount 1.
  /// @param s The state index.
  /// @param objective Objective::average or Objective::total.
  /// @return g for the average reward. For the total reward, v if g is 0, and otherwise the
  /// infinity with the sign of g.
  Fraction get_limit(size_t s, Objective objective) const;
};

/// One entry of the summary of the methods that a solver ran.
struct MethodCount {
  std::string name;  ///< The name of the method.
  size_t count = 0;  ///< The number of times that it ran.
};

/// Claimed bounds on the optimal value `V*`, with a max policy x and a min policy y. Any code can
/// construct or modify this type, so it proves nothing until `verify` or `certify` accepts it.
///
/// Let `T_x` be the Bellman operator in which the max player follows x and the min player plays a
/// best response, and let `V^x` be its fixed point. Define `T^y` and `V^y` likewise for y. The
/// claim is `lower <= T_x lower` and `upper >= T^y upper`. By monotonicity, it implies
/// `lower <= V^x <= V* <= V^y <= upper`. With a finite horizon, the fields are those of step 0, and
/// the operators are applied to the bounds of the next step.
struct SolutionData {
  std::vector<Fraction> lower;  ///< The lower bound at each state.
  std::vector<Fraction> upper;  ///< The upper bound at each state.
  /// Each player's action probabilities, concatenated over the states; see get_state_slice.
  PerPlayer<std::vector<Fraction>> probabilities;
  /// For the total or average objective, the Laurent expansions that `verify` checks against the
  /// Bellman operators. `lower` and `upper` must then be no tighter than their
  /// LaurentExpansion::get_limit.
  PerPlayer<LaurentExpansion> expansions;
  /// The number of steps of a finite horizon, and otherwise 1.
  size_t step_count = 1;
  /// With a finite horizon, returns the data of a step from 1 to `step_count` - 1.
  std::function<SolutionData(size_t)> make_later_step;
  /// The reason that the bounds are wider than requested, or empty if they are not.
  std::string shortfall;
  /// The entropy weights in the Bellman operators.
  Temperatures temperatures;
  /// With entropy, a bound on the distance of each probability of a regularised player from its
  /// equilibrium value.
  std::optional<Real> policy_error;
  /// The methods that the solver ran. They are neither verified nor written to solution files.
  std::vector<MethodCount> methods;

  /// Returns the bounds and policies of one step.
  /// @param step The step index, which must be less than `step_count`.
  /// @return The data of that step only.
  SolutionData at_step(size_t step) const;

  /// Combines the data of all steps of a finite horizon.
  /// @param steps The data of each step, in order.
  /// @return The data of step 0, whose `make_later_step` returns the other elements of `steps`.
  /// @throws std::out_of_range If `steps` is empty.
  static SolutionData from_steps(std::vector<SolutionData> steps);

  /// Returns true if the bounds at a state are the same number or the same infinity.
  /// @param s The state index, less than `lower.size()`.
  bool is_exact(size_t s) const;

  /// Returns the optimal value of each state.
  /// @return An exact number where the bounds are equal, and otherwise an enclosure of both.
  /// @throws LimitError If the bounds of a state differ and one of them is infinite.
  Vector value() const;

  /// Returns one player's policy as a table.
  /// @param game The game, which gives the action counts.
  /// @param player The player whose policy is returned.
  /// @return One exact distribution per state.
  Policy policy(const Game& game, Player player) const;

  /// Replaces one player's distribution at one state.
  /// @param game The game, which gives the action counts.
  /// @param player The player whose policy is modified.
  /// @param s The state index.
  /// @param distribution Exact probabilities, one per action.
  void set_policy(const Game& game, Player player, size_t s, const Vector& distribution);
};

/// A SolutionData that a checker has accepted.
///
/// Only the checkers defined in src/certificate, such as certify(), can construct a Solution, and
/// its bounds and policies are read-only. The diagnostics `shortfall` and `methods` are writable,
/// as they are not part of the proof.
class Solution : private SolutionData {
 public:
  using SolutionData::is_exact;
  using SolutionData::methods;
  using SolutionData::policy;
  using SolutionData::shortfall;
  using SolutionData::value;

  /// Returns the bounds and policies for reading.
  const SolutionData& data() const& { return *this; }
  /// Moves the bounds and policies out of a temporary.
  SolutionData data() && { return std::move(*this); }

  /// Returns the certified bounds and policies of one step.
  /// @param step The step index, which must be less than the game's `steps()`.
  /// @return The solution of that step only.
  Solution at_step(size_t step) const { return Solution(SolutionData::at_step(step)); }

 private:
  explicit Solution(SolutionData checked_data) : SolutionData(std::move(checked_data)) {}

  /// @cond
  friend std::expected<Solution, Violation> certify(const Game&, SolutionData);
  friend std::optional<Solution> certify(const Game&, const Candidate&, int);
  friend std::optional<Solution> certify(const FixedWidthVerifier&, const FixedWidthCandidate&,
                                         int);
  friend std::optional<Solution> certify_backward_induction(const Game&, StrategySolver, long);
  friend std::optional<Solution> certify_finite_horizon(const Game&, std::vector<Candidate>, int);
  friend std::optional<Solution> certify_regularised(const Game&, std::vector<Candidate>,
                                                     const Temperatures&, int);
  friend class UndiscountedCertifier;
  /// @endcond
};

}  // namespace nashcert
