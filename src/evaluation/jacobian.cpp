// The functions that build a Jacobian.

#include <fmt/format.h>

#include "nashcert/evaluation/policy_gradient.hpp"
#include "nashcert/number/parallel.hpp"

namespace nashcert {

Jacobian make_jacobian(const Features& features) {
  Jacobian J{{features.dimension()}, {}, 0};
  for (size_t s = 0; s < features.state_count(); ++s) {
    const auto& [coordinates, phi] = features.at(s);
    for (size_t a = 0; a < phi.row_count(); ++a) {
      J.entries.column_indices.append_range(coordinates);
      J.exact_values.append_range(phi.row(a));
      J.entries.end_row();
    }
  }
  J.entries.values = map_elements(J.exact_values, to_nearest_double);
  return J;
}

Jacobian make_jacobian(const NumberArray& entries, size_t parameter_count,
                       const std::optional<SparseRows>& sparse_rows) {
  using enum NumberArray::Type;
  const DefaultFloatScope float_scope;
  const size_t size = std::ranges::fold_left(entries.shape, 1UZ, std::multiplies());
  if (parameter_count == 0 || parameter_count > limits::states ||
      (!sparse_rows && size % parameter_count != 0)) {
    throw InputError(
        fmt::format("jacobian has {} entries in {} columns; expected whole rows of 1 to {} columns",
                    size, parameter_count, limits::states));
  }
  Jacobian J{{parameter_count},
             {},
             entries.type == float64   ? 0x1p-53
             : entries.type == float32 ? 0x1p-24
                                       : 0};
  std::vector<double>& values = J.entries.values;
  if (J.rounding_unit == 0) {
    J.exact_values = with_error_context("jacobian", [&] {
      return tabulate(size, [&](size_t i) { return Real(entries.at(i).value); });
    });
    values = map_elements(J.exact_values, to_nearest_double);
  } else {
    values = parallel_tabulate(size, 16'384, [&](size_t i) { return entries.to_double(i); });
  }
  if (sparse_rows) {
    J.entries.row_offsets.assign_range(sparse_rows->row_offsets);
    J.entries.column_indices = map_elements(sparse_rows->column_indices, [](std::int64_t k) {
      return std::in_range<Index>(k) ? static_cast<Index>(k) : std::numeric_limits<Index>::max();
    });
    return J;
  }
  // Zeros are removed, so that one-hot or local features are as fast as in sparse form.
  size_t stored_count = 0;
  for (size_t first = 0; first < size; first += parameter_count, J.entries.end_row()) {
    for (size_t i = first; i < first + parameter_count; ++i) {
      if (J.exact_values.empty() ? values[i] == 0 : J.exact_values[i].is_zero()) continue;
      if (!J.exact_values.empty()) J.exact_values[stored_count] = J.exact_values[i];
      values[stored_count++] = values[i];
      J.entries.column_indices.push_back(static_cast<Index>(i - first));
    }
  }
  values.resize(stored_count);
  J.exact_values.resize(std::min(J.exact_values.size(), stored_count));
  return J;
}

}  // namespace nashcert
