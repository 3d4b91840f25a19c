#include "nashcert/game/objective.hpp"

#include <fmt/format.h>

#include "nashcert/game/builder.hpp"
#include "nashcert/game/draft.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

constexpr std::array objective_names{"discounted", "finite", "total", "average"};

}  // namespace

const char* to_name(Objective objective) {
  return objective_names.at(static_cast<size_t>(objective));
}

Objective parse_objective(std::string_view name) {
  for (size_t i = 0; i < objective_names.size(); ++i) {
    if (name == objective_names.at(i)) return static_cast<Objective>(i);
  }
  throw InputError("the objective must be discounted, finite, total or average, not " +
                   quote_unknown_name(name, objective_names));
}

std::string describe_objective(const GameSetting& setting) {
  if (setting.average) return "the average reward";
  std::string discount_text = "the discount " + format_lossless_number(setting.discount);
  if (!setting.horizon) return discount_text;
  return fmt::format("a horizon of {}{}", format_count(*setting.horizon, "time step"),
                     surely_equal(setting.discount, 1) ? "" : " at " + discount_text);
}

Game make_reachability_game(const Game& game, const std::vector<size_t>& target_states) {
  const GameData& data = game.data();
  const ExactEntries& exact_entries = data.exact();
  std::vector<bool> is_target(game.states());
  for (const size_t s : target_states) is_target.at(s) = true;
  GameBuilder builder;
  GameBuilder::Weights weights;
  for (size_t s = 0; s < game.states(); ++s) {
    builder.add_state(game.state_name(s), game.row_count(s), game.column_count(s),
                      {game.details(Player::max, s), game.details(Player::min, s)});
    for (size_t entry_index = data.state_action_offsets[s];
         entry_index < data.state_action_offsets[s + 1]; ++entry_index) {
      const Integer& total_weight = exact_entries.total_weight[entry_index];
      Integer target_weight = is_target[s] ? total_weight : 0;
      for (const size_t i : data.transition_indices(entry_index)) {
        if (is_target[s]) break;
        if (is_target[data.next_state[i]]) {
          target_weight += exact_entries.weight[i];
        } else {
          weights.emplace_back(data.next_state[i], exact_entries.weight[i]);
        }
      }
      builder.add_weighted_entry(ratio(target_weight, total_weight).to_fraction(), weights,
                                 total_weight);
    }
  }
  return std::move(builder).build_game(game.setting());
}

std::optional<Game> find_discounted_equivalent(const Game& game) {
  if (game.is_discounted()) return game;
  if (game.objective() != Objective::total) return std::nullopt;
  Real gamma;
  for (size_t entry_index = 0; entry_index < game.data().state_action_count(); ++entry_index) {
    if (!game.can_terminate(entry_index)) return std::nullopt;
    gamma = max(gamma, 1 - game.termination_probability(entry_index));
  }
  GameDraft draft = to_draft(game);
  draft.setting.discount = gamma;
  if (gamma.is_zero()) return build_game(draft);
  draft.for_each_entry([&](StateActionEntry& entry) {
    entry.successors.at(termination_state) -= 1 - gamma;
    for (auto& outcome : entry.successors) outcome.second /= gamma;
  });
  return build_game(draft);
}

std::string format_equivalence_note(const Game& equivalent_game) {
  return fmt::format(
      "Every joint action can terminate the game, so the game was replaced by a discounted game "
      "that has the same values and the discount {}.",
      format_lossless_number(equivalent_game.gamma()));
}

}  // namespace nashcert
