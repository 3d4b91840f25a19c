#include "mdp_graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/game/builder.hpp"
#include "nashcert/linalg/scc_decomposition.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"
#include "solver/adjacency_lists.hpp"

namespace nashcert {
namespace {

/// For each state, the actions that can lead to it; and for each action, its source state.
struct ReverseGraph {
  explicit ReverseGraph(const Game& mdp)
      : incoming_actions(mdp.states(), [&](const auto& add_entry) {
          for_each_action(mdp, [&](Index, size_t action_index) {
            for (const Index t : mdp.next_states(action_index)) add_entry(t, action_index);
          });
        }) {
    for_each_action(mdp, [&](Index s, size_t) { source_state.push_back(s); });
  }

  /// Marks every state that can reach a marked state through enabled actions.
  void mark_backward_reachable(std::vector<char>& is_marked,
                               const ActionPredicate& is_enabled) const {
    std::vector<Index> stack;
    for (Index s = 0; s < is_marked.size(); ++s) {
      if (is_marked[s] != 0) stack.push_back(s);
    }
    while (!stack.empty()) {
      const Index t = stack.back();
      stack.pop_back();
      for (const Index action_index : incoming_actions[t]) {
        const Index s = source_state[action_index];
        if (is_marked[s] != 0 || !is_enabled(action_index)) continue;
        is_marked[s] = 1;
        stack.push_back(s);
      }
    }
  }

  AdjacencyLists incoming_actions;
  std::vector<Index> source_state;
};

/// A set of non-terminating actions in which every successor of a member also has an action in the
/// set. Removing an action removes all others that would violate this invariant.
class ClosedActionSet {
 public:
  ClosedActionSet(const Game& mdp, const ActionPredicate& is_enabled)
      : reverse_graph_(mdp),
        is_member_(mdp.data().state_action_count(), 1),
        member_counts_(tabulate(mdp.states(), [&](size_t s) { return mdp.column_count(s); })) {
    for_each_action(mdp, [&](Index, size_t action_index) {
      if (contains(action_index) && (!is_enabled(action_index) || mdp.can_terminate(action_index)))
        remove_action(action_index);
    });
  }

  bool contains(size_t action_index) const { return is_member_[action_index] != 0; }
  bool has_action_at(size_t s) const { return member_counts_[s] > 0; }

  void remove_action(size_t initial_action_index) {
    for (pending_removals_.push_back(initial_action_index); !pending_removals_.empty();) {
      const size_t action_index = pending_removals_.back();
      pending_removals_.pop_back();
      const Index s = reverse_graph_.source_state[action_index];
      if (std::exchange(is_member_[action_index], 0) == 0 || --member_counts_[s] > 0) continue;
      pending_removals_.append_range(reverse_graph_.incoming_actions[s]);
    }
  }

 private:
  ReverseGraph reverse_graph_;
  std::vector<char> is_member_;
  std::vector<size_t> member_counts_;
  std::vector<size_t> pending_removals_;
};

}  // namespace

StatePartition StatePartition::from_singletons(const std::vector<char>& is_selected) {
  return StatePartition{std::vector<Index>(is_selected.size(), no_class)}.add_singletons(
      is_selected);
}

StatePartition& StatePartition::add_singletons(const std::vector<char>& is_selected) {
  for (size_t s = 0; s < class_of.size(); ++s) {
    if (!has_class(s) && is_selected[s] != 0) class_of[s] = class_count++;
  }
  return *this;
}

bool StatePartition::is_internal_action(const Game& mdp, size_t s, size_t action_index) const {
  return has_class(s) &&
         std::ranges::all_of(mdp.next_states(action_index),
                             [&](Index t) { return class_of[t] == class_of[s]; }) &&
         !mdp.can_terminate(action_index);
}

StatePartition compute_mecs(const Game& mdp, const ActionPredicate& is_enabled) {
  ClosedActionSet enabled_actions(mdp, is_enabled);
  for (;;) {
    check_interrupt();
    const AdjacencyLists edges(mdp.states(), [&](const auto& add_entry) {
      for_each_action(mdp, [&](Index s, size_t action_index) {
        if (!enabled_actions.contains(action_index)) return;
        for (const Index t : mdp.next_states(action_index)) add_entry(s, t);
      });
    });
    const SccDecomposition sccs(mdp.states(), [&](Index s) { return edges[s]; });
    const StatePartition scc_partition{sccs.component_index};
    bool has_changed = false;
    for_each_action(mdp, [&](Index s, size_t action_index) {
      if (!enabled_actions.contains(action_index) ||
          scc_partition.is_internal_action(mdp, s, action_index))
        return;
      enabled_actions.remove_action(action_index);
      has_changed = true;
    });
    if (has_changed) continue;
    StatePartition mecs{std::vector<Index>(mdp.states(), StatePartition::no_class)};
    for (size_t i = 0; i < sccs.component_count(); ++i) {
      if (!enabled_actions.has_action_at(sccs.nodes(i)[0])) continue;
      for (const Index s : sccs.nodes(i)) mecs.class_of[s] = mecs.class_count;
      ++mecs.class_count;
    }
    return mecs;
  }
}

std::vector<char> find_backward_reachable_states(const Game& mdp, std::vector<char> targets) {
  ReverseGraph(mdp).mark_backward_reachable(targets, [](size_t) { return true; });
  return targets;
}

std::vector<char> find_almost_sure_states(const Game& mdp, std::vector<char> is_allowed,
                                          const std::vector<char>& targets) {
  const ReverseGraph reverse_graph(mdp);
  for (;;) {
    check_interrupt();
    const auto is_safe = [&](size_t action_index) {
      return is_allowed[reverse_graph.source_state[action_index]] != 0 &&
             std::ranges::all_of(mdp.next_states(action_index),
                                 [&](Index t) { return is_allowed[t] != 0; });
    };
    std::vector<char> is_winning(mdp.states());
    for_each_action(mdp, [&](Index s, size_t action_index) {
      if (is_safe(action_index) && (targets[s] != 0 || mdp.can_terminate(action_index)))
        is_winning[s] = 1;
    });
    reverse_graph.mark_backward_reachable(is_winning, is_safe);
    if (is_winning == is_allowed) return is_allowed;
    is_allowed = std::move(is_winning);
  }
}

Game build_quotient_mdp(const Game& mdp, const StatePartition& partition,
                        const std::function<std::optional<Fraction>(size_t, size_t)>& get_reward,
                        const std::function<std::optional<Fraction>(Index)>& get_stopping_reward) {
  const GameData& data = mdp.data();
  const AdjacencyLists class_members(partition.class_count, [&](const auto& add_entry) {
    for (size_t s = 0; s < mdp.states(); ++s) {
      if (partition.has_class(s)) add_entry(partition.class_of[s], s);
    }
  });
  constexpr Index chunk_size = 2048;
  const auto fill_chunk = [&](size_t chunk_index, GameBuilder& builder) {
    std::vector<std::pair<size_t, Fraction>> included_actions;
    GameBuilder::Weights weights;
    const auto first_class_index = static_cast<Index>(chunk_index * chunk_size);
    for (Index class_index = first_class_index;
         class_index < std::min(first_class_index + chunk_size, partition.class_count);
         ++class_index) {
      included_actions.clear();
      for (const Index s : class_members[class_index]) {
        for (size_t action_index = data.state_action_offsets[s];
             action_index < data.state_action_offsets[s + 1]; ++action_index) {
          if (std::optional<Fraction> r = get_reward(s, action_index))
            included_actions.emplace_back(action_index, std::move(*r));
        }
      }
      const std::optional<Fraction> stopping_reward = get_stopping_reward(class_index);
      const size_t action_count = included_actions.size() + (stopping_reward ? 1 : 0);
      if (action_count == 0 || action_count > limits::actions) {
        throw LimitError(
            fmt::format("quotient MDP: state class {} has {} actions; expected 1 to {}",
                        class_index, action_count, limits::actions));
      }
      builder.add_state(std::to_string(class_index), 1, action_count);
      for (auto& [action_index, r] : included_actions) {
        for (size_t i = data.transition_offsets[action_index];
             i < data.transition_offsets[action_index + 1]; ++i) {
          const Index successor_class = partition.class_of[data.next_state[i]];
          if (successor_class != StatePartition::no_class)
            weights.emplace_back(successor_class, data.exact().weight[i]);
        }
        builder.add_weighted_entry(std::move(r), weights, data.exact().total_weight[action_index]);
      }
      if (stopping_reward) builder.add_weighted_entry(*stopping_reward, weights, 1);
    }
  };
  return build_game_in_chunks((partition.class_count - 1) / chunk_size + 1, {.discount = 1},
                              fill_chunk);
}

}  // namespace nashcert
