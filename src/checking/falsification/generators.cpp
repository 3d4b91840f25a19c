#include "nashcert/proofs_checks/generators.hpp"

#include <algorithm>

#include "instance_editor.hpp"

namespace nashcert {
namespace {

size_t sample_size(Random& random, size_t max_size) { return 1 + random.draw_index(max_size); }

/// Samples a multiple of 1 / `denominator` in [0, 1]. A small denominator makes ties likely.
Real sample_unit_fraction(Random& random, long denominator) {
  return ratio(random.draw_integer(0, denominator), denominator);
}

Real sample_reward(Random& random, long denominator, const SearchSpace& space) {
  const Real reward = sample_unit_fraction(random, denominator);
  return space.beyond_paper_form ? 8 * reward - 3 : reward;
}

std::map<Index, Real> sample_successors(Random& random, size_t state_count, bool can_terminate) {
  const size_t outcome_count = state_count + (can_terminate ? 1 : 0);
  return to_successors(random.draw_one_in(2)
                           ? make_unit_vector(outcome_count, random.draw_index(outcome_count))
                           : generate_distribution(random, outcome_count, false),
                       state_count);
}

void add_random_features(Random& random, GameDraft& draft) {
  const size_t dimension = sample_size(random, 3);
  const auto sample_feature = [&](size_t, size_t) { return ratio(random.draw_integer(-2, 2), 2); };
  for (DraftState& state : draft.states) {
    state.details.max.features = {state.entries.row_count(), dimension, sample_feature};
    state.details.min.features = {state.entries.column_count(), dimension, sample_feature};
  }
}

}  // namespace

Real generate_discount(Random& random, long max_effective_horizon) {
  for (;;) {
    const long thousandths = random.draw_element(
        {0L, 0L, 0L, 10L, 100L, 250L, 500L, 500L, 750L, 750L, 900L, 900L, 990L, 999L});
    if ((1000 - thousandths) * max_effective_horizon >= 1000) return ratio(thousandths, 1000);
  }
}

Vector generate_distribution(Random& random, size_t size, bool is_positive) {
  const long skew = random.draw_element({1L, 1L, 10L, 1000L});
  Vector weights =
      tabulate(size, [&](size_t) { return Real(random.draw_integer(is_positive ? 1 : 0, 4)); });
  Real& dominant_weight = weights[random.draw_index(size)];
  dominant_weight = max(dominant_weight, 1) * skew;
  return (1 / sum(weights)) * weights;
}

Policy generate_policy(Random& random, const Game& game, Player player, bool is_positive) {
  return tabulate(game.states(), [&](size_t s) {
    return generate_distribution(random, game.action_count(player, s), is_positive);
  });
}

Vector generate_vector(Random& random, size_t size, const Real& radius) {
  const Vector v = tabulate(size, [&](size_t) { return Real(random.draw_integer(-4, 4)); });
  return (radius / std::max<Integer>(l2_norm(v).ceil_scaled(1), 1)) * v;
}

GameDraft generate_game_draft(Random& random, const SearchSpace& space) {
  const size_t state_count = sample_size(random, space.max_state_count);
  const size_t max_column_count = space.get_action_limit(Player::min);
  const PerPlayer<size_t> action_counts{sample_size(random, space.max_action_count),
                                        sample_size(random, max_column_count)};
  const bool is_ragged = random.draw_one_in(4);
  const bool can_terminate = space.beyond_paper_form && random.draw_one_in(2);
  const long denominator = random.draw_element({1L, 1L, 2L, 4L, 8L, 100L});
  GameDraft draft{{.discount = generate_discount(random, space.effective_horizon)}, {}};
  for (Index s = 0; s < state_count; ++s) {
    const bool is_absorbing = random.draw_one_in(6);
    const size_t row_count =
        is_ragged ? sample_size(random, space.max_action_count) : action_counts.max;
    const size_t column_count =
        is_ragged ? sample_size(random, max_column_count) : action_counts.min;
    const auto sample_entry = [&](size_t, size_t) {
      StateActionEntry entry{sample_reward(random, denominator, space), {{s, 1}}};
      if (!is_absorbing) entry.successors = sample_successors(random, state_count, can_terminate);
      return entry;
    };
    draft.states.push_back({"s" + std::to_string(s), {row_count, column_count, sample_entry}, {}});
  }
  if (random.draw_one_in(2)) draft.setting.rho = generate_distribution(random, state_count, false);
  if (random.draw_one_in(2))
    draft.setting.sigma = generate_distribution(random, state_count, !random.draw_one_in(5));
  if (space.has_features && random.draw_one_in(3)) add_random_features(random, draft);
  if (space.discount_bounds) draft.setting.discount = generate_positive_discount(random, space);
  assign_objective(random, space, draft);
  return draft;
}

void assign_objective(Random& random, Objective objective, GameDraft& draft) {
  if (objective == Objective::discounted) return;
  GameSetting& setting = draft.setting;
  setting.average = objective == Objective::average;
  if (objective != Objective::finite || !random.draw_one_in(3)) setting.discount = 1;
  if (objective == Objective::finite) {
    setting.horizon = sample_size(random, 6);
    if (random.draw_one_in(3)) return;
    for (DraftState& state : draft.states) state.terminal_value = sample_unit_fraction(random, 4);
  }
  if (objective != Objective::total || random.draw_one_in(4)) return;
  draft.for_each_entry([&](StateActionEntry& entry) {
    if (entry.successors.contains(termination_state)) return;
    if (!random.draw_one_in(3)) {
      entry.reward = 0;
      return;
    }
    const Real termination_probability = ratio(1, sample_size(random, 3));
    for (auto& outcome : entry.successors) outcome.second *= 1 - termination_probability;
    entry.successors[termination_state] = termination_probability;
  });
}

void assign_objective(Random& random, const SearchSpace& space, GameDraft& draft) {
  assign_objective(random, space.objective, draft);
  if (!space.is_episodic) return;
  draft.setting.discount = 1;
  for (DraftState& state : draft.states) state.terminal_value = 0;
}

Vector generate_values(Random& random, const Game& game) {
  const long denominator = random.draw_element({1L, 4L, 16L});
  const Vector rewards =
      tabulate(game.data().state_action_count(), [&](size_t i) { return game.reward(i); });
  const Real min_reward = min(min_of(rewards), 0);
  const Real reward_range = max(max_of(rewards), 1) - min_reward;
  const Real effective_horizon =
      game.is_discounted() ? game.effective_horizon() : Real(game.steps());
  return tabulate(game.states(), [&](size_t) {
    return effective_horizon *
           (min_reward + reward_range * sample_unit_fraction(random, denominator));
  });
}

Instance generate_instance(Random& random, const SearchSpace& space,
                           const ParameterList& parameters) {
  Instance instance{build_game(generate_game_draft(random, space)),
                    generate_parameter_values(random, space, parameters)};
  // A paper may propose policies by running its algorithm, which is too slow with large counts.
  const bool has_long_runs = std::ranges::any_of(parameters, [&](const Parameter& parameter) {
    return space.count_limits.contains(parameter.name) &&
           space.count_limits.at(parameter.name) > 4 * parameter.max_search_value;
  });
  if (!has_long_runs && random.draw_one_in(3)) return instance;
  instance.policies.max = generate_policy(random, instance.game, Player::max, false);
  instance.policies.min = generate_policy(random, instance.game, Player::min, true);
  instance.value = generate_values(random, instance.game);
  return instance;
}

}  // namespace nashcert
