#pragma once

#include <vector>

#include "nashcert/game/features.hpp"
#include "nashcert/support/random.hpp"

/// @file
/// The sampling oracle of the online algorithms, and its implementation for a known game.

namespace nashcert {

/// The episodic sampling oracle of Assumption 3. Algorithms 3 and 4 access a game only through it.
///
/// States are identified by indices. Callers allocate tables up to the largest index, so indices
/// should be dense; they may be assigned on first visit. Rewards must lie in [0, 1], and the game
/// must never terminate.
class Simulator {
 public:
  /// One sampled transition.
  struct Transition {
    double reward;      ///< The max player's reward, in [0, 1].
    size_t next_state;  ///< The index of the successor state.
  };

  /// The constants that determine the step sizes.
  struct Description {
    Real discount;                       ///< The discount factor gamma.
    PerPlayer<size_t> max_action_count;  ///< nA and nB, the maximum action counts over the states.
    PerPlayer<size_t> dimension;         ///< The length of each player's feature vectors.
    Real smoothness;                     ///< beta, the smoothness constant of ln pi.
    Real squared_score_bound;            ///< B^2, an upper bound on `||psi||^2`.
  };

  Simulator() = default;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  virtual ~Simulator() = default;

  /// Returns the discount factor and the bounds on the policy class.
  virtual Description get_description() const = 0;

  /// Samples an initial state.
  /// @param random The generator.
  /// @return A state index with the distribution sigma.
  virtual size_t sample_initial_state(Random& random) = 0;

  /// Samples a transition.
  /// @param s The state index.
  /// @param a The max player's action index.
  /// @param b The min player's action index.
  /// @param random The generator.
  /// @return The reward and the successor state.
  virtual Transition sample_transition(size_t s, size_t a, size_t b, Random& random) = 0;

  /// Returns the features of a player's actions.
  /// @param player The player.
  /// @param s The state index.
  /// @return A feature matrix with one row per action. Its row count defines the action count.
  virtual LocalFeatures<double> get_features(Player player, size_t s) = 0;
};

/// A Simulator that samples from the transition probabilities of a Game.
class GameSimulator final : public Simulator {
 public:
  /// Copies the game and prepares its features.
  /// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
  explicit GameSimulator(const Game& game);

  Description get_description() const override;
  size_t sample_initial_state(Random& random) override;
  Transition sample_transition(size_t s, size_t a, size_t b, Random& random) override;
  LocalFeatures<double> get_features(Player player, size_t s) override;

 private:
  Game game_;
  PerPlayer<Features> features_;
  std::vector<double> cumulative_sigma_;
};

}  // namespace nashcert
