#include "nashcert/game/game.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/game/builder.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

Integer compute_termination_weight(const GameData& data, size_t entry_index) {
  Integer termination_weight = data.exact().total_weight[entry_index];
  for (const size_t i : data.transition_indices(entry_index))
    termination_weight -= data.exact().weight[i];
  return termination_weight;
}

void validate_objective(const GameSetting& setting) {
  const Real& gamma = setting.discount;
  if (!gamma.is_exact() || !surely_at_most(0, gamma) || !surely_at_most(gamma, 1)) {
    throw InputError("the discount must be an exact number from 0 to 1, not " +
                     format_certified_digits(gamma));
  }
  if (setting.average && setting.horizon) {
    throw InputError(
        fmt::format("the average-reward objective requires an infinite horizon; got horizon = {}",
                    *setting.horizon));
  }
  if (setting.average && !surely_equal(gamma, 1)) {
    throw InputError("the average-reward objective requires discount = 1; got discount = " +
                     format_certified_digits(gamma));
  }
  const size_t step_count = setting.horizon.value_or(1);
  if (step_count == 0 || step_count > limits::steps) {
    throw InputError(
        fmt::format("the horizon must be from 1 to {}, not {}", limits::steps, step_count));
  }
  if (const size_t table_count = setting.later_step_data.size() + 1;
      table_count > 1 && table_count != step_count) {
    throw InputError(
        fmt::format("the game has tables for {0} steps, so its horizon must be {0}; got {1}",
                    table_count, step_count));
  }
}

/// Throws InputError unless `game`, a later time step, has the states and actions of `first_step`
/// and no terminal values.
void validate_later_step(const Game& first_step, const Game& game) {
  if (game.states() != first_step.states()) {
    throw InputError(fmt::format("the states are not those of step 0; got {} states, expected {}",
                                 game.states(), first_step.states()));
  }
  const auto& names = game.data().state_names;
  if (const auto [name, expected_name] =
          std::ranges::mismatch(names, first_step.data().state_names);
      name != names.end()) {
    throw InputError(
        fmt::format("the states are not those of step 0; got {} at index {}, expected {}",
                    quote_text(*name), name - names.begin(), quote_text(*expected_name)));
  }
  for (size_t s = 0; s < game.states(); ++s) {
    for (const Player player : both_players) {
      const size_t action_count = game.action_count(player, s);
      const size_t expected_count = first_step.action_count(player, s);
      const auto& labels = game.details(player, s).labels;
      const auto& expected_labels = first_step.details(player, s).labels;
      if (action_count != expected_count || labels != expected_labels) {
        throw InputError(
            fmt::format("{}: the {} player's actions are not those of step 0; got {} actions with "
                        "the labels {}, expected {} with the labels {}",
                        format_state_location(game.state_name(s)), to_name(player), action_count,
                        labels, expected_count, expected_labels));
      }
    }
  }
  if (const size_t value_count = game.data().terminal_values.size(); value_count > 0) {
    throw InputError(fmt::format(
        "terminal values are allowed only at step 0; got {} nonzero terminal values in this step",
        value_count));
  }
}

}  // namespace

Player parse_player(std::string_view text) {
  if (text == "max" || text == "min") return text == "max" ? Player::max : Player::min;
  throw InputError("the player must be max or min, not " +
                   quote_unknown_name(text, {"max", "min"}));
}

Game::Game(std::shared_ptr<const GameData> data, GameSetting setting)
    : data_(std::move(data)), setting_(std::make_shared<GameSetting>(std::move(setting))) {
  validate_objective(*setting_);
  if (!setting_->rho.empty()) require_state_distribution("rho", setting_->rho, states());
  if (!setting_->sigma.empty()) require_state_distribution("sigma", setting_->sigma, states());
}

Game make_time_dependent_game(const std::vector<Game>& games) {
  if (games.empty())
    throw InputError("games is empty; a time-dependent game needs at least one step");
  GameSetting setting = games[0].setting();
  setting.horizon = setting.horizon.value_or(games.size());
  setting.later_step_data.clear();
  for (size_t h = 1; h < games.size(); ++h) {
    with_error_context(fmt::format("step {}", h), [&] { validate_later_step(games[0], games[h]); });
    setting.later_step_data.emplace_back(std::make_shared<Game>(games[h]), &games[h].data());
    setting.rounding.merge(games[h].setting().rounding);
  }
  return games[0].with_setting(std::move(setting));
}

Game Game::at_step(size_t step) const {
  return {step > 0 && is_time_dependent() ? setting_->later_step_data.at(step - 1) : data_,
          {.discount = gamma()}};
}

RoundingSummary Game::rounding() const {
  RoundingSummary summary = setting_->rounding;
  summary.merge(data_->exact().rounding);
  for (const auto& step_data : setting_->later_step_data)
    summary.merge(step_data->exact().rounding);
  return summary;
}

Objective GameSetting::objective() const {
  if (horizon) return Objective::finite;
  if (average) return Objective::average;
  return surely_equal(discount, 1) ? Objective::total : Objective::discounted;
}

void Game::require_discount() const {
  if (is_discounted()) return;
  throw NotApplicable("the computation needs a discounted game, and the game has " +
                      describe_objective(*this));
}

Real Game::effective_horizon() const {
  require_discount();
  return 1 / (1 - gamma());
}

Vector Game::terminal_values() const {
  Vector values(states());
  for (const auto& [s, value] : data_->terminal_values) values[s] = value;
  return values;
}

bool Game::can_terminate(size_t entry_index) const {
  return !compute_termination_weight(*data_, entry_index).is_zero();
}

bool Game::is_turn_based() const {
  for (size_t s = 0; s < states(); ++s) {
    if (row_count(s) > 1 && column_count(s) > 1) return false;
  }
  return true;
}

const ActionDetails& Game::details(Player player, size_t s) const {
  static const ActionDetails empty_details;
  const auto match = data_->details.find(s);
  return match == data_->details.end() ? empty_details : match->second[player];
}

std::string Game::action_name(Player player, size_t s, size_t action_index) const {
  const std::vector<std::string>& labels = details(player, s).labels;
  return labels.empty() ? std::to_string(action_index) : labels[action_index];
}

Real Game::expected_next(size_t entry_index, RealSpan v) const {
  const size_t begin = data_->transition_offsets[entry_index];
  const size_t end = data_->transition_offsets[entry_index + 1];
  if (end == begin + 1 && data_->exact().weight[begin] == data_->exact().total_weight[entry_index])
    return v[data_->next_state[begin]];
  ProductSum weighted_sum;
  for (size_t i = begin; i < end; ++i)
    weighted_sum.add(data_->exact().weight[i], v[data_->next_state[i]]);
  return weighted_sum.total() / data_->exact().total_weight[entry_index];
}

Real Game::termination_probability(size_t entry_index) const {
  return ratio(compute_termination_weight(*data_, entry_index),
               data_->exact().total_weight[entry_index]);
}

std::span<const Index> Game::successors(size_t s) const {
  const size_t begin = data_->transition_offsets[data_->state_action_offsets[s]];
  const size_t end = data_->transition_offsets[data_->state_action_offsets[s + 1]];
  return std::span(data_->next_state).subspan(begin, end - begin);
}

}  // namespace nashcert
