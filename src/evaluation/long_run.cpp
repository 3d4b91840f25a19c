#include "long_run.hpp"

#include "nashcert/linalg/scc_decomposition.hpp"

namespace nashcert::evaluation {

RecurrentClasses find_recurrent_classes(const SparseMatrix<double>& P,
                                        const std::function<bool(size_t)>& can_terminate) {
  const auto get_successors = [&](size_t s) {
    return std::span(P.column_indices).subspan(P.row_offsets[s], P.row_length(s));
  };
  const SccDecomposition components(P.row_count(), get_successors);
  // The state with the largest inflow tends to have a short return time, which keeps N small.
  std::vector<double> inflows(P.row_count());
  for (size_t i = 0; i < P.values.size(); ++i) inflows[P.column_indices[i]] += P.values[i];
  RecurrentClasses classes{{}, std::vector<bool>(P.row_count())};
  for (size_t component = 0; component < components.component_count(); ++component) {
    const auto is_outside = [&](Index t) { return components.component_index[t] != component; };
    const std::span<const Index> states = components.nodes(component);
    if (std::ranges::any_of(states, [&](Index s) {
          return std::ranges::any_of(get_successors(s), is_outside) || can_terminate(s);
        }))
      continue;
    classes.reference_states.push_back(
        std::ranges::max(states, {}, [&](Index s) { return inflows[s]; }));
    for (const Index s : states) classes.is_recurrent[s] = true;
  }
  return classes;
}

}  // namespace nashcert::evaluation
