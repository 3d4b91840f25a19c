// Random instances on which bounds tend to be tight, as declared in generators.hpp.

#include "instance_editor.hpp"
#include "nashcert/proofs_checks/generators.hpp"

namespace nashcert {
namespace {

/// Samples a size in [2, max_size], favouring both bounds. Returns `max_size` if it is below 3.
size_t sample_nontrivial_size(Random& random, size_t max_size) {
  if (max_size < 3) return max_size;
  return random.draw_element<size_t>({2, max_size, 2 + random.draw_index(max_size - 1)});
}

std::map<Index, Real> make_point_mass(size_t t) { return {{static_cast<Index>(t), 1}}; }

/// Fills `draft` with a chain in which one action advances towards a reward at the last state. The
/// other actions have a reward below 1, and lead to the same state, the preceding state or state 0.
/// If the min player controls the chain, each reward r is replaced by 1 - r.
void fill_chain_game(Random& random, GameDraft& draft) {
  const size_t last_state = draft.states.size() - 1;
  const Player controller =
      draft.states[0].entries.row_count() == 1 || random.draw_one_in(6) ? Player::min : Player::max;
  const bool requires_matching_actions = random.draw_one_in(6);
  const size_t fallback_kind = random.draw_index(4);
  const Real distractor_reward = ratio(random.draw_element({0, 0, 1, 5, 10, 20, 30, 50, 70}), 100);
  for (size_t s = 0; s <= last_state; ++s) {
    Matrix<StateActionEntry>& entries = draft.states[s].entries;
    entries = {entries.row_count(), entries.column_count(), [&](size_t a, size_t b) {
                 const bool is_advancing =
                     requires_matching_actions ? a == b : (controller == Player::max ? a : b) == 0;
                 const std::array<size_t, 4> fallback_states{s, 0, s - std::min<size_t>(s, 1), 0};
                 StateActionEntry entry{
                     is_advancing ? Real(s == last_state ? 1 : 0) : distractor_reward,
                     make_point_mass(is_advancing ? std::min(s + 1, last_state)
                                                  : fallback_states.at(fallback_kind))};
                 if (fallback_kind == 3 && s == 0) entry = {distractor_reward, make_point_mass(0)};
                 if (controller == Player::min) entry.reward = 1 - entry.reward;
                 return entry;
               }};
  }
}

void fill_random_game(Random& random, GameDraft& draft) {
  const size_t state_count = draft.states.size();
  const long denominator = random.draw_element({1L, 1L, 2L, 4L, 100L});
  const bool is_fork = random.draw_one_in(3);
  const bool is_dense = !is_fork && random.draw_one_in(4);
  for (size_t s = 0; s < state_count; ++s) {
    for (StateActionEntry& entry : draft.states[s].entries) {
      entry = {ratio(random.draw_integer(0, denominator), denominator),
               make_point_mass(is_fork && s > 0 ? s : random.draw_index(state_count))};
      if (is_dense)
        entry.successors =
            to_successors(generate_distribution(random, state_count, true), state_count);
    }
  }
}

Policy sample_extremal_policy(Random& random, const Game& game, Player player) {
  if (random.draw_one_in(2)) return generate_policy(random, game, player, player == Player::min);
  return map_elements(make_uniform_policy(game, player), [&](const Vector& uniform_row) {
    const Vector pure_row =
        make_unit_vector(uniform_row.size(), random.draw_index(uniform_row.size()));
    if (random.draw_one_in(4)) return uniform_row;
    return player == Player::max ? pure_row
                                 : ratio(999, 1000) * pure_row + ratio(1, 1000) * uniform_row;
  });
}

}  // namespace

Real generate_positive_discount(Random& random, const SearchSpace& space) {
  const auto [min_discount, max_discount] = space.get_discount_range();
  if (random.draw_one_in(5)) return max_discount;
  return min(max(ratio(random.draw_element({250, 500, 500, 750, 750, 900, 900, 950, 990}), 1000),
                 min_discount),
             max_discount);
}

Instance generate_extremal_instance(Random& random, const SearchSpace& space,
                                    const ParameterList& parameters) {
  PerPlayer<size_t> action_counts;
  for (const Player player : both_players)
    action_counts[player] = sample_nontrivial_size(random, space.get_action_limit(player));
  if (random.draw_one_in(4))
    action_counts[random.draw_one_in(4) && action_counts.min > 1 ? Player::max : Player::min] = 1;
  GameDraft draft{{.discount = generate_positive_discount(random, space)},
                  tabulate(sample_nontrivial_size(random, space.max_state_count), [&](size_t s) {
                    return DraftState{"s" + std::to_string(s),
                                      {action_counts.max, action_counts.min}};
                  })};
  const size_t state_count = draft.states.size();
  const bool is_chain = random.draw_one_in(state_count > 3 ? 3 : 6);
  (is_chain ? fill_chain_game : fill_random_game)(random, draft);
  if (random.draw_one_in(2))
    draft.setting.rho =
        make_unit_vector(state_count, is_chain ? random.draw_index(2) % state_count : 0);
  InstanceEditor editor({build_game(draft), generate_parameter_values(random, space, parameters)});
  if (!is_chain && random.draw_one_in(2)) editor.equalise_stage_values();
  if (space.beyond_paper_form && random.draw_one_in(2))
    editor.draft.for_each_entry(
        [](StateActionEntry& entry) { entry.reward = 6 * entry.reward - 3; });
  assign_objective(random, space, editor.draft);
  Instance instance = std::move(editor).build_instance();
  for (const Player player : both_players)
    instance.policies[player] = sample_extremal_policy(random, instance.game, player);
  instance.value = generate_values(random, instance.game);
  if (random.draw_one_in(2)) return instance;
  InstanceEditor value_editor(instance);
  const Real error_magnitude = ratio(1, random.draw_element({2, 2, 4, 10}));
  value_editor.set_value_errors(tabulate(state_count, [&](size_t) {
    return error_magnitude * random.draw_element({-1, 1, -1, 1, 0});
  }));
  instance.value = std::move(value_editor.inputs.value);
  return instance;
}

}  // namespace nashcert
