#include "nashcert/game/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Returns a pointer to a name that occurs twice in `names`, or null if all are distinct.
const std::string* find_duplicate_name(const std::vector<std::string>& names) {
  auto hashed_names = map_elements(names, [](const std::string& name) {
    return std::pair(std::hash<std::string>()(name), &name);
  });
  std::ranges::sort(hashed_names, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : *a.second < *b.second;
  });
  const auto duplicate = std::ranges::adjacent_find(hashed_names, [](const auto& a, const auto& b) {
    return a.first == b.first && *a.second == *b.second;
  });
  return duplicate == hashed_names.end() ? nullptr : duplicate->second;
}

void validate_action_details(Player player, size_t action_count, const ActionDetails& details) {
  if (action_count == 0)
    throw InputError(
        fmt::format("the {} player has no action; expected at least one", to_name(player)));
  if (action_count > limits::actions) {
    throw InputError(fmt::format("the {} player has {} actions; expected at most the limit of {}",
                                 to_name(player), action_count, limits::actions));
  }
  const auto require_one_per_action = [&](const char* field_name, size_t entry_count) {
    if (entry_count == 0 || entry_count == action_count) return;
    throw InputError(fmt::format(
        "{0}_{1} has {2} entries, but the {0} player has {3} actions; expected one per action",
        to_name(player), field_name, entry_count, action_count));
  };
  require_one_per_action("actions", details.labels.size());
  require_one_per_action("features", details.features.row_count());
  if (const std::string* label = find_duplicate_name(details.labels)) {
    throw InputError(fmt::format("{}_actions has {} twice; expected distinct labels",
                                 to_name(player), quote_text(*label)));
  }
}

void require_uniform_feature_length(const GameData& data, Player player) {
  size_t expected_length = 0;
  for (const auto& [s, details] : data.details) {
    const Matrix<Real>& features = details[player].features;
    if (features.row_count() == 0) continue;
    if (expected_length == 0) expected_length = features.column_count();
    if (features.column_count() != expected_length || expected_length == 0) {
      throw InputError(fmt::format(
          "{}: {}_features have length {}; expected {}", format_state_location(data.state_names[s]),
          to_name(player), features.column_count(),
          expected_length == 0 ? "a positive length"
                               : fmt::format("{}, as at the earlier states", expected_length)));
    }
  }
}

void compute_summary_fields(GameData& data) {
  const auto get_max_range_length = [](const std::vector<size_t>& offsets) {
    size_t max_length = 0;
    for (size_t i = 1; i < offsets.size(); ++i)
      max_length = std::max(max_length, offsets[i] - offsets[i - 1]);
    return max_length;
  };
  data.action_count_bound = {get_max_range_length(data.action_offsets.max),
                             get_max_range_length(data.action_offsets.min)};
  data.max_successor_count = get_max_range_length(data.transition_offsets);
  for (const double r : data.float_reward)
    data.max_abs_reward = std::max(data.max_abs_reward, std::abs(r));
  const size_t n = data.state_names.size();
  data.is_dense =
      data.max_successor_count == n && data.next_state.size() == n * data.state_action_count();
  for (size_t t = 0; t < n && data.is_dense; ++t) data.is_dense = data.next_state[t] == t;
  const auto& next_state = data.next_state;
  data.is_dense =
      data.is_dense &&
      std::equal(next_state.data() + n, next_state.data() + next_state.size(), next_state.data());
}

template <class T>
void move_and_append_elements(std::vector<T>& destination, std::vector<T>& source) {
  destination.append_range(std::views::as_rvalue(source));
  source = std::vector<T>();
}

void append_offsets(std::vector<size_t>& destination, const std::vector<size_t>& source) {
  const size_t base_offset = destination.back();
  for (size_t i = 1; i < source.size(); ++i) destination.push_back(base_offset + source[i]);
}

}  // namespace

std::string format_state_location(std::string_view state_name) {
  return "state " + quote_text(state_name);
}

std::string format_action_location(std::string_view state_name,
                                   const PerPlayer<ActionDetails>& details, size_t a, size_t b) {
  const auto format_action = [](const std::vector<std::string>& labels, size_t i) {
    return i < labels.size() ? quote_text(labels[i]) : std::to_string(i);
  };
  return fmt::format("{}, actions ({}, {})", format_state_location(state_name),
                     format_action(details.max.labels, a), format_action(details.min.labels, b));
}

std::string GameBuilder::format_current_location() const {
  const size_t s = data_.state_names.size() - 1;
  const size_t column_count = data_.action_offsets.min[s + 1] - data_.action_offsets.min[s];
  const size_t entry_offset = data_.state_action_count() - data_.state_action_offsets[s];
  const auto match = data_.details.find(s);
  return format_action_location(
      data_.state_names[s],
      match == data_.details.end() ? PerPlayer<ActionDetails>() : match->second,
      entry_offset / column_count, entry_offset % column_count);
}

void GameBuilder::add_state(std::string name, size_t row_count, size_t column_count,
                            PerPlayer<ActionDetails> details) {
  if (data_.state_names.size() % 1024 == 1023) check_interrupt();
  require_complete_state();
  if (data_.state_names.size() == limits::states) {
    throw InputError(fmt::format("{} is state number {}; expected at most the limit of {} states",
                                 format_state_location(name), limits::states + 1, limits::states));
  }
  const PerPlayer<size_t> action_counts{row_count, column_count};
  bool has_details = false;
  with_error_context(
      [&] { return format_state_location(name); },
      [&] {
        if (name == "$end")
          throw InputError(
              "the name \"$end\" is reserved for termination; expected another state name");
        for (const Player player : both_players) {
          validate_action_details(player, action_counts[player], details[player]);
          has_details |=
              !details[player].labels.empty() || details[player].features.row_count() > 0;
          std::vector<size_t>& offsets = data_.action_offsets[player];
          offsets.push_back(offsets.back() + action_counts[player]);
        }
      });
  if (has_details) data_.details.emplace(data_.state_names.size(), std::move(details));
  data_.state_names.push_back(std::move(name));
  data_.state_action_offsets.push_back(data_.state_action_offsets.back() +
                                       row_count * column_count);
}

void GameBuilder::require_complete_state() const {
  if (data_.state_action_count() == data_.state_action_offsets.back()) return;
  throw InputError(format_current_location() +
                   ": the entry is missing; expected a reward and a successor distribution for "
                   "each joint action");
}

void GameBuilder::require_incomplete_state() const {
  if (data_.state_action_count() != data_.state_action_offsets.back()) return;
  throw InputError(
      fmt::format("add_entry: all {} joint actions of the {} states already have an entry; "
                  "expected add_state first",
                  data_.state_action_count(), data_.state_names.size()));
}

void GameBuilder::add_entry(Fraction reward, std::span<const Outcome> outcomes) {
  const auto float_scope = open_float_scope_if_needed();
  require_incomplete_state();
  Integer total_weight =
      with_error_context([&] { return format_current_location(); },
                         [&] { return to_weights(outcomes, weights_, rounding_); });
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (weights_[i].is_zero()) continue;
    if (outcomes[i].state == termination_state) {
      data_.can_terminate = true;
      continue;
    }
    add_transition(outcomes[i].state, std::move(weights_[i]), total_weight);
  }
  finish_entry(std::move(reward), std::move(total_weight));
}

void GameBuilder::add_weighted_entry(Fraction reward, Weights& weights, Integer total_weight) {
  const auto float_scope = open_float_scope_if_needed();
  std::ranges::sort(weights, {}, &Weights::value_type::first);
  Integer termination_weight = total_weight;
  for (size_t i = 0; i < weights.size(); ++i) {
    auto& [next_state, weight] = weights[i];
    if (i + 1 < weights.size() && weights[i + 1].first == next_state) {
      weights[i + 1].second += weight;
      continue;
    }
    termination_weight -= weight;
    add_transition(next_state, std::move(weight), total_weight);
  }
  data_.can_terminate |= !termination_weight.is_zero();
  weights.clear();
  finish_entry(std::move(reward), std::move(total_weight));
}

void GameBuilder::set_terminal_value(const Real& value) {
  if (!value.is_zero()) data_.terminal_values[data_.state_names.size() - 1] = value;
}

void GameBuilder::add_transition(Index next_state, Integer weight, const Integer& total_weight) {
  data_.next_state.push_back(next_state);
  data_.float_probability.push_back(approximate_quotient(weight, total_weight));
  exact_entries_.weight.push_back(std::move(weight));
}

void GameBuilder::finish_entry(Fraction reward, Integer total_weight) {
  data_.transition_offsets.push_back(data_.next_state.size());
  exact_entries_.total_weight.push_back(std::move(total_weight));
  data_.float_reward.push_back(approximate_quotient(reward.numerator, reward.denominator));
  exact_entries_.reward.push_back(std::move(reward));
}

void GameBuilder::reserve(size_t state_action_count, size_t transition_count) {
  data_.float_reward.reserve(state_action_count);
  data_.transition_offsets.reserve(state_action_count + 1);
  data_.next_state.reserve(transition_count);
  data_.float_probability.reserve(transition_count);
  if (data_.is_from_floats) return data_.input_termination.reserve(state_action_count);
  exact_entries_.reward.reserve(state_action_count);
  exact_entries_.total_weight.reserve(state_action_count);
  exact_entries_.weight.reserve(transition_count);
}

void GameBuilder::append(GameBuilder&& other) {
  GameData& other_data = other.data_;
  for (auto& [s, details] : other_data.details) {
    data_.details.emplace(data_.state_names.size() + s, std::move(details));
  }
  for (const auto& [s, value] : other_data.terminal_values)
    data_.terminal_values[data_.state_names.size() + s] = value;
  for (const Player player : both_players) {
    append_offsets(data_.action_offsets[player], other_data.action_offsets[player]);
  }
  append_offsets(data_.state_action_offsets, other_data.state_action_offsets);
  append_offsets(data_.transition_offsets, other_data.transition_offsets);
  move_and_append_elements(data_.state_names, other_data.state_names);
  move_and_append_elements(exact_entries_.reward, other.exact_entries_.reward);
  move_and_append_elements(exact_entries_.total_weight, other.exact_entries_.total_weight);
  move_and_append_elements(data_.next_state, other_data.next_state);
  move_and_append_elements(exact_entries_.weight, other.exact_entries_.weight);
  move_and_append_elements(data_.float_reward, other_data.float_reward);
  move_and_append_elements(data_.float_probability, other_data.float_probability);
  data_.can_terminate |= other_data.can_terminate;
  rounding_.merge(other.rounding_);
}

Game GameBuilder::build_game(GameSetting setting) && {
  const DefaultFloatScope float_scope;
  if (data_.state_names.empty()) throw InputError("the game has no state; expected at least one");
  require_complete_state();
  if (const std::string* name = find_duplicate_name(data_.state_names)) {
    throw InputError("two states have the name " + quote_text(*name) + "; expected distinct names");
  }
  compute_summary_fields(data_);
  if (!data_.is_dense && !data_.next_state.empty() &&
      std::ranges::max(data_.next_state) >= data_.state_names.size()) {
    throw InputError(fmt::format("a transition has the successor index {}; expected 0 to {}",
                                 std::ranges::max(data_.next_state), data_.state_names.size() - 1));
  }
  for (const Player player : both_players) require_uniform_feature_length(data_, player);
  if (data_.is_from_floats) {
    if (!exact_entries_.reward.empty()) {
      throw InputError(
          fmt::format("{} of {} entries were added as exact numbers and the others as floats; "
                      "expected one representation for all",
                      exact_entries_.reward.size(), data_.state_action_count()));
    }
    normalise_float_entries();
  } else {
    data_.exact_cache->entries = std::move(exact_entries_);
    data_.exact_cache->is_computed = true;
  }
  setting.rounding.merge(rounding_);
  return {std::make_shared<GameData>(std::move(data_)), std::move(setting)};
}

Game build_game_in_chunks(size_t chunk_count, GameSetting setting,
                          const std::function<void(size_t, GameBuilder&)>& fill_chunk) {
  std::vector<GameBuilder> builders(std::max<size_t>(chunk_count, 1));
  const auto error_messages = parallel_tabulate(chunk_count, 1, [&](size_t i) -> std::string {
    try {
      fill_chunk(i, builders[i]);
      return {};
    } catch (const InputError& error) {
      return error.what();
    }
  });
  size_t state_action_count = 0;
  size_t transition_count = 0;
  for (size_t i = 0; i < chunk_count; ++i) {
    if (!error_messages[i].empty()) throw InputError(error_messages[i]);
    state_action_count += builders[i].data().state_action_count();
    transition_count += builders[i].data().next_state.size();
  }
  builders[0].reserve(state_action_count, transition_count);
  for (size_t i = 1; i < chunk_count; ++i) builders[0].append(std::move(builders[i]));
  return std::move(builders[0]).build_game(std::move(setting));
}

}  // namespace nashcert
