#include "nashcert/linalg/scc_decomposition.hpp"

#include <algorithm>
#include <limits>

namespace nashcert {

// Tarjan's algorithm, with an explicit stack because paths may be millions of nodes long.
SccDecomposition::SccDecomposition(
    size_t node_count, const std::function<std::span<const Index>(Index)>& get_successors)
    : component_index(node_count), local_index(node_count) {
  constexpr Index unvisited = 0;
  constexpr Index finished = std::numeric_limits<Index>::max();
  struct DfsFrame {
    Index node;
    Index low_link;
    std::span<const Index> remaining_edges;
  };
  std::vector<Index> discovery_index(node_count, unvisited);
  std::vector<Index> node_stack;
  std::vector<DfsFrame> dfs_stack;
  Index visited_count = 0;
  const auto visit_node = [&](Index node) {
    discovery_index[node] = ++visited_count;
    node_stack.push_back(node);
    dfs_stack.push_back({node, visited_count, get_successors(node)});
  };
  const auto pop_component = [&](Index root) {
    do {
      sorted_nodes.push_back(node_stack.back());
      node_stack.pop_back();
    } while (sorted_nodes.back() != root);
    std::sort(sorted_nodes.begin() + static_cast<std::ptrdiff_t>(component_offsets.back()),
              sorted_nodes.end());
    for (size_t i = component_offsets.back(); i < sorted_nodes.size(); ++i) {
      discovery_index[sorted_nodes[i]] = finished;
      component_index[sorted_nodes[i]] = static_cast<Index>(component_count());
      local_index[sorted_nodes[i]] = static_cast<Index>(i - component_offsets.back());
    }
    component_offsets.push_back(sorted_nodes.size());
  };
  for (Index root = 0; root < node_count; ++root) {
    if (discovery_index[root] == unvisited) visit_node(root);
    while (!dfs_stack.empty()) {
      DfsFrame& frame = dfs_stack.back();
      Index low_link = frame.low_link;
      auto edge = frame.remaining_edges.begin();
      for (; edge != frame.remaining_edges.end() && discovery_index[*edge] != unvisited; ++edge) {
        low_link = std::min(low_link, discovery_index[*edge]);
      }
      if (edge != frame.remaining_edges.end()) {
        frame = {frame.node, low_link, {edge + 1, frame.remaining_edges.end()}};
        visit_node(*edge);
        continue;
      }
      if (low_link == discovery_index[frame.node]) pop_component(frame.node);
      dfs_stack.pop_back();
      if (!dfs_stack.empty())
        dfs_stack.back().low_link = std::min(dfs_stack.back().low_link, low_link);
    }
  }
}

}  // namespace nashcert
