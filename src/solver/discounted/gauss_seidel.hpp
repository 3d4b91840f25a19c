#pragma once

#include <vector>

#include "scc.hpp"
#include "solver/adjacency_lists.hpp"

namespace nashcert {

/// Gauss-Seidel value iteration with a worklist, on an SCC of a turn-based game. After the first
/// sweep it updates only the states with a successor whose value changed. An update propagates
/// along a chain of states in one sweep, whereas Newton's method needs one iteration for each
/// state.
class GaussSeidelIteration {
 public:
  explicit GaussSeidelIteration(const Scc& scc);

  /// Updates `v` until no value changes by more than `threshold`, or until the number of updates
  /// reaches that of `max_sweep_count` full sweeps.
  void relax_values(double gamma, double threshold, size_t max_sweep_count,
                    std::vector<double>& v) const;

 private:
  struct Subdomain;

  double compute_optimal_q_value(size_t s, double gamma, const std::vector<double>& v) const;
  /// Updates the queued states of `subdomain`, and returns the number of updates.
  size_t relax_subdomain(Subdomain& subdomain, double gamma, double threshold,
                         size_t max_update_count) const;

  Scc scc_;
  /// The predecessors of each state within the SCC. Keys and items are local indices.
  AdjacencyLists predecessors_;
};

}  // namespace nashcert
