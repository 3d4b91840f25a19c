#include "labelled_state_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "normal_form_game.hpp"

namespace nashcert {

LabelledStateBuilder::Entry& LabelledStateBuilder::add_entry(
    const PerPlayer<std::string>& actions) {
  PerPlayer<size_t> indices;
  for (const Player player : both_players) {
    const auto [index_entry, is_new] =
        action_indices_[player].emplace(actions[player], action_indices_[player].size());
    if (is_new) details_[player].labels.push_back(actions[player]);
    indices[player] = index_entry->second;
  }
  const auto [entry, is_new] = entries_.try_emplace({indices.max, indices.min});
  if (!is_new) {
    throw InputError("the actions (" + quote_text(actions.max) + ", " + quote_text(actions.min) +
                     ") are given twice for this state; expected one entry");
  }
  return entry->second;
}

void LabelledStateBuilder::build_state(const std::string& state_name, GameBuilder& builder) {
  PerPlayer<ActionDetails> details = details_;
  for (const Player player : both_players) {
    if (are_default_labels(details[player].labels)) details[player].labels.clear();
  }
  builder.add_state(state_name, action_indices_.max.size(), action_indices_.min.size(), details);
  for (size_t a = 0; a < action_indices_.max.size(); ++a) {
    for (size_t b = 0; b < action_indices_.min.size(); ++b) {
      const auto entry = entries_.find({a, b});
      if (entry == entries_.end())
        throw InputError(format_action_location(state_name, details_, a, b) +
                         ": the entry is missing; expected one for each joint action");
      auto next_states = map_elements(entry->second.outcomes, std::mem_fn(&Outcome::state));
      std::ranges::sort(next_states);
      if (const auto duplicate_state = std::ranges::adjacent_find(next_states);
          duplicate_state != next_states.end()) {
        throw InputError(fmt::format(
            "{}: a next state is given twice (state index {}); expected distinct next states",
            format_action_location(state_name, details_, a, b), *duplicate_state));
      }
      builder.add_entry(std::move(entry->second.reward), entry->second.outcomes);
    }
  }
  entries_.clear();
}

LabelledStateBuilder::Entry merge_transitions(std::vector<RewardedTransition> transitions) {
  std::ranges::stable_sort(transitions, {}, [](const RewardedTransition& transition) {
    return transition.outcome.state;
  });
  const auto outcomes = map_elements(transitions, std::mem_fn(&RewardedTransition::outcome));
  LabelledStateBuilder::Entry entry{
      compute_expected_reward(outcomes, [&](size_t i) { return transitions[i].reward; })
          .to_fraction(),
      {}};
  for (const Outcome& outcome : outcomes) {
    if (entry.outcomes.empty() || entry.outcomes.back().state != outcome.state) {
      entry.outcomes.push_back(outcome);
      continue;
    }
    Literal& merged_probability = entry.outcomes.back().probability;
    merged_probability = {
        (Real(merged_probability.value) + Real(outcome.probability.value)).to_fraction(),
        merged_probability.is_decimal && outcome.probability.is_decimal};
  }
  return entry;
}

void throw_probability_deficit(const Real& missing_mass) {
  throw InputError(
      "the probabilities sum to " + format_lossless_number(1 - missing_mass) +
      ", not 1; pass --ending missing if the remainder is the termination probability, or write "
      "more digits or fractions such as 1/3 if they were rounded");
}

}  // namespace nashcert
