#include "nashcert/linalg/scc_decomposition.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(SccDecomposition, ListsComponentsInReverseTopologicalOrder) {
  const std::vector<std::vector<Index>> edges{{1}, {2, 3}, {0}, {4}, {3}, {0}};
  const SccDecomposition sccs(edges.size(), [&](Index s) { return std::span(edges[s]); });
  EXPECT_EQ(sccs.sorted_nodes, (std::vector<Index>{3, 4, 0, 1, 2, 5}));
  EXPECT_EQ(sccs.component_offsets, (std::vector<size_t>{0, 2, 5, 6}));
}

}  // namespace
}  // namespace nashcert
