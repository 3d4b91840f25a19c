#include "nashcert/game/paper_form.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/game/draft.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert {
namespace {

void add_absorbing_state(GameDraft& draft, const Game& original) {
  const auto absorbing_index = static_cast<Index>(original.states());
  draft.for_each_entry([&](StateActionEntry& entry) {
    if (auto termination_node = entry.successors.extract(termination_state))
      entry.successors[absorbing_index] = termination_node.mapped();
  });
  std::string name = "(end)";
  while (std::ranges::contains(original.data().state_names, name)) name += '\'';
  draft.states.push_back(make_absorbing_state(name, absorbing_index, 0));
  draft.setting.rho = original.rho();
  draft.setting.rho.emplace_back(0);
  draft.setting.sigma = ratio(absorbing_index, absorbing_index + 1) * original.sigma();
  draft.setting.sigma.push_back(ratio(1, absorbing_index + 1));
}

Game to_discounted_game(const Game& game) {
  const std::optional<Game> equivalent_game = find_discounted_equivalent(game);
  if (!equivalent_game) game.require_discount();
  return equivalent_game.value_or(game);
}

}  // namespace

Vector clip_values(const Game& game, const Vector& v) {
  return map_elements(v, [&](const Real& x) { return min(max(x, 0), game.effective_horizon()); });
}

PaperForm::PaperForm(const Game& input_game)
    : original(to_discounted_game(input_game)),
      game(original),
      is_discounted_equivalent(!input_game.is_discounted()) {
  const GameData& data = original.data();
  Vector rewards = map_elements(data.exact().reward, [](const Fraction& r) { return Real(r); });
  if (data.can_terminate) rewards.emplace_back(0);
  const Real min_reward = min_of(rewards);
  const Real max_reward = max_of(rewards);
  const bool is_in_unit_range = surely_at_most(0, min_reward) && surely_at_most(max_reward, 1);
  if (is_in_unit_range && !data.can_terminate) return;
  GameDraft draft = to_draft(original);
  if (data.can_terminate) add_absorbing_state(draft, original);
  if (!is_in_unit_range) {
    offset = min_reward;
    if (surely_less(min_reward, max_reward)) scale = max_reward - min_reward;
    draft.for_each_entry(
        [&](StateActionEntry& entry) { entry.reward = (entry.reward - offset) / scale; });
  }
  game = build_game(draft);
}

Vector PaperForm::to_original_values(const Vector& v) const {
  const Real value_offset = offset * game.effective_horizon();
  return tabulate(original.states(), [&](size_t s) { return value_offset + scale * v[s]; });
}

Vector PaperForm::from_original_values(Vector v) const {
  v.resize(game.states());
  return (1 / scale) * (v - Vector(v.size(), offset * game.effective_horizon()));
}

Policy PaperForm::extend_policy(Policy policy) const {
  policy.resize(game.states(), {1});
  return policy;
}

std::vector<std::string> PaperForm::format_notes() const {
  std::vector<std::string> notes;
  if (is_discounted_equivalent) notes.push_back(format_equivalence_note(original));
  if (original.data().can_terminate) {
    notes.push_back(
        fmt::format("The paper assumes that a game never terminates, so termination was modelled "
                    "as an extra absorbing state. That state has probability 0 under the start "
                    "distribution rho and 1/{} under the start distribution sigma.",
                    game.states()));
  }
  if (!offset.is_zero() || !surely_equal(scale, 1)) {
    notes.push_back(fmt::format(
        "The paper assumes rewards in [0, 1], so the rewards were shifted and scaled from [{}, {}] "
        "to [0, 1].",
        format_certified_digits(offset, 12), format_certified_digits(offset + scale, 12)));
  }
  return notes;
}

}  // namespace nashcert
