#include "nashcert/population/stationary.hpp"

#include <map>

#include "nashcert/linalg/scc_decomposition.hpp"
#include "nashcert/linalg/sparse_lu.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Returns a stationary measure of a chain whose classes are all closed, by the
/// Grassmann-Taksar-Heyman algorithm. It never subtracts, so even the smallest weights have a small
/// relative error.
Vector compute_stationary_measure(const SparseMatrix<Real>& P) {
  std::vector<std::map<Index, Real>> out_edges(P.row_count());
  std::vector<std::vector<Index>> predecessors(P.row_count());
  const auto add_flow = [&](Index source_state, Index target_state, const Real& p) {
    if (source_state == target_state) return;
    const auto [entry, is_new] = out_edges[source_state].try_emplace(target_state);
    entry->second += p;
    if (is_new) predecessors[target_state].push_back(source_state);
  };
  for (Index s = 0; s < P.row_count(); ++s) {
    P.for_each_in_row(s, [&](Index t, const Real& p) { add_flow(s, t, p.to_ball()); });
  }
  // Eliminating a state redirects each of its incoming edges to its successors.
  const std::vector<Index> elimination_order = compute_fill_reducing_order(P);
  std::vector<std::map<Index, Real>> inflow_ratios(P.row_count());
  for (const Index s : elimination_order) {
    check_interrupt();
    const std::map<Index, Real> removed_edges = std::exchange(out_edges[s], {});
    Real exit_probability;
    for (const auto& [t, p] : removed_edges) exit_probability += p;
    for (const Index source_state : predecessors[s]) {
      const auto edge = out_edges[source_state].extract(s);
      if (edge.empty()) continue;
      const Real& flow_ratio = inflow_ratios[s][source_state] = edge.mapped() / exit_probability;
      for (const auto& [t, p] : removed_edges) add_flow(source_state, t, flow_ratio * p);
    }
  }
  Vector mu(P.row_count());
  for (size_t i = elimination_order.size(); i-- > 0;) {
    const Index s = elimination_order[i];
    if (inflow_ratios[s].empty()) mu[s] = 1;
    for (const auto& [source_state, flow_ratio] : inflow_ratios[s])
      mu[s] += mu[source_state] * flow_ratio;
  }
  return mu;
}

}  // namespace

std::optional<Vector> positive_stationary_distribution(const SparseMatrix<Real>& P,
                                                       const Vector& sigma) {
  const auto get_successors = [&](size_t s) {
    return std::span(P.column_indices).subspan(P.row_offsets[s], P.row_length(s));
  };
  const SccDecomposition classes(P.row_count(), get_successors);
  for (size_t s = 0; s < P.row_count(); ++s) {
    for (const Index t : get_successors(s)) {
      if (classes.component_index[t] != classes.component_index[s]) return std::nullopt;
    }
  }
  Vector mu = compute_stationary_measure(P);
  for (size_t c = 0; c < classes.component_count(); ++c) {
    const auto sum_over_class = [&](const Vector& v) {
      return sum(map_elements(classes.nodes(c), [&](Index s) { return v[s]; }));
    };
    const Real class_scale = sum_over_class(sigma) / sum_over_class(mu);
    for (const Index s : classes.nodes(c)) mu[s] *= class_scale;
  }
  return mu;
}

}  // namespace nashcert
