#include "nashcert/game/fixed_policy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/game/builder.hpp"
#include "nashcert/support/error.hpp"

namespace nashcert {
namespace {

/// Adds the reward and transitions of `opponent_action`, averaged over the distribution `p` of
/// `player`. `weights` is scratch storage.
void add_averaged_entry(const Game& game, size_t s, Player player, std::span<const Fraction> p,
                        size_t opponent_action, int reward_sign, GameBuilder::Weights& weights,
                        GameBuilder& builder) {
  const GameData& data = game.data();
  const Fraction unit_probability{1, 1};
  const auto for_each_in_support = [&](const auto& visit) {
    for (size_t i = 0; i < p.size(); ++i) {
      if (p[i].numerator.is_zero()) continue;
      visit(p[i].numerator == p[i].denominator ? unit_probability : p[i],
            get_entry_index(game, s, player, i, opponent_action));
    }
  };
  Integer common_denominator = 1;
  for_each_in_support([&](const Fraction& probability, size_t entry_index) {
    common_denominator =
        lcm(common_denominator, probability.denominator * data.exact().total_weight[entry_index]);
  });
  Real reward;
  Integer weight_sum;
  for_each_in_support([&](const Fraction& probability, size_t entry_index) {
    const Integer& total_weight = data.exact().total_weight[entry_index];
    if (!data.exact().reward[entry_index].numerator.is_zero())
      reward += Real(probability) * game.reward(entry_index) * reward_sign;
    const Integer factor =
        floor_quotient(common_denominator, probability.denominator * total_weight) *
        probability.numerator;
    weight_sum.add_product(factor, total_weight);
    for (size_t i = data.transition_offsets[entry_index];
         i < data.transition_offsets[entry_index + 1]; ++i) {
      weights.emplace_back(data.next_state[i], factor * data.exact().weight[i]);
    }
  });
  const auto is_negative = [](const Fraction& x) { return x.numerator < 0; };
  if (weight_sum != common_denominator || std::ranges::any_of(p, is_negative)) {
    throw InputError(fmt::format(
        "{}: {}_policy is not a probability distribution: its sum is {} and its minimum is {}; "
        "expected non-negative entries that sum to 1",
        format_state_location(game.state_name(s)), to_name(player),
        ratio(weight_sum, common_denominator).estimate(),
        min_of(map_elements(p, to_extended_real)).estimate()));
  }
  builder.add_weighted_entry(reward.to_fraction(), weights, std::move(common_denominator));
}

/// Builds the game with one entry per opponent action. `add_state(s, builder)` declares each state.
template <class AddState>
Game build_induced_game(const Game& game, Player player, std::span<const Fraction> probabilities,
                        int reward_sign, GameSetting setting, const AddState& add_state) {
  constexpr size_t chunk_size = 2048;
  const auto fill_chunk = [&](size_t chunk_index, GameBuilder& builder) {
    GameBuilder::Weights weights;
    const size_t first_state = chunk_index * chunk_size;
    for (size_t s = first_state; s < std::min(first_state + chunk_size, game.states()); ++s) {
      add_state(s, builder);
      for (size_t action = 0; action < game.action_count(get_opponent(player), s); ++action) {
        add_averaged_entry(game, s, player, get_state_slice(game, player, s, probabilities), action,
                           reward_sign, weights, builder);
      }
    }
  };
  return build_game_in_chunks((game.states() - 1) / chunk_size + 1, std::move(setting), fill_chunk);
}

/// Returns the stationary `game` with the distributions of `player` fixed to `rows`, one per state.
Game fix_policy_for_step(const Game& game, Player player, std::span<const Vector> rows,
                         RealSpan terminal_values, GameSetting setting) {
  std::vector<Fraction> probabilities;
  for (size_t s = 0; s < rows.size(); ++s) {
    if (rows[s].size() != game.action_count(player, s) || !are_all_exact(rows[s])) {
      throw InputError(fmt::format(
          "{}: {}_policy has {} entries, of which {} are exact; expected {} exact entries",
          format_state_location(game.state_name(s)), to_name(player), rows[s].size(),
          std::ranges::count_if(rows[s], &Real::is_exact), game.action_count(player, s)));
    }
    std::ranges::transform(rows[s], std::back_inserter(probabilities), &Real::to_fraction);
  }
  const auto add_state = [&](size_t s, GameBuilder& builder) {
    PerPlayer<size_t> action_counts{game.row_count(s), game.column_count(s)};
    PerPlayer<ActionDetails> details{game.details(Player::max, s), game.details(Player::min, s)};
    action_counts[player] = 1;
    details[player] = {};
    builder.add_state(game.state_name(s), action_counts.max, action_counts.min, std::move(details));
    if (!terminal_values.empty()) builder.set_terminal_value(terminal_values[s]);
  };
  return build_induced_game(game, player, probabilities, 1, std::move(setting), add_state);
}

}  // namespace

Game fix_player_policy(const Game& game, Player player, const Policy& policy) {
  const size_t state_count = game.states();
  const bool is_time_dependent = policy.size() > state_count;
  const size_t expected_row_count = is_time_dependent ? game.steps() * state_count : state_count;
  if (policy.size() != expected_row_count) {
    throw InputError(fmt::format("{}_policy has {} rows; expected {}", to_name(player),
                                 policy.size(), expected_row_count));
  }
  const auto get_step_rows = [&](size_t h) {
    return std::span(policy).subspan(is_time_dependent ? h * state_count : 0, state_count);
  };
  GameSetting setting = game.setting();
  setting.later_step_data.clear();
  std::vector step_games{
      fix_policy_for_step(game, player, get_step_rows(0), game.terminal_values(), setting)};
  if (!is_time_dependent && !game.is_time_dependent()) return step_games[0];
  for (size_t h = 1; h < game.steps(); ++h)
    step_games.push_back(fix_policy_for_step(game.at_step(h), player, get_step_rows(h), {}, {}));
  return make_time_dependent_game(step_games);
}

Game build_induced_mdp(const Game& game, Player player, std::span<const Fraction> probabilities) {
  if (const size_t expected_size = game.data().action_offsets[player].back();
      probabilities.size() != expected_size) {
    throw InputError(fmt::format("{}_policy has {} probabilities; expected {}", to_name(player),
                                 probabilities.size(), expected_size));
  }
  const auto add_state = [&](size_t s, GameBuilder& builder) {
    builder.add_state(std::to_string(s), 1, game.action_count(get_opponent(player), s));
  };
  return build_induced_game(game, player, probabilities, player == Player::max ? 1 : -1,
                            {.discount = 1}, add_state);
}

}  // namespace nashcert
