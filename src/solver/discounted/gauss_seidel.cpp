#include "gauss_seidel.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "nashcert/support/monitor.hpp"

namespace nashcert {

GaussSeidelIteration::GaussSeidelIteration(const Scc& scc)
    : scc_(scc), predecessors_(scc.states().size(), [&](const auto& add_edge) {
        const SccDecomposition& sccs = scc.components;
        std::vector<size_t> last_predecessor(scc.states().size(), scc.states().size());
        for (size_t i = 0; i < last_predecessor.size(); ++i) {
          for (const Index t : scc.game.successors(scc.states()[i])) {
            if (sccs.component_index[t] != scc.index) continue;
            if (std::exchange(last_predecessor[sccs.local_index[t]], i) != i)
              add_edge(sccs.local_index[t], i);
          }
        }
      }) {}

double GaussSeidelIteration::compute_optimal_q_value(size_t s, double gamma,
                                                     const std::vector<double>& v) const {
  const GameData& data = scc_.game.data();
  const double sign = scc_.game.column_count(s) == 1 ? 1 : -1;
  double max_signed_q = -std::numeric_limits<double>::infinity();
  size_t i = data.transition_offsets[data.state_action_offsets[s]];
  for (size_t entry_index = data.state_action_offsets[s];
       entry_index < data.state_action_offsets[s + 1]; ++entry_index) {
    double expectation = 0;
    for (; i < data.transition_offsets[entry_index + 1]; ++i)
      expectation += data.float_probability[i] * v[data.next_state[i]];
    max_signed_q =
        std::max(max_signed_q, sign * (data.float_reward[entry_index] + gamma * expectation));
  }
  return sign * max_signed_q;
}

/// The local indices [first, last) of the SCC, which one thread updates in a private copy `v` of
/// the values.
struct GaussSeidelIteration::Subdomain {
  Index first;
  Index last;
  std::vector<double> v;
  std::vector<char> is_queued;
  std::vector<Index> queue{};
  /// Queued local indices that belong to the other subdomain.
  std::vector<Index> remote_queue{};
  size_t sweep_count = 0;

  void enqueue_state(Index i) {
    if (std::exchange(is_queued[i], 1) == 0)
      (first <= i && i < last ? queue : remote_queue).push_back(i);
  }
};

size_t GaussSeidelIteration::relax_subdomain(Subdomain& subdomain, double gamma, double threshold,
                                             size_t max_update_count) const {
  const std::span<const Index> states = scc_.states();
  std::vector<Index> current_queue;
  size_t update_count = 0;
  for (; !subdomain.queue.empty() && update_count < max_update_count;
       update_count += current_queue.size()) {
    check_interrupt();
    current_queue.swap(subdomain.queue);
    subdomain.queue.clear();
    // A queue with more than 1/16 of the subdomain's states is rebuilt in index order. Successive
    // sweeps alternate in direction.
    if (current_queue.size() > (subdomain.last - subdomain.first) / 16) {
      current_queue.clear();
      for (Index i = subdomain.first; i < subdomain.last; ++i) {
        if (subdomain.is_queued[i] != 0) current_queue.push_back(i);
      }
    }
    if (subdomain.sweep_count++ % 2 == 0) std::ranges::reverse(current_queue);
    for (const Index i : current_queue) {
      subdomain.is_queued[i] = 0;
      const double value = compute_optimal_q_value(states[i], gamma, subdomain.v);
      if (!(std::abs(value - std::exchange(subdomain.v[states[i]], value)) > threshold)) continue;
      for (const Index predecessor : predecessors_[i]) subdomain.enqueue_state(predecessor);
    }
  }
  return update_count;
}

// The subdomains exchange values after a fixed number of updates, so the result does not depend on
// the number of threads.
void GaussSeidelIteration::relax_values(double gamma, double threshold, size_t max_sweep_count,
                                        std::vector<double>& v) const {
  const std::span<const Index> states = scc_.states();
  const auto state_count = static_cast<Index>(states.size());
  // Each subdomain copies v, so the SCC is split only if it has at least 1/4 of the game's states.
  const bool is_split = state_count >= 4'000 && state_count >= v.size() / 4;
  const Index split_index = is_split ? state_count / 2 : state_count;
  std::vector<Subdomain> subdomains;
  if (is_split) subdomains.push_back({split_index, state_count, v, std::vector<char>(state_count)});
  subdomains.push_back({0, split_index, std::move(v), std::vector<char>(state_count)});
  for (Subdomain& subdomain : subdomains) {
    for (Index i = subdomain.first; i < subdomain.last; ++i) subdomain.enqueue_state(i);
  }
  for (size_t update_count = 0, round_update_count = 1;
       round_update_count > 0 && update_count < max_sweep_count * state_count;
       update_count += round_update_count) {
    const auto update_counts = parallel_tabulate(subdomains.size(), 1, [&](size_t k) {
      return relax_subdomain(subdomains[k], gamma, threshold, 3 * size_t{split_index} / 2);
    });
    round_update_count = std::ranges::fold_left(update_counts, 0UZ, std::plus());
    for (size_t k = 0; k < 2 && is_split; ++k) {
      Subdomain& other_subdomain = subdomains[1 - k];
      for (Index i = subdomains[k].first; i < subdomains[k].last; ++i)
        other_subdomain.v[states[i]] = subdomains[k].v[states[i]];
      for (const Index i : std::exchange(subdomains[k].remote_queue, {})) {
        subdomains[k].is_queued[i] = 0;
        other_subdomain.enqueue_state(i);
      }
    }
  }
  v = std::move(subdomains.back().v);
}

}  // namespace nashcert
