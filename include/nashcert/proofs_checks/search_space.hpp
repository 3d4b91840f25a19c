/// @file
/// The ranges from which a search samples its instances.

#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// The size limits and other properties of random instances.
struct SearchSpace {
  /// The maximum number of states of a game.
  std::size_t max_state_count = 3;
  /// The maximum number of actions of each player in a state.
  std::size_t max_action_count = 3;
  /// The upper limits of count parameters by name, which override Parameter::max_search_value.
  std::map<std::string, std::size_t> count_limits;
  /// The maximum of 1 / (1 - gamma).
  long effective_horizon = 1000;
  /// Whether games may have features for log-linear policies.
  bool has_features = false;
  /// Whether games may terminate and have rewards outside [0, 1], which most papers exclude.
  bool beyond_paper_form = false;
  /// Parameters that 7 in 8 cases leave unset, so that the claim selects values within its work
  /// limit.
  std::vector<std::string> unset_parameters;
  /// The number of random cases that share one default work limit. If `unset_parameters` is not
  /// empty, each case sets the parameter `budget` to the reciprocal of this number.
  long cases_per_budget = 100;
  /// The objective of the games. A paper's claim is not applicable to other objectives.
  Objective objective = Objective::discounted;
  /// The minimum and maximum discount, which override the range set by `effective_horizon`.
  std::optional<std::pair<Real, Real>> discount_bounds;
  /// Overrides `max_action_count` for the min player. If it is 1, the games are MDPs.
  std::optional<std::size_t> min_player_action_limit;
  /// Whether finite-horizon games have discount 1 and no terminal values.
  bool is_episodic = false;
  /// The default number of local search steps for each random case.
  double local_search_steps_per_case = 20;

  /// Returns the maximum number of actions of a player in a state.
  /// @param player The player. `min_player_action_limit`, if set, applies to Player::min.
  std::size_t get_action_limit(Player player) const {
    return player == Player::min ? min_player_action_limit.value_or(max_action_count)
                                 : max_action_count;
  }
  /// Returns the minimum and maximum discount.
  std::pair<Real, Real> get_discount_range() const {
    return discount_bounds.value_or(std::pair(Real(), 1 - ratio(1, effective_horizon)));
  }
  /// Tests whether a discount belongs to the search space.
  /// @param gamma The discount factor, exact or an enclosure.
  /// @return Whether `gamma` is certainly within get_discount_range(), including its bounds.
  bool contains_discount(const Real& gamma) const {
    return surely_at_most(get_discount_range().first, gamma) &&
           surely_at_most(gamma, get_discount_range().second);
  }
};

}  // namespace nashcert
