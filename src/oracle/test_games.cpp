#include "nashcert/oracle/test_games.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/format.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {
namespace {

/// Builds an unnamed state from its entries, with one row for each max action.
DraftState make_draft_state(const std::vector<std::vector<StateActionEntry>>& rows) {
  return {"", {rows.size(), rows[0].size(), [&](size_t a, size_t b) { return rows[a][b]; }}, {}};
}

/// Returns an entry with a deterministic transition to `successor`.
StateActionEntry make_entry(Index successor, const Real& reward) {
  return {reward, {{successor, 1}}};
}

StateActionEntry make_binary_entry(const Real& reward, Index first_successor,
                                   const Real& first_probability, Index second_successor) {
  return {reward,
          {{first_successor, first_probability}, {second_successor, 1 - first_probability}}};
}

/// Builds a game in which each state repeats its last action to match the shape of state 0.
GameDraft make_padded_game(const Real& discount, std::vector<DraftState> states) {
  const size_t row_count = states[0].entries.row_count();
  const size_t column_count = states[0].entries.column_count();
  for (size_t s = 0; s < states.size(); ++s) {
    const Matrix<StateActionEntry> entries = states[s].entries;
    states[s].name = "s" + std::to_string(s);
    states[s].entries = {row_count, column_count, [&](size_t a, size_t b) {
                           return entries(std::min(a, entries.row_count() - 1),
                                          std::min(b, entries.column_count() - 1));
                         }};
  }
  return {{.discount = discount}, std::move(states)};
}

GameDraft with_players_swapped(GameDraft draft) {
  for (DraftState& state : draft.states) state.entries = state.entries.transpose();
  draft.for_each_entry([](StateActionEntry& entry) { entry.reward = -entry.reward; });
  return draft;
}

void mix_in_transition(StateActionEntry& entry, Index successor, const Real& probability) {
  for (auto& outcome : entry.successors) outcome.second *= 1 - probability;
  entry.successors[successor] += probability;
}

/// Generates a game with at most 2 successors per entry, and by default 24 to 36 states.
GameDraft generate_many_state_game(Random& random, const GameRanges& ranges) {
  const size_t max_state_count = ranges.max_states.value_or(36);
  const size_t state_count = max_state_count - random.draw_index(max_state_count / 3 + 1);
  const size_t action_count = ranges.max_actions.value_or(2);
  GameDraft draft{{.discount = ratio(random.draw_element({5L, 8L, 9L}), 10)}, {}};
  for (size_t s = 0; s < state_count; ++s) {
    const auto sample_entry = [&](size_t, size_t) {
      StateActionEntry entry = make_entry(static_cast<Index>(random.draw_index(state_count)),
                                          ratio(random.draw_integer(-100, 100), 10));
      mix_in_transition(entry, static_cast<Index>((s + 1) % state_count),
                        ratio(random.draw_integer(1, 9), 10));
      return entry;
    };
    draft.states.push_back(
        {"s" + std::to_string(s), {action_count, action_count, sample_entry}, {}});
  }
  return draft;
}

}  // namespace

void GameRanges::validate_ranges() const {
  if (rewards && surely_less(rewards->second, rewards->first)) {
    throw InputError(fmt::format("rewards: low ({}) must not exceed high ({})",
                                 format_certified_digits(rewards->first),
                                 format_certified_digits(rewards->second)));
  }
  const auto validate_size = [](const char* field_name, std::optional<size_t> size,
                                size_t max_size) {
    if (!size || (*size >= 1 && *size <= max_size)) return;
    throw InputError(fmt::format("{} must be between 1 and {}, not {}{}", field_name, max_size,
                                 *size, *size > max_size ? "; pass larger games in `games`" : ""));
  };
  validate_size("max_states", max_states, 1'000);
  validate_size("max_actions", max_actions, 100);
  for (const Real& gamma : discounts) {
    if (surely_less(gamma, 0) || !surely_less(gamma, 1))
      throw InputError("discounts: each discount must be at least 0 and less than 1, not " +
                       format_certified_digits(gamma));
  }
}

bool GameRanges::contains_game(const Game& game) const {
  const bool has_extra_state = game.data().can_terminate && game.transition_count() > 0;
  const bool is_total = game.objective() == Objective::total;
  const auto is_reward_in_range = [&](const Real& r) {
    return !rewards || (is_total && r.is_zero()) ||
           (surely_at_most(rewards->first, r) && surely_at_most(r, rewards->second));
  };
  const auto matches_discount = [&](const Real& gamma) {
    return surely_equal(gamma, game.gamma());
  };
  const bool has_discount = game.transition_count() > 0 && !is_total && !game.setting().average;
  return game.states() + (has_extra_state ? 1 : 0) <= max_states.value_or(SIZE_MAX) &&
         std::max(game.most_actions(Player::max), game.most_actions(Player::min)) <=
             max_actions.value_or(SIZE_MAX) &&
         (!mdp_player || game.most_actions(get_opponent(*mdp_player)) == 1) &&
         (!has_extra_state || is_reward_in_range(0)) &&
         std::ranges::all_of(game.data().exact().reward,
                             [&](const Fraction& r) { return is_reward_in_range(Real(r)); }) &&
         (discounts.empty() || !has_discount || std::ranges::any_of(discounts, matches_discount));
}

// If `rewards` is set, rewards that are already in range are kept with probability 2/3. Otherwise
// they are mapped affinely onto the whole range, or to its upper bound if they are all equal.
void GameRanges::apply_to_draft(Random& random, GameDraft& draft) const {
  const auto matches_discount = [&](const Real& gamma) {
    return surely_equal(gamma, draft.setting.discount);
  };
  if (!discounts.empty() && std::ranges::none_of(discounts, matches_discount))
    draft.setting.discount = discounts[random.draw_index(discounts.size())];
  for (DraftState& state : draft.states) {
    if (!mdp_player) break;
    const bool is_max_player_mdp = mdp_player == Player::max;
    const Matrix<StateActionEntry> entries = std::move(state.entries);
    state.entries = {is_max_player_mdp ? entries.row_count() : 1,
                     is_max_player_mdp ? 1 : entries.column_count(),
                     [&](size_t a, size_t b) { return entries(a, b); }};
    state.details[get_opponent(*mdp_player)] = {};
  }
  if (!rewards) return;
  const Real low = rewards->first;
  const Real high = rewards->second;
  Vector draft_rewards;
  draft.for_each_entry(
      [&](const StateActionEntry& entry) { draft_rewards.push_back(entry.reward); });
  const Real min_reward = min_of(draft_rewards);
  const Real reward_range = max_of(draft_rewards) - min_reward;
  if (surely_at_most(low, min_reward) && surely_at_most(min_reward + reward_range, high) &&
      !random.draw_one_in(3))
    return;
  draft.for_each_entry([&](StateActionEntry& entry) {
    entry.reward = reward_range.is_zero()
                       ? high
                       : low + (high - low) * (entry.reward - min_reward) / reward_range;
  });
}

std::vector<GameDraft> make_adversarial_games() {
  const Real default_discount = ratio(9, 10);
  const DraftState absorbing_state = make_draft_state({{make_entry(1, 0)}});
  const auto make_repeated_game = [](const Real& discount, long a, long b, long c, long d) {
    return make_padded_game(discount, {make_draft_state({{make_entry(0, a), make_entry(0, b)},
                                                         {make_entry(0, c), make_entry(0, d)}})});
  };
  // Pollatschek and Avi-Itzhak's method cycles on this game of van der Wal (1978). With the third
  // row, it also does so from uniform policies.
  const GameDraft cycling_game = make_padded_game(
      ratio(3, 4), {make_draft_state({{make_entry(0, 3), make_binary_entry(6, 0, ratio(1, 3), 1)},
                                      {make_entry(0, 2), make_entry(0, 1)},
                                      {make_entry(0, -9), make_entry(0, -9)}}),
                    absorbing_state});
  return {
      make_repeated_game(default_discount, 30, 0, 10, 20),
      make_repeated_game(default_discount, -3, -1, -2, -4),
      make_repeated_game(default_discount, 3000, -1000, 500, 2000), cycling_game,
      with_players_swapped(cycling_game),
      // Filar and Tolwinski's line search stalls on this game.
      make_padded_game(
          ratio(3, 5),
          {make_draft_state({{make_entry(2, ratio(-3, 4)), make_entry(1, ratio(-3, 4))}}),
           make_draft_state({{make_entry(1, ratio(-1, 2))}}),
           make_draft_state({{make_entry(2, ratio(1, 2))}})}),
      // On this game, the span seminorm of T v - v converges to 0 much faster than its sup norm.
      make_padded_game(ratio(99, 100),
                       {make_draft_state({{make_binary_entry(3, 0, ratio(1, 2), 1)},
                                          {make_binary_entry(1, 0, ratio(3, 5), 1)}}),
                        make_draft_state({{make_binary_entry(0, 0, ratio(2, 5), 1)},
                                          {make_binary_entry(2, 0, ratio(1, 2), 1)}})}),
      // The discount is near 1, but value iteration converges quickly.
      make_padded_game(
          ratio(999, 1000),
          {make_draft_state({{make_binary_entry(1, 0, ratio(3, 4), 1)}}), absorbing_state}),
      // The whole value of state 0 comes from a transition of probability 1e-10.
      make_padded_game(default_discount,
                       {make_draft_state({{make_binary_entry(0, 2, negative_power_of_ten(10), 1)}}),
                        absorbing_state, make_draft_state({{make_entry(1, 100'000)}})}),
      // An optimal policy needs an action of probability 1/201, or of 1/20,001.
      make_repeated_game(ratio(1, 2), 200, 0, 0, 1),
      make_repeated_game(ratio(1, 2), 20'000, 0, 0, 1)};
}

GameDraft generate_stress_game(Random& random, const GameRanges& ranges, size_t case_index) {
  enum Kind {
    large_rewards,
    tiny_rewards,
    negative_rewards,
    discount_near_one,
    rare_transitions,
    many_states,
    reward_offset,
    kind_count
  };
  const size_t kind = case_index % kind_count;
  if (kind == many_states) return generate_many_state_game(random, ranges);
  GameDraft draft = generate_game_draft(random, {.max_state_count = ranges.max_states.value_or(4),
                                                 .max_action_count = ranges.max_actions.value_or(4),
                                                 .effective_horizon = 100,
                                                 .beyond_paper_form = true});
  const Real scale = kind == large_rewards  ? random.draw_element({100L, 10'000L})
                     : kind == tiny_rewards ? negative_power_of_ten(3)
                                            : 1;
  const long shift = kind == negative_rewards ? -6
                     : kind == reward_offset  ? random.draw_element({-1000L, 1000L})
                                              : 0;
  if (kind == discount_near_one)
    draft.setting.discount = ratio(random.draw_element({995L, 999L}), 1000);
  draft.for_each_entry([&](StateActionEntry& entry) {
    entry.reward = scale * entry.reward + shift;
    // A termination probability of 1/4 makes value iteration converge as fast as at discount 3/4.
    if (kind == discount_near_one) mix_in_transition(entry, termination_state, ratio(1, 4));
    if (kind == rare_transitions) {
      mix_in_transition(entry, static_cast<Index>(random.draw_index(draft.states.size())),
                        negative_power_of_ten(static_cast<int>(random.draw_integer(3, 5))));
    }
  });
  return draft;
}

}  // namespace nashcert
