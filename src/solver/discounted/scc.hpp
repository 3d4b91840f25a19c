#pragma once

#include <algorithm>
#include <span>

#include "nashcert/game/game.hpp"
#include "nashcert/linalg/scc_decomposition.hpp"

namespace nashcert {

/// Returns the strongly connected components (SCCs) of the game's transition graph.
inline SccDecomposition compute_sccs(const Game& game) {
  return {game.states(), [&](Index s) {
            // In a dense game, the first action pair already has every state as a successor.
            return game.data().is_dense ? game.successors(s).first(game.states())
                                        : game.successors(s);
          }};
}

/// Returns a decomposition with one component that contains every state.
inline SccDecomposition make_single_component(const Game& game) {
  const auto cyclic_successors = tabulate(
      game.states(), [&](size_t s) { return static_cast<Index>((s + 1) % game.states()); });
  return {game.states(), [&](Index s) { return std::span(&cyclic_successors[s], 1); }};
}

/// Returns true if the policy weight is nonzero.
template <class Weight>
bool is_in_support(const Weight& weight) {
  return weight > 0;
}
inline bool is_in_support(const Real& weight) { return !weight.is_zero(); }

/// Component `index` of a decomposition of the game's states.
struct Scc {
  const Game& game;
  const SccDecomposition& components;
  size_t index;

  std::span<const Index> states() const { return components.nodes(index); }

  /// Returns the entries of `v` at the states of this SCC, by local index.
  template <class T>
  std::vector<T> gather_values(const std::vector<T>& v) const {
    return map_elements(states(), [&](Index s) { return v[s]; });
  }

  /// Copies `local_values`, which gather_values() returned, back to `v`.
  template <class T>
  void scatter_values(const std::vector<T>& local_values, std::vector<T>& v) const {
    for (size_t i = 0; i < local_values.size(); ++i) v[states()[i]] = local_values[i];
  }

  /// Calls visit(p) on each player's distribution p at each state of this SCC.
  void for_each_distribution(auto& policies, const auto& visit) const {
    for (const Index s : states()) {
      for (const Player player : both_players)
        visit(get_state_slice(game, player, s, policies[player]));
    }
  }

  /// Builds the transition matrix P_{x,y} restricted to this SCC, reusing `storage`.
  /// get_probability(i, entry_index) returns the probability of transition i as a T, and
  /// convert_weight(w) converts a weight of `policies` to a T.
  template <class T, class Weight, class GetProbability, class ConvertWeight>
  SparseMatrix<T> build_kernel(const PerPlayer<std::vector<Weight>>& policies,
                               const GetProbability& get_probability,
                               const ConvertWeight& convert_weight,
                               SparseMatrix<T> storage = {}) const {
    const GameData& data = game.data();
    const std::span<const Index> scc_states = states();
    const bool is_whole_game = scc_states.size() == game.states();
    const auto bound_row_length = [&](size_t row) {
      const auto count_support = [&](Player player) {
        return static_cast<size_t>(
            std::ranges::count_if(get_state_slice(game, player, scc_states[row], policies[player]),
                                  [](const Weight& w) { return is_in_support(w); }));
      };
      return std::min(
          count_support(Player::max) * count_support(Player::min) * data.max_successor_count,
          game.successors(scc_states[row]).size());
    };
    const auto add_transitions = [&](size_t entry_index, const T& pair_probability,
                                     SparseRowAccumulator<T>& row_accumulator) {
      const size_t first_transition_index = data.transition_offsets[entry_index];
      if constexpr (std::is_same_v<T, double>) {
        if (data.is_dense)
          return row_accumulator.add_dense_row(
              pair_probability,
              {&data.float_probability[first_transition_index], scc_states.size()});
      }
      for (size_t i = first_transition_index, end = data.transition_offsets[entry_index + 1];
           i < end; ++i) {
        const Index successor = data.next_state[i];
        if (is_whole_game) {
          row_accumulator(successor, pair_probability * get_probability(i, entry_index));
        } else if (components.component_index[successor] == index) {
          row_accumulator(components.local_index[successor],
                          pair_probability * get_probability(i, entry_index));
        }
      }
    };
    const auto fill_row = [&](size_t row, SparseRowAccumulator<T>& row_accumulator) {
      const auto x = get_state_slice(game, Player::max, scc_states[row], policies.max);
      const auto y = get_state_slice(game, Player::min, scc_states[row], policies.min);
      for (size_t a = 0, entry_index = data.state_action_offsets[scc_states[row]]; a < x.size();
           ++a, entry_index += y.size()) {
        for (size_t b = 0; b < y.size() && is_in_support(x[a]); ++b) {
          if (is_in_support(y[b]))
            add_transitions(entry_index + b, convert_weight(x[a]) * convert_weight(y[b]),
                            row_accumulator);
        }
      }
    };
    return build_sparse_matrix<T>(scc_states.size(), scc_states.size(), bound_row_length, fill_row,
                                  std::move(storage));
  }

  /// Calls build_kernel() with the game's float64 probabilities.
  SparseMatrix<double> build_float_kernel(const PerPlayer<std::vector<double>>& policies,
                                          SparseMatrix<double> storage = {}) const {
    const double* const p = game.data().float_probability.data();
    return build_kernel<double>(
        policies, [p](size_t i, size_t) { return p[i]; }, std::identity(), std::move(storage));
  }
};

}  // namespace nashcert
