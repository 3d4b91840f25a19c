/// @file
/// Strongly connected components (SCCs) of a directed graph.

#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "nashcert/linalg/sparse_matrix.hpp"

namespace nashcert {

/// The SCCs of a graph in reverse topological order: an edge leads to a node of the same
/// component or of a component with a lower index.
struct SccDecomposition {
  /// Computes the SCCs with Tarjan's algorithm.
  /// @param node_count The number of nodes.
  /// @param get_successors Returns a node's successors. The spans must stay valid during the call.
  SccDecomposition(size_t node_count,
                   const std::function<std::span<const Index>(Index)>& get_successors);

  /// Returns the number of components.
  size_t component_count() const { return component_offsets.size() - 1; }
  /// Returns the nodes of one component in increasing order, as a view into `sorted_nodes`.
  /// @param component The component index, in [0, component_count()).
  std::span<const Index> nodes(size_t component) const {
    return {sorted_nodes.data() + component_offsets[component],
            sorted_nodes.data() + component_offsets[component + 1]};
  }

  /// The offset of each component in `sorted_nodes`, followed by the number of nodes.
  std::vector<size_t> component_offsets{0};
  /// All nodes, grouped by component.
  std::vector<Index> sorted_nodes;
  /// For each node, the index of its component.
  std::vector<Index> component_index;
  /// For each node, its index within its component.
  std::vector<Index> local_index;
};

}  // namespace nashcert
