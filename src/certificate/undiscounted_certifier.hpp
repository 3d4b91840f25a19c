// The certified bounds of a game at discount 1 with no horizon.
#pragma once

#include <functional>
#include <optional>

#include "nashcert/certificate/certify.hpp"

namespace nashcert {

/// Returns an integer that is greater than the absolute value of every reward.
Integer compute_reward_ceiling(const Game& game);

/// An unverified lower bound on the value of an MDP from build_induced_mdp.
struct ProposedExpansion {
  LaurentExpansion lower_bound;
  /// True if the bound was computed in exact rationals, so that a rejection is a solver bug.
  bool is_exact = false;
};

/// Stores, for each player, the tightest certified bound (the incumbent) and its policy.
class UndiscountedCertifier {
 public:
  /// Returns an unverified bound for the induced `mdp`, or nullopt if the search fails.
  using ExpansionSearch = std::function<std::optional<ProposedExpansion>(const Game& mdp)>;

  /// `game` must outlive this object. Throws std::logic_error if it has a discount or a horizon.
  explicit UndiscountedCertifier(const Game& game);

  /// Builds the MDP that `policy` induces, checks the bound that `propose_expansion` returns for
  /// it, and merges that bound into the incumbent. An invalid bound is ignored, unless it is marked
  /// exact, which throws std::logic_error. Calls for different players may run concurrently.
  void update_bound(Player player, const std::vector<Fraction>& policy,
                    const ExpansionSearch& propose_expansion);

  /// Returns a solution whose bounds are LaurentExpansion::get_limit of each player's stored
  /// expansion, or of make_trivial_bound if none is stored. At a state where the lower and upper
  /// bounds differ, each finite one is rounded outward to a multiple of 10^-(digits + 2).
  Solution make_solution(int digits);

 private:
  /// A policy and an expansion that it guarantees. Both are empty until a bound is stored.
  struct IncumbentBound {
    std::vector<Fraction> policy;
    LaurentExpansion expansion;
  };

  /// Replaces the incumbent of `player` by `bound` at each state where `bound` is tighter, or at
  /// every state if the incumbent is empty.
  void merge_bound(Player player, IncumbentBound bound);
  /// Throws std::logic_error, with `bound_kind` in its message, if `verify` rejects `bound`.
  void require_valid_bound(Player player, const IncumbentBound& bound,
                           const char* bound_kind) const;
  /// Returns the uniform policy with zero biases and the gain -R for the max player or R for the
  /// min player, where R is compute_reward_ceiling(game_).
  IncumbentBound make_trivial_bound(Player player) const;

  const Game& game_;
  PerPlayer<IncumbentBound> incumbents_;
};

}  // namespace nashcert
