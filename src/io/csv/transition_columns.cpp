// Maps the column names of a transition table to their roles.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"
#include "transition_table.hpp"

namespace nashcert {
namespace {

enum class ColumnRole { state, max_action, min_action, next_state, probability, reward, done };

struct RoleNames {
  const char* standard_name;
  /// The accepted names, separated by spaces, in the form that normalise_column_name returns.
  const char* synonyms;
};

constexpr std::array<RoleNames, 7> role_names{
    {{"state", "state s idstatefrom from fromstate statefrom source currentstate obs observation"},
     {"action", "action a idaction act maxaction amax rowaction action1 a1"},
     {"min_action", "minaction b amin columnaction action2 a2"},
     {"next_state",
      "nextstate next idstateto to tostate stateto target successor statenext snext nexts sprime "
      "sp s' s2 nextobs nextobservation"},
     {"probability", "probability p prob proba pr transitionprobability"},
     {"reward", "reward r rewards"},
     {"done", "done terminal terminated"}}};

/// Returns `name` in lower case, without spaces, underscores, hyphens, points and "#".
std::string normalise_column_name(std::string_view column_name) {
  std::string key = to_lower_case(column_name);
  std::erase_if(key, [](char character) { return std::string_view(" _-.#").contains(character); });
  return key;
}

bool matches_column_key(std::string_view column_name, std::string_view keys) {
  return std::ranges::contains(split_text(keys, ' '), normalise_column_name(column_name));
}

std::optional<ColumnRole> find_column_role(std::string_view column_name) {
  for (size_t i = 0; i < role_names.size(); ++i) {
    if (matches_column_key(column_name, role_names.at(i).synonyms))
      return static_cast<ColumnRole>(i);
  }
  return std::nullopt;
}

}  // namespace

bool is_player_column(std::string_view column_name) {
  return matches_column_key(column_name, "player agent owner turn mover");
}

// A header must match at least two of the roles state, next_state, probability and reward. If all
// those names are single letters, it must match four roles in total, because the labels of a payoff
// matrix can also be single letters, such as R, P and S.
bool is_transition_header(const std::vector<std::string>& column_names) {
  using enum ColumnRole;
  if (std::ranges::any_of(column_names, is_numeric)) return false;
  std::map<ColumnRole, size_t> name_lengths;
  for (const std::string& column_name : column_names) {
    if (const auto role = find_column_role(column_name))
      name_lengths[*role] = normalise_column_name(column_name).size();
  }
  const std::array defining_roles{state, next_state, probability, reward};
  const auto has_role = [&](ColumnRole role) { return name_lengths.contains(role); };
  const auto has_multiletter_name = [&](ColumnRole role) {
    return has_role(role) && name_lengths[role] > 1;
  };
  return std::ranges::count_if(defining_roles, has_role) >= 2 &&
         (std::ranges::any_of(defining_roles, has_multiletter_name) || name_lengths.size() >= 4);
}

TransitionColumns::TransitionColumns(const std::vector<std::string>& column_names) {
  std::map<ColumnRole, size_t> index_by_role;
  const auto get_standard_name = [](ColumnRole role) {
    return role_names.at(static_cast<size_t>(role)).standard_name;
  };
  for (size_t i = 0; i < column_names.size(); ++i) {
    const std::optional<ColumnRole> role = find_column_role(column_names[i]);
    if (!role) {
      if (!matches_column_key(column_names[i], "index id unnamed:0") &&
          !(i == 0 && column_names[i].empty()))
        unused_columns.push_back(i);
    } else if (const auto [entry, is_new] = index_by_role.emplace(*role, i); !is_new) {
      throw InputError(
          fmt::format("the columns {} and {} could both be {}; expected one column "
                      "with that role",
                      quote_text(column_names[entry->second]), quote_text(column_names[i]),
                      get_standard_name(*role)));
    }
  }
  const auto find_column = [&](ColumnRole role) {
    return index_by_role.contains(role) ? std::optional(index_by_role[role]) : std::nullopt;
  };
  const auto get_required_column = [&](ColumnRole role, std::string_view remedy) {
    if (index_by_role.contains(role)) return index_by_role[role];
    throw InputError(
        fmt::format("the header {} is that of a transition table, but has no column {}; {}",
                    quote_text(fmt::format("{}", fmt::join(column_names, ","))),
                    get_standard_name(role), remedy));
  };
  constexpr std::string_view rename_remedy =
      "expected a column with that name, or --labels if the file is a payoff matrix";
  state = get_required_column(ColumnRole::state, rename_remedy);
  next_state = get_required_column(ColumnRole::next_state, rename_remedy);
  probability = get_required_column(
      ColumnRole::probability,
      "rows with no probabilities are samples, and samples do not determine the model. Add the "
      "column, with 1 for a deterministic transition");
  reward = get_required_column(
      ColumnRole::reward,
      "if the table contains costs, name their column reward and pass --row-player min");
  action = {find_column(ColumnRole::max_action), find_column(ColumnRole::min_action)};
  done = find_column(ColumnRole::done);
  is_craam = matches_column_key(column_names[state], "idstatefrom");
}

}  // namespace nashcert
