#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "nashcert/zhao/simulator.hpp"

/// @file
/// Float64 policies that are evaluated lazily, at the states that a simulation visits.

namespace nashcert {

/// A cache of one player's features, so that the simulator is queried once per state.
class FeatureCache {
 public:
  /// Creates an empty cache.
  /// @param simulator The source of the features. It must outlive this object.
  /// @param player The player whose features are cached.
  FeatureCache(Simulator& simulator, Player player) : simulator_(simulator), player_(player) {}

  /// Returns the features at a state, querying the simulator on first use.
  /// @param s The simulator's state index. The cache grows to include it.
  /// @return A reference that is valid for the lifetime of this object.
  const LocalFeatures<double>& at(size_t s);

 private:
  Simulator& simulator_;
  Player player_;
  std::deque<LocalFeatures<double>> states_;
};

/// A float64 policy whose probabilities at a state are computed on first use.
class SampledPolicy {
 public:
  /// The parameter vector of a log-linear policy.
  using Theta = std::vector<double>;

  /// Creates a log-linear policy.
  /// @param features The player's features.
  /// @param theta The parameter vector.
  SampledPolicy(std::shared_ptr<FeatureCache> features, Theta theta)
      : features_(std::move(features)), thetas_{std::move(theta)} {}

  /// Creates the policy whose probabilities at each state are the mean of those of `policies`.
  /// @param policies A non-empty list of log-linear policies with the same features.
  explicit SampledPolicy(const std::vector<SampledPolicy>& policies)
      : features_(policies.at(0).features_),
        thetas_(map_elements(policies,
                             [](const SampledPolicy& policy) { return policy.thetas_.at(0); })) {}

  /// Creates a tabular policy.
  /// @param features The player's features, which compute_score uses.
  /// @param probabilities The action probabilities at each state. They are rounded to float64.
  SampledPolicy(std::shared_ptr<FeatureCache> features, const Policy& probabilities);

  /// Returns the action probabilities at a state.
  /// @param s The state index.
  /// @return A view that is invalidated when another state is first queried.
  /// @throws LimitError If the logits overflow float64.
  std::span<const double> get_probabilities(size_t s) {
    if (s >= row_ranges_.size() || row_ranges_[s].action_count == 0) compute_probabilities(s);
    return {&table_[row_ranges_[s].offset], row_ranges_[s].action_count};
  }

  /// Samples an action.
  /// @param s The state index.
  /// @param random The generator. It is not advanced if the state has only one action.
  /// @return The action index.
  size_t sample_action(size_t s, Random& random) {
    const std::span<const double> p = get_probabilities(s);
    return p.size() == 1 ? 0 : random.draw_categorical(p.first(p.size() - 1));
  }

  /// Returns the player's features.
  FeatureCache& features() { return *features_; }

  /// Computes the score psi(s, a) = phi(s, a) - E phi(s, .).
  /// @param s The state index.
  /// @param a The action index.
  /// @param psi Receives the score's entries at `features().at(s).coordinates`.
  void compute_score(size_t s, size_t a, std::vector<double>& psi);

  /// Rounds the policy to exact positive probabilities with 48 bits.
  /// @param state_count The number of states to convert.
  /// @return The rows of the states 0 .. state_count - 1.
  Policy to_exact_policy(size_t state_count);

 private:
  /// The range of one state's probabilities in `table_`. It is empty until they are computed.
  struct RowRange {
    size_t offset = 0;
    size_t action_count = 0;
  };

  /// Appends the probabilities at state `s` to `table_`.
  void compute_probabilities(size_t s);

  std::shared_ptr<FeatureCache> features_;
  std::vector<Theta> thetas_;
  std::vector<RowRange> row_ranges_;
  std::vector<double> table_;
};

/// Converts a policy to balls, on which arithmetic is faster than on exact rationals.
/// @param policy The float64 policy.
/// @param game The source of the state count.
/// @return Enclosures of `policy.to_exact_policy`. A state with one action keeps the exact entry 1.
inline Policy convert_to_enclosed_policies(SampledPolicy policy, const Game& game) {
  return map_elements(policy.to_exact_policy(game.states()), [](const Vector& row) {
    return row.size() == 1 ? row : map_elements(row, std::mem_fn(&Real::to_ball));
  });
}

/// Converts both players' policies to balls, on which arithmetic is faster than on exact rationals.
/// @param policies The float64 policies (x, f).
/// @param game The source of the state count.
/// @return Enclosures of each policy's SampledPolicy::to_exact_policy. A state with one action
/// keeps the exact entry 1.
/// @throws LimitError If the logits overflow float64.
inline PerPlayer<Policy> convert_to_enclosed_policies(const PerPlayer<SampledPolicy>& policies,
                                                      const Game& game) {
  return {convert_to_enclosed_policies(policies.max, game),
          convert_to_enclosed_policies(policies.min, game)};
}

/// Rounds both players' policies to exact probabilities, with SampledPolicy::to_exact_policy.
/// @param policies The float64 policies (x, f).
/// @param game The source of the state count.
/// @return Exact positive policies, with one row for each state of `game`.
/// @throws LimitError If the logits overflow float64.
inline PerPlayer<Policy> convert_to_exact_policies(PerPlayer<SampledPolicy> policies,
                                                   const Game& game) {
  return {policies.max.to_exact_policy(game.states()), policies.min.to_exact_policy(game.states())};
}

}  // namespace nashcert
