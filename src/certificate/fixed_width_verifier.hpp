// The check of a discounted candidate in fixed-width integers.
#pragma once

#include <memory>
#include <optional>

#include "limbs.hpp"
#include "nashcert/certificate/certify.hpp"

namespace nashcert {

/// A Candidate with three limbs per number. Each value has FixedWidthVerifier::value_offset added.
struct FixedWidthCandidate {
  std::vector<Limbs<3>> v;
  PerPlayer<std::vector<Limbs<3>>> weights;
};

/// An exact policy that one player follows instead of optimising.
struct FixedPolicy {
  Player player;
  const Policy& policy;
};

/// A game converted to fixed width, for `certify` at up to about 50 digits with no allocation in
/// the inner loops. Only the actions in the active set are evaluated in fixed width. The others are
/// proved suboptimal in float64.
class FixedWidthVerifier {
 public:
  /// 2^190, which is added to each value to make it positive.
  static constexpr Limbs<3> value_offset{0, 0, 1UL << 62U};

  /// `active_set` has one flag per action. If `fixed_policy` is not null, the certified bounds are
  /// those of its guarantee, and that player's flags and candidate weights are ignored.
  FixedWidthVerifier(const Game& game, Integer value_scale, Integer policy_scale,
                     PerPlayer<std::vector<char>> active_set, const FixedPolicy* fixed_policy);

  /// Returns true if the game's numbers and the scales fit in their limbs. If it is false, no other
  /// member function may be called.
  bool is_representable() const { return is_representable_; }

  /// Returns (Q y)_a - v and (x'Q)_b - v in units of 1 / `value_scale`. Each is underestimated by
  /// less than 3 units, and then has an error of ten roundings. The entries of inactive actions and
  /// of a player with a fixed policy are 0.
  PerPlayer<std::vector<double>> compute_residuals(const FixedWidthCandidate& candidate) const;

 private:
  friend std::optional<Solution> certify(const FixedWidthVerifier&, const FixedWidthCandidate&,
                                         int);

  /// The reward, the total transition weight and the termination weight of one active joint action.
  struct Transition {
    /// The scaled reward in two's complement, rounded down.
    Limbs<3> reward;
    Limbs<2> total_weight;
    Limbs<2> termination_weight;
  };

  /// Calls visit(a, b, entry_index) for each pair of active actions at state `s`.
  template <class Visit>
  void for_each_active_pair(size_t s, const Visit& visit) const;
  /// Converts joint action `entry_index` to `transition` and its successors' `weights`. Returns
  /// false if a number does not fit in its limbs.
  bool convert_transition(size_t entry_index, Transition& transition, Limbs<2>* weights) const;
  /// Rounds `fixed_policy` to `policy_scale_`, and makes its support the player's active set.
  void set_fixed_policy(const FixedPolicy& fixed_policy);
  bool is_fixed(Player player) const { return fixed_player_ == player; }
  const std::vector<Limbs<3>>& get_policy_weights(const FixedWidthCandidate& candidate,
                                                  Player player) const {
    return is_fixed(player) ? fixed_weights_ : candidate.weights[player];
  }
  /// Returns true if each scaled value, without its offset, is in [-2^189, 2^189), and the policies
  /// are distributions on the active set.
  bool is_well_formed(const FixedWidthCandidate& candidate) const;
  /// Bounds the scaled Bellman residual. Returns nullopt if an inactive action may be optimal.
  std::optional<double> bound_residual(const FixedWidthCandidate& candidate) const;

  const Game& game_;
  Integer value_scale_;
  Integer policy_scale_;
  PerPlayer<std::vector<char>> active_set_;
  std::optional<Player> fixed_player_;
  std::vector<Limbs<3>> fixed_weights_;
  /// Each state's first index in `transitions_` and in `successor_weights_`.
  std::vector<size_t> transition_offsets_;
  std::vector<size_t> weight_offsets_;
  // NOLINTBEGIN(modernize-avoid-c-arrays): a vector would zero-initialise them on one thread.
  std::unique_ptr<Transition[]> transitions_;
  std::unique_ptr<Limbs<2>[]> successor_weights_;
  // NOLINTEND(modernize-avoid-c-arrays)
  bool is_representable_ = false;
};

}  // namespace nashcert
