#include "nashcert/proofs_checks/shrinking.hpp"

#include <algorithm>

#include "instance_editor.hpp"
#include "nashcert/linalg/exact_linear.hpp"

namespace nashcert {
namespace {

/// Returns the `targets` that precede `x`. If `x` is not a target, the result also has nearby
/// rationals with smaller denominators and, if |x| > 10, a power of ten of smaller magnitude.
Vector shrink_number(const Real& x, const Vector& targets = {0, 1, ratio(1, 2), -1, 2}) {
  Vector candidates = get_preceding_targets(x, targets);
  if (candidates.size() < targets.size()) return candidates;
  if (surely_less(10, abs(x))) {
    const Real power_of_ten =
        Real(Integer::power_of_ten(estimate_integer_digits(x) - 1)) * (surely_less(x, 0) ? -1 : 1);
    if (surely_less(abs(power_of_ten), abs(x))) candidates.push_back(power_of_ten);
  }
  for (const long divisor : {8, 50, 1000}) {
    const Real radius = min(abs(x), surely_less(abs(x), 1) ? 1 - abs(x) : abs(x)) / divisor;
    const Real approximation = find_simplest_rational(x - radius, x + radius);
    if (approximation.to_fraction().denominator < x.to_fraction().denominator &&
        (candidates.empty() || !surely_equal(approximation, candidates.back()))) {
      candidates.push_back(approximation);
    }
  }
  return candidates;
}

/// Returns shrink_distribution(p). Unless `p` is a point mass or one of that function's targets, it
/// appends a point mass if `stays_positive` is false, and decimal roundings of `p` if it has under
/// 5 entries.
std::vector<Vector> shrink_probability_row(const Vector& p, bool stays_positive) {
  std::vector<Vector> candidates = shrink_distribution(p);
  if (candidates.size() < 2 || surely_equal(max_of(p), 1)) return candidates;
  if (!stays_positive) candidates.push_back(make_unit_vector(p.size(), argmax(p)));
  for (int decimal_places = 1; decimal_places <= 4 && p.size() < 5; ++decimal_places) {
    if (CommonDenominator(p).denominator > Integer::power_of_ten(decimal_places))
      candidates.push_back(decimal_distribution(p, decimal_places));
  }
  return candidates;
}

using ShrinkEdit = std::function<void(InstanceEditor&)>;

/// The single edits that simplify an instance. Each candidate is built on demand.
class ShrinkCandidateList {
 public:
  ShrinkCandidateList(const Instance& instance, const ParameterList& parameters)
      : instance_(instance), base_(instance) {
    if (instance.game.is_time_dependent()) return;
    add_removal_edits();
    for (const Choices& choices : shrink_parameter_values(instance.choices, parameters))
      add_edit([=](InstanceEditor& editor) { editor.inputs.choices = choices; });
    add_setting_edits();
    for (size_t i = 0; i < instance.variables.size(); ++i) add_variable_edits(i);
    for (Index s = 0; s < base_.draft.states.size(); ++s) {
      add_entry_edits(s);
      add_policy_and_value_edits(s);
    }
  }

  size_t candidate_count() const { return edits_.size(); }

  Instance build_candidate(size_t i) const {
    InstanceEditor editor = base_;
    edits_[i](editor);
    return std::move(editor).build_instance();
  }

 private:
  void add_edit(ShrinkEdit edit) { edits_.push_back(std::move(edit)); }

  void add_removal_edits() {
    const Game& game = instance_.game;
    for (Index s = 0; s < game.states() && game.states() > 1; ++s)
      add_edit([=](InstanceEditor& editor) { editor.remove_state(s); });
    for (size_t s = 0; s < game.states(); ++s) {
      for (const Player player : both_players) {
        for (size_t i = 0, n = game.action_count(player, s); i < n && n > 1; ++i)
          add_edit([=](InstanceEditor& editor) { editor.remove_action(player, s, i); });
      }
    }
    // Actions are also removed for both players at once, as a claim may need square stage games.
    for (size_t i = 0, n = game.most_actions(Player::max); i < n && n > 1; ++i) {
      add_edit([=](InstanceEditor& editor) {
        for (size_t s = 0; s < game.states(); ++s) {
          for (const Player player : both_players) {
            if (game.action_count(player, s) == n) editor.remove_action(player, s, i);
          }
        }
      });
    }
    if (game.data().details.empty()) return;
    add_edit([](InstanceEditor& editor) {
      for (DraftState& state : editor.draft.states) state.details = {};
    });
  }

  void add_setting_edits() {
    const GameSetting& setting = base_.draft.setting;
    const Vector discount_targets{0,           ratio(1, 2),  ratio(3, 4),
                                  ratio(1, 4), ratio(9, 10), ratio(99, 100)};
    for (const Real& gamma : instance_.game.is_discounted()
                                 ? shrink_number(setting.discount, discount_targets)
                                 : get_preceding_targets(setting.discount, {1})) {
      add_edit([=](InstanceEditor& editor) { editor.draft.setting.discount = gamma; });
    }
    if (const size_t step_count = instance_.game.steps(); step_count > 1)
      add_edit([=](InstanceEditor& editor) { editor.draft.setting.horizon = step_count - 1; });
    for (size_t s = 0; s < base_.draft.states.size(); ++s) {
      for (const Real& value : shrink_number(base_.draft.states[s].terminal_value))
        add_edit([=](InstanceEditor& editor) { editor.draft.states[s].terminal_value = value; });
    }
    for (const auto distribution_field : {&GameSetting::rho, &GameSetting::sigma}) {
      if ((setting.*distribution_field).empty()) continue;
      add_edit([=](InstanceEditor& editor) { (editor.draft.setting.*distribution_field).clear(); });
      for (const Vector& p : shrink_probability_row(setting.*distribution_field,
                                                    distribution_field == &GameSetting::sigma))
        add_edit([=](InstanceEditor& editor) { editor.draft.setting.*distribution_field = p; });
    }
  }

  void add_variable_edits(size_t variable_index) {
    const Variable& variable = instance_.variables[variable_index];
    const auto add_row_edit = [&](size_t s, const Vector& row) {
      add_edit([=](InstanceEditor& editor) {
        (editor.inputs.variables[variable_index] = variable).rows[s] = row;
      });
    };
    for (size_t s = 0; s < variable.rows.size() && variable.kind == Variable::Kind::policy; ++s) {
      for (const Vector& p : shrink_probability_row(variable.rows[s], variable.is_positive))
        add_row_edit(s, p);
    }
    for (size_t i = 0; variable.kind != Variable::Kind::policy && i < variable.rows[0].size();
         ++i) {
      Vector row = variable.rows[0];
      const Real x = row[i];
      const Real nearest_to_zero = min(max(variable.low, 0), variable.high);
      const Vector candidates =
          variable.kind == Variable::Kind::integer
              ? get_preceding_targets(x,
                                      {nearest_to_zero, ((x + nearest_to_zero) / 2).floor_scaled(1),
                                       x - (surely_less(x, nearest_to_zero) ? -1 : 1)})
              : shrink_number(x, {0, 1, -1, variable.high, variable.low, ratio(1, 2), 2});
      for (const Real& candidate_value : candidates) {
        row[i] = candidate_value;
        if (surely_at_most(variable.low, candidate_value) &&
            surely_at_most(candidate_value, variable.high))
          add_row_edit(0, row);
      }
    }
  }

  void add_entry_edits(Index s) {
    const Matrix<StateActionEntry>& entries = base_.draft.states[s].entries;
    for (size_t i = 0; i < entries.size(); ++i) {
      const StateActionEntry& entry = entries.begin()[i];
      const auto add_entry_edit = [&](const StateActionEntry& candidate) {
        add_edit(
            [=](InstanceEditor& editor) { editor.draft.states[s].entries.begin()[i] = candidate; });
      };
      if (entry.successors.size() > 1 || !entry.successors.contains(s))
        add_entry_edit({entry.reward, {{s, 1}}});
      Vector probabilities;
      for (const auto& [t, p] : entry.successors) {
        if (entry.successors.size() > 1 && t != s) add_entry_edit({entry.reward, {{t, 1}}});
        probabilities.push_back(p);
      }
      for (const Vector& p : shrink_probability_row(probabilities, true)) {
        StateActionEntry rounded_entry = entry;
        size_t k = 0;
        for (auto& outcome : rounded_entry.successors) outcome.second = p[k++];
        add_entry_edit(rounded_entry);
      }
      for (const Real& reward : shrink_number(entry.reward))
        add_entry_edit({reward, entry.successors});
    }
  }

  void add_policy_and_value_edits(Index s) {
    for (const Player player : both_players) {
      if (instance_.policies[player].empty()) continue;
      const Vector& row = instance_.policies[player][s];
      for (const Vector& p : shrink_probability_row(row, player == Player::min))
        add_edit([=](InstanceEditor& editor) { editor.inputs.policies[player][s] = p; });
    }
    if (instance_.value.empty()) return;
    for (const Real& v : shrink_number(instance_.value[s], {0, 1, 2}))
      add_edit([=](InstanceEditor& editor) { editor.inputs.value[s] = v; });
  }

  Instance instance_;
  InstanceEditor base_;
  std::vector<ShrinkEdit> edits_;
};

}  // namespace

std::vector<Vector> shrink_distribution(const Vector& p) {
  const Vector uniform = make_uniform_distribution(p.size());
  std::vector<Vector> targets{uniform,
                              ratio(1, 2) * (uniform + make_unit_vector(p.size(), argmax(p)))};
  targets.erase(
      std::ranges::find_if(targets, [&](const Vector& q) { return sup_norm(q - p).is_zero(); }),
      targets.end());
  return targets;
}

Vector get_preceding_targets(const Real& x, Vector targets) {
  targets.erase(
      std::ranges::find_if(targets, [&](const Real& target) { return surely_equal(target, x); }),
      targets.end());
  return targets;
}

std::vector<Instance> get_shrink_candidates(const Instance& instance,
                                            const ParameterList& parameters) {
  const ShrinkCandidateList candidates(instance, parameters);
  return tabulate(candidates.candidate_count(),
                  [&](size_t i) { return candidates.build_candidate(i); });
}

// After an accepted candidate, the scan continues at the same index of the new list, which tries
// far fewer candidates than restarting at index 0.
Instance shrink_instance(Instance instance, const ParameterList& parameters,
                         const std::function<bool(Instance&)>& is_failing) {
  ShrinkCandidateList candidates(instance, parameters);
  const auto try_candidate = [&](size_t i) -> std::optional<Instance> {
    try {
      Instance candidate = candidates.build_candidate(i);
      return is_failing(candidate) ? std::optional(std::move(candidate)) : std::nullopt;
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception&) {
      return std::nullopt;
    }
  };
  for (size_t i = 0, rejection_count = 0; rejection_count < candidates.candidate_count();) {
    i %= candidates.candidate_count();
    if (std::optional<Instance> candidate = try_candidate(i)) {
      instance = std::move(*candidate);
      candidates = ShrinkCandidateList(instance, parameters);
      rejection_count = 0;
    } else {
      ++i;
      ++rejection_count;
    }
  }
  return instance;
}

}  // namespace nashcert
