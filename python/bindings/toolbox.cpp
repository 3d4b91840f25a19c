// Binds the vector and matrix functions that claims use.

#include <fmt/ranges.h>

#include "bindings.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/toolbox.hpp"

namespace nashcert::python {
namespace {

Vector validate_nonempty(Vector v, const char* function_name) {
  if (v.empty()) {
    throw InputError(
        fmt::format("{}: got an empty vector; expected at least one number", function_name));
  }
  return v;
}

/// Returns `p`. Throws InputError, naming `label`, if `p` is certainly not a distribution.
Vector validate_distribution(Vector p, const char* label) {
  if (!may_be_distribution(p)) {
    throw InputError(
        fmt::format("{} must be a distribution, with non-negative entries that sum to 1; got {}",
                    label, format_entries(p)));
  }
  return p;
}

/// Builds a matrix from `rows`. Throws InputError if it would be empty or the row lengths differ.
Matrix<Real> rows_to_matrix(const Table& rows) {
  const auto lengths = map_elements(rows, [](const Vector& row) { return row.size(); });
  if (rows.empty() || lengths[0] == 0 || std::ranges::min(lengths) != std::ranges::max(lengths)) {
    throw InputError(
        fmt::format("matrix must have rows of one positive length; got the lengths {}", lengths));
  }
  return {rows.size(), lengths[0], [&](size_t a, size_t b) { return rows[a][b]; }};
}

// By Gibbs' inequality, KL(p || q) >= sum(p) - sum(q), so the ball is clipped at 0 if certainly
// sum(q) <= sum(p).
Real compute_validated_kl(const Vector& p, const Vector& q) {
  const Real divergence =
      kl_divergence(validate_distribution(p, "kl: p"), validate_distribution(q, "kl: q"));
  return surely_at_most(sum(q), sum(p)) ? clip_to_nonnegative_range(divergence) : divergence;
}

}  // namespace

std::string format_entries(const Vector& v) {
  return fmt::format(
      "[{}]",
      fmt::join(map_elements(v, [](const Real& x) { return format_certified_digits(x); }), ", "));
}

bool may_be_distribution(const Vector& p) {
  return !surely_not(is_equal(sum(p), 1)) && !surely_less(min_of(p), 0);
}

Vector enclose_oversized_entries(Vector v) {
  for (Real& x : v) x = enclose_if_oversized(std::move(x));
  return v;
}

Table enclose_oversized_entries(Table table) {
  for (Vector& row : table) row = enclose_oversized_entries(std::move(row));
  return table;
}

void bind_toolbox(Module& module) {
  using Weight = std::optional<Real>;
  Class<TemperatureOptions>(module, "EntropyWeights").def(nb::init<Weight, Weight, Weight>());
  module.def("compute_maximum",
             [](const Vector& v) { return max_of(validate_nonempty(v, "maximum")); });
  module.def("kl", compute_validated_kl);
  module.def("softmax", [](const Vector& v) { return softmax(validate_nonempty(v, "softmax")); });
  module.def("log_sum_exp",
             [](const Vector& v) { return log_sum_exp(validate_nonempty(v, "logsumexp")); });
  module.def("entropy", [](const Vector& p) {
    return clip_to_nonnegative_range(-negative_entropy(validate_distribution(p, "entropy: p")));
  });
  module.def("project_on_simplex", [](const Vector& y) {
    return enclose_oversized_entries(project_on_simplex(validate_nonempty(y, "project")));
  });
  module.def("round_distribution", [](const Vector& p, int decimal_places) {
    return decimal_distribution(validate_distribution(p, "rounded_policy: p"), decimal_places);
  });
  module.def("weighted_norm",
             [](const Vector& v, const std::optional<Real>& order, const Vector& weights) {
               return weighted_norm(v, order.value_or(Real::infinity()), weights);
             });
  module.def("compute_saddle_value", [](const Table& A, const TemperatureOptions& entropy_weights) {
    return enclose_if_oversized(saddle_value(rows_to_matrix(A), entropy_weights.to_temperatures()));
  });
  module.def("compute_saddle_point", [](const Table& A, const TemperatureOptions& entropy_weights) {
    const MatrixGameSolution solution =
        saddle_point(rows_to_matrix(A), entropy_weights.to_temperatures());
    return enclose_oversized_entries(Table{solution.x, solution.f});
  });
  module.def("compute_matrix_gap", [](const Table& rows, const Vector& x, const Vector& f,
                                      const TemperatureOptions& entropy_weights) {
    const Matrix<Real> A = rows_to_matrix(rows);
    if (x.size() != A.row_count() || f.size() != A.column_count()) {
      throw InputError(fmt::format(
          "matrix_gap: (len(x), len(f)) must equal the shape ({}, {}) of matrix; got ({}, {})",
          A.row_count(), A.column_count(), x.size(), f.size()));
    }
    return matrix_gap(A, validate_distribution(x, "matrix_gap: x"),
                      validate_distribution(f, "matrix_gap: f"), entropy_weights.to_temperatures());
  });
}

}  // namespace nashcert::python
