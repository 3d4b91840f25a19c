#include "nashcert/population/mdp.hpp"

#include "nashcert/game/fixed_policy.hpp"

namespace nashcert {

Mdp::Mdp(const Game& game, Player responder, const Policy& opponent_policy)
    : player(responder),
      gamma(game.gamma()),
      action_offsets(game.data().action_offsets[responder]),
      r(action_offsets.back()) {
  game.require_discount();
  std::vector<size_t> row_states(r.size());
  for (size_t s = 0; s < state_count(); ++s) {
    for (size_t row = action_offsets[s]; row < action_offsets[s + 1]; ++row) row_states[row] = s;
  }
  // Calls visit(opponent_action, entry_index) for each joint action that `row` averages over.
  const auto for_each_support_action = [&](size_t row, const auto& visit) {
    const size_t s = row_states[row];
    const size_t action = row - action_offsets[s];
    for (size_t i = 0; i < opponent_policy[s].size(); ++i) {
      if (!opponent_policy[s][i].is_zero())
        visit(i, get_entry_index(game, s, responder, action, i));
    }
  };
  const auto bound_row_length = [&](size_t row) {
    size_t row_length = 0;
    for_each_support_action(
        row, [&](size_t, size_t entry_index) { row_length += game.successor_count(entry_index); });
    return row_length;
  };
  P = build_sparse_matrix<Real>(
      r.size(), state_count(), bound_row_length, [&](size_t row, auto& add_entry) {
        const Vector& weights = opponent_policy[row_states[row]];
        Vector rewards(weights.size());
        for_each_support_action(row, [&](size_t opponent_action, size_t entry_index) {
          rewards[opponent_action] = game.reward(entry_index);
          game.for_each_successor(entry_index, [&](Index successor, const Real& p) {
            add_entry(successor, weights[opponent_action] * p);
          });
        });
        r[row] = expectation(weights, rewards);
      });
}

Mdp Mdp::to_minimisation() const {
  Mdp minimisation_mdp = *this;
  if (std::exchange(minimisation_mdp.player, Player::min) == Player::max)
    minimisation_mdp.r = -1 * r;
  return minimisation_mdp;
}

MarkovChain::MarkovChain(const Mdp& mdp, const Policy& policy) : r(mdp.state_count()) {
  const auto bound_row_length = [&](size_t s) {
    return mdp.P.row_offsets[mdp.action_offsets[s + 1]] - mdp.P.row_offsets[mdp.action_offsets[s]];
  };
  P = build_sparse_matrix<Real>(
      mdp.state_count(), mdp.state_count(), bound_row_length, [&](size_t s, auto& add_entry) {
        r[s] = dot(policy[s], RealSpan(mdp.r).subspan(mdp.action_offsets[s], mdp.action_count(s)));
        for (size_t i = 0; i < mdp.action_count(s); ++i) {
          const Real& weight = policy[s][i];
          if (weight.is_zero()) continue;
          mdp.P.for_each_in_row(mdp.action_offsets[s] + i, [&](Index successor, const Real& p) {
            add_entry(successor, weight * p);
          });
        }
      });
}

}  // namespace nashcert
