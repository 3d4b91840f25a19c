/// @file
/// The rational policies and values on which universally quantified claims are checked.

#pragma once

#include <map>
#include <string>

#include "nashcert/equilibrium/best_response.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {

/// Selects the arithmetic for the linear systems of a probe.
/// @param game The game of the probe.
/// @return Exactness::where_cheap if the game has over 1,000 states, or if the bit lengths above 32
/// of the states' common transition denominators sum to over 4096. Otherwise Exactness::insisted.
Exactness select_probe_exactness(const Game& game);

/// A cache that computes an exact result once, and an enclosure once for each working precision.
template <class T>
class PrecisionCache {
 public:
  /// Returns the cached result, computing it if necessary.
  /// @param game Determines the exactness, through select_probe_exactness.
  /// @param compute A function from Exactness to T.
  /// @return A reference that is valid for the lifetime of the cache.
  template <class Compute>
  const T& get_or_compute(const Game& game, const Compute& compute) const {
    for (const long bits : {0L, working_bits()}) {
      if (const auto entry = results_by_precision_.find(bits); entry != results_by_precision_.end())
        return entry->second;
    }
    const Exactness exactness = select_probe_exactness(game);
    const long bits = exactness == Exactness::insisted ? 0 : working_bits();
    return results_by_precision_.emplace(bits, compute(exactness)).first->second;
  }

 private:
  mutable std::map<long, T> results_by_precision_;
};

/// A rational value function, on which one-step claims are checked.
struct ProbeValue {
  /// The name of the value function in reports.
  std::string label;
  /// The value of each state.
  Vector v;
};

/// A rational max policy `x`, and the positive min policies to pair with it.
struct ProbePolicies {
  /// A policy with its label in reports.
  struct LabelledPolicy {
    /// The name of the policy in reports.
    std::string label;
    /// The action probabilities at each state.
    Policy policy;
  };

  /// The max player's policy.
  LabelledPolicy x;
  /// The min player's policies, each with only positive probabilities.
  std::vector<LabelledPolicy> min_policies;
};

/// A rational max policy `x`, and the MDP that it induces for the min player.
class Opponent {
 public:
  /// Builds the induced MDP.
  /// @param game A discounted game.
  /// @param policy The max policy x.
  /// @param name The label in reports.
  Opponent(const Game& game, Policy policy, std::string name)
      : x(std::move(policy)), mdp(game, Player::min, x), label(std::move(name)), game_(game) {}

  /// Returns the min player's best response to `x` and its value V^x, with the exactness of
  /// select_probe_exactness.
  const BestResponse& response() const;

  /// The max player's fixed policy.
  Policy x;
  /// The MDP that the min player faces when the max player follows `x`.
  Mdp mdp;
  /// The name of `x` in reports.
  std::string label;

 private:
  Game game_;
  PrecisionCache<BestResponse> response_;
};

/// A pair of rational policies on which one-step claims are checked: a max policy `x`, and a min
/// policy `f` with only positive probabilities.
class Probe {
 public:
  /// Pairs a min policy with a fixed max policy.
  /// @param game A discounted game.
  /// @param fixed_opponent The max policy x and its MDP. It must outlive the probe.
  /// @param policy The positive min policy f.
  /// @param name The label in reports.
  Probe(Game game, const Opponent& fixed_opponent, Policy policy, std::string name)
      : opponent(fixed_opponent),
        x(fixed_opponent.x),
        mdp(fixed_opponent.mdp),
        f(std::move(policy)),
        label(std::move(name)),
        game_(std::move(game)) {}

  /// Returns V^{x,f}, the value of the pair at each state, with the exactness of
  /// select_probe_exactness.
  const Vector& value() const;
  /// Returns Abar, the advantage of each min action averaged over x.
  const Table& advantage() const;
  /// Returns d_sigma, the discounted state visitation of the pair from Game::sigma.
  const Vector& visitation() const;

  /// The max player's policy with its induced MDP and best response.
  const Opponent& opponent;
  /// The max player's policy, `opponent.x`.
  const Policy& x;
  /// The min player's MDP against `x`, `opponent.mdp`.
  const Mdp& mdp;
  /// The min player's policy, with only positive probabilities.
  Policy f;
  /// The name of the pair in reports.
  std::string label;

 private:
  Game game_;
  PrecisionCache<Vector> value_;
  PrecisionCache<Table> advantage_;
  PrecisionCache<Vector> visitation_;
};

}  // namespace nashcert
