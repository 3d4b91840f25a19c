#include "instance_editor.hpp"

#include <algorithm>

#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/stage/matrix_game.hpp"

namespace nashcert {
namespace {

template <class T>
void erase_element(std::vector<T>& items, size_t index) {
  if (index < items.size()) items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
}

template <class T>
void append_element_copy(std::vector<T>& items, size_t index) {
  if (index < items.size()) items.push_back(T(items[index]));
}

void erase_outcome(Vector& p, size_t index) {
  if (p.empty()) return;
  erase_element(p, index);
  const Real remaining_mass = sum(p);
  p = remaining_mass.is_zero() ? make_uniform_distribution(p.size()) : (1 / remaining_mass) * p;
}

void split_outcome(Vector& p, size_t index) {
  if (p.empty()) return;
  p.push_back(p[index] / 10);
  p[index] -= p.back();
}

/// Returns the matrix whose row i is row get_source_row(i) of `A`, for i < `row_count`.
template <class T, class RowMap>
Matrix<T> select_rows(const Matrix<T>& A, size_t row_count, const RowMap& get_source_row) {
  if (A.row_count() == 0) return A;
  return {row_count, A.column_count(), [&](size_t i, size_t j) { return A(get_source_row(i), j); }};
}

/// Replaces action i of `player` at state `s` by action get_source_action(i), and applies
/// `update_distribution` to that player's policies there.
template <class ActionMap, class Update>
void reshape_actions(InstanceEditor& editor, Player player, size_t s, size_t action_count,
                     const ActionMap& get_source_action, const Update& update_distribution) {
  DraftState& state = editor.draft.states[s];
  state.entries =
      player == Player::max
          ? select_rows(state.entries, action_count, get_source_action)
          : select_rows(state.entries.transpose(), action_count, get_source_action).transpose();
  auto& [labels, features] = state.details[player];
  labels.clear();
  features = select_rows(features, action_count, get_source_action);
  if (!editor.inputs.policies[player].empty())
    update_distribution(editor.inputs.policies[player][s]);
  for (Variable& variable : editor.inputs.variables) {
    if (variable.kind == Variable::Kind::policy && variable.player == player &&
        s < variable.rows.size())
      update_distribution(variable.rows[s]);
  }
}

/// Calls `visit_list` on every list that is indexed by state, except rho and sigma.
template <class Visitor>
void for_each_per_state_list(InstanceEditor& editor, const Visitor& visit_list) {
  for (Variable& variable : editor.inputs.variables) {
    if (variable.kind == Variable::Kind::policy) visit_list(variable.rows);
    if (variable.kind == Variable::Kind::vector &&
        variable.rows[0].size() == editor.draft.states.size())
      visit_list(variable.rows[0]);
  }
  visit_list(editor.inputs.value);
  for (const Player player : both_players) visit_list(editor.inputs.policies[player]);
  visit_list(editor.draft.states);
}

size_t count_draft_actions(const DraftState& state, Player player) {
  return player == Player::max ? state.entries.row_count() : state.entries.column_count();
}

Real compute_stage_value(const DraftState& state) {
  return solve_matrix_game({state.entries.row_count(), state.entries.column_count(),
                            [&](size_t a, size_t b) { return state.entries(a, b).reward; }})
      .value;
}

Vector approximate_optimal_value(const GameDraft& draft) {
  return map_elements(solve(build_game(draft), 6).value(),
                      [](const Real& v) { return rounded_to(v, 5); });
}

bool supports_value_errors(const GameDraft& draft) {
  return draft.setting.objective() == Objective::discounted &&
         surely_less(ratio(2, 3), draft.setting.discount) &&
         std::ranges::all_of(draft.states, [](const DraftState& state) {
           return std::ranges::all_of(state.entries, [](const StateActionEntry& entry) {
             return surely_at_most(0, entry.reward) && surely_at_most(entry.reward, 1);
           });
         });
}

}  // namespace

std::map<Index, Real> to_successors(const Vector& p, size_t state_count) {
  std::map<Index, Real> successors;
  for (Index t = 0; t < p.size(); ++t) {
    if (!p[t].is_zero()) successors[t == state_count ? termination_state : t] = p[t];
  }
  return successors;
}

InstanceEditor::InstanceEditor(const Instance& instance)
    : draft(to_draft(instance.game)), inputs(instance) {
  for (Variable& variable : inputs.variables) variable = variable.to_normalised_coordinates();
}

void InstanceEditor::remove_state(Index removed_state) {
  for_each_per_state_list(*this, [&](auto& list) { erase_element(list, removed_state); });
  for (Index s = 0; s < draft.states.size(); ++s) {
    for (StateActionEntry& entry : draft.states[s].entries) {
      std::map<Index, Real> successors;
      for (const auto& [t, p] : entry.successors) {
        const Index renumbered_state = t > removed_state && t != termination_state ? t - 1 : t;
        successors[t == removed_state ? s : renumbered_state] += p;
      }
      entry.successors = std::move(successors);
    }
  }
  erase_outcome(draft.setting.rho, removed_state);
  erase_outcome(draft.setting.sigma, removed_state);
}

void InstanceEditor::copy_state(Index s) {
  for_each_per_state_list(*this, [&](auto& list) { append_element_copy(list, s); });
  for (size_t t = 0; t < draft.states.size(); ++t) draft.states[t].name = "s" + std::to_string(t);
  split_outcome(draft.setting.rho, s);
  split_outcome(draft.setting.sigma, s);
}

void InstanceEditor::remove_action(Player player, size_t s, size_t action) {
  reshape_actions(
      *this, player, s, count_draft_actions(draft.states[s], player) - 1,
      [&](size_t i) { return i < action ? i : i + 1; },
      [&](Vector& p) { erase_outcome(p, action); });
}

void InstanceEditor::copy_action(Player player, size_t s, size_t action) {
  const size_t action_count = count_draft_actions(draft.states[s], player);
  reshape_actions(
      *this, player, s, action_count + 1, [&](size_t i) { return i < action_count ? i : action; },
      [&](Vector& p) { split_outcome(p, action); });
}

void InstanceEditor::equalise_stage_values() {
  Real max_deviation = ratio(1, 2);
  for (DraftState& state : draft.states) {
    const Real stage_value = compute_stage_value(state);
    for (StateActionEntry& entry : state.entries)
      max_deviation = max(max_deviation, abs(entry.reward -= stage_value));
  }
  draft.for_each_entry(
      [&](StateActionEntry& entry) { entry.reward = (entry.reward / max_deviation + 1) / 2; });
}

bool InstanceEditor::has_equal_stage_values() const {
  return std::ranges::all_of(draft.states, [](const DraftState& state) {
    return surely_equal(compute_stage_value(state), ratio(1, 2));
  });
}

std::optional<Vector> InstanceEditor::compute_value_errors() const {
  if (inputs.value.empty() || !supports_value_errors(draft)) return std::nullopt;
  const Vector errors = inputs.value - approximate_optimal_value(draft);
  return surely_at_most(sup_norm(errors), 1) ? std::optional(errors) : std::nullopt;
}

void InstanceEditor::set_value_errors(const Vector& errors) {
  if (!supports_value_errors(draft)) return;
  const Real L = 1 / (1 - draft.setting.discount);
  inputs.value = map_elements(approximate_optimal_value(draft) + errors,
                              [&](const Real& v) { return min(max(v, 0), L); });
}

Instance InstanceEditor::build_instance() && {
  inputs.game = build_game(draft);
  return std::move(inputs);
}

}  // namespace nashcert
