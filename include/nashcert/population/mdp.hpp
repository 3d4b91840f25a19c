/// @file
/// The Markov decision process (MDP) that one fixed policy induces, and the Markov chain that two
/// fixed policies induce.
///
/// x and f are the policies of the max and min players, a and b are their actions, and gamma is the
/// discount.

#pragma once

#include "nashcert/game/policy.hpp"
#include "nashcert/linalg/discounted_system.hpp"

namespace nashcert {

/// The MDP of one player against the other's fixed policy, which may be exact or enclosed.
/// For the min player, r(s, b) and P(s' | s, b) are those of the game, averaged over the actions a
/// of the max player's policy x.
struct Mdp {
  /// Averages the rewards and transitions of a game over one policy.
  /// @param game A discounted game.
  /// @param responder The player who acts in the MDP.
  /// @param opponent_policy The other player's policy.
  /// @throws NotApplicable If `game` is not discounted.
  Mdp(const Game& game, Player responder, const Policy& opponent_policy);

  /// Returns the number of states.
  size_t state_count() const { return action_offsets.size() - 1; }
  /// Returns the number of actions of `player` at a state.
  /// @param s The state index, in [0, state_count()).
  size_t action_count(size_t s) const { return action_offsets[s + 1] - action_offsets[s]; }
  /// Returns the effective horizon L = 1 / (1 - gamma).
  Real effective_horizon() const { return 1 / (1 - gamma); }

  /// Returns the equivalent MDP of a min player: the rewards are negated if `player` is max.
  Mdp to_minimisation() const;

  Player player;  ///< The player who acts.
  Real gamma;     ///< The discount.
  /// Action i at state s is row action_offsets[s] + i of `r` and `P`.
  std::vector<size_t> action_offsets;
  Vector r;              ///< The expected reward of each row.
  SparseMatrix<Real> P;  ///< The transition probabilities of each row.
};

/// The Markov reward process of a pair of policies (Zhao et al. 2021, Section 3.1).
struct MarkovChain {
  /// Averages the rewards and transitions of an MDP over a policy.
  /// @param mdp The induced MDP.
  /// @param policy The policy of `mdp.player`.
  MarkovChain(const Mdp& mdp, const Policy& policy);

  Vector r;              ///< The reward vector r_{x,f}.
  SparseMatrix<Real> P;  ///< The transition matrix P_{x,f}.
};

}  // namespace nashcert
