#include "nashcert/zhao/least_squares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "nashcert/linalg/discounted_system.hpp"
#include "nashcert/linalg/sparse_lu.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

using SparseVector = std::map<Index, Real>;

/// An orthogonal basis that is built by exact Gram-Schmidt orthogonalisation, without normalising.
class OrthogonalBasis {
 public:
  explicit OrthogonalBasis(size_t dimension) : entries_by_coordinate_(dimension) {
    rows.column_count = dimension;
  }

  /// Returns the inner products of `v` with the basis vectors whose support overlaps that of `v`.
  SparseVector compute_inner_products(const SparseVector& v) const {
    SparseVector inner_products;
    for (const auto& [coordinate, entry] : v) {
      for (const auto& [row, value] : entries_by_coordinate_[coordinate])
        inner_products[row] += entry * value;
    }
    return inner_products;
  }

  void add_vector(SparseVector v) {
    for (const auto& [row, product] : compute_inner_products(v)) {
      const Real coefficient = product / squared_norms[row];
      rows.for_each_in_row(row, [&](Index i, const Real& entry) { v[i] -= coefficient * entry; });
    }
    std::erase_if(v, [](const auto& entry) { return entry.second.is_zero(); });
    if (v.empty()) return;
    squared_norms.emplace_back();
    for (const auto& [coordinate, entry] : v) {
      entries_by_coordinate_[coordinate].emplace_back(rows.row_count(), entry);
      rows.column_indices.push_back(coordinate);
      rows.values.push_back(entry);
      squared_norms.back() += square(entry);
    }
    rows.end_row();
  }

  /// The basis vectors, one in each row.
  SparseMatrix<Real> rows;
  /// The squared norm of each basis vector.
  Vector squared_norms;

 private:
  std::vector<std::vector<std::pair<Index, Real>>> entries_by_coordinate_;
};

/// Returns phi(a) - phi(0) at one state. Over all a, these vectors span that state's scores psi.
SparseVector compute_feature_difference(const LocalFeatures<Real>& local_features, size_t a) {
  SparseVector difference;
  for (size_t i = 0; i < local_features.coordinates.size(); ++i) {
    Real entry = local_features.phi(a, i) - local_features.phi(0, i);
    if (!entry.is_zero()) difference.emplace(local_features.coordinates[i], std::move(entry));
  }
  return difference;
}

LocalFeatures<Real> express_features_in_basis(const OrthogonalBasis& basis,
                                              const LocalFeatures<Real>& local_features) {
  auto rows = tabulate(local_features.phi.row_count(), [&](size_t a) {
    return basis.compute_inner_products(compute_feature_difference(local_features, a));
  });
  SparseVector support;
  for (const SparseVector& row : rows) support.insert(row.begin(), row.end());
  const auto coordinates = std::ranges::to<std::vector>(std::views::keys(support));
  return {coordinates, {rows.size(), coordinates.size(), [&](size_t a, size_t i) {
                          return rows[a][coordinates[i]];
                        }}};
}

/// The problem of minimising z'F z - 2 b'z subject to z'M z <= W^2, for positive definite F and
/// diagonal M. The minimiser is z(lambda) = (F + lambda M)^-1 b at the smallest lambda >= 0 for
/// which it is feasible.
struct TrustRegionSubproblem {
  struct Point {
    Vector z;
    Real squared_norm;
    /// -(1/2) d(squared_norm) / d(lambda), which is positive.
    Real slope;
  };

  Point solve_shifted_system(const Real& lambda) const {
    SparseMatrix<Real> shifted_F = F;
    for (size_t i = 0; i < b.size(); ++i) shifted_F.values[F.row_offsets[i]] += lambda * M[i];
    SparseLU<Real> factors(shifted_F, elimination_order);
    Vector z = factors.factorise().solve(b);
    const Vector Mz = tabulate(z.size(), [&](size_t i) { return M[i] * z[i]; });
    return {z, dot(z, Mz), dot(Mz, factors.solve(Mz))};
  }

  Vector find_minimiser(const Real& W) const {
    const Real squared_radius = square(W);
    Real lambda;
    Point point = solve_shifted_system(lambda);
    if (surely_at_most(point.squared_norm, squared_radius)) return point.z;
    // Newton's method on 1 / sqrt(z'M z) = 1 / W increases lambda monotonically towards the root.
    for (int step = 0; step < 200 && surely_less(squared_radius, point.squared_norm); ++step) {
      lambda += point.squared_norm / point.slope * (sqrt(point.squared_norm) / W - 1);
      lambda = lambda.to_ball().midpoint();
      point = solve_shifted_system(lambda);
    }
    // z'M z decreases with lambda, so [low_lambda, high_lambda] contains the optimal multiplier if
    // z is feasible at high_lambda, and either low_lambda = 0 or z'M z >= W^2 at low_lambda.
    Real half_width = (abs(point.squared_norm - squared_radius) / point.slope).to_ball().upper();
    for (int attempt = 0; attempt < 12; ++attempt, half_width *= 4) {
      const Real low_lambda = max(0, (lambda - half_width).midpoint());
      const Real high_lambda = (lambda + half_width).midpoint();
      if (surely_at_most(solve_shifted_system(high_lambda).squared_norm, squared_radius) &&
          (surely_at_most(low_lambda, 0) ||
           surely_at_most(squared_radius, solve_shifted_system(low_lambda).squared_norm))) {
        return solve_shifted_system(Real::hull(low_lambda, high_lambda)).z;
      }
    }
    throw TooWide(
        fmt::format("cannot bracket the Lagrange multiplier of ||w|| <= {} near {} at {} bits of "
                    "working precision",
                    format_certified_digits(W), format_certified_digits(lambda), working_bits()));
  }

  /// The matrix of the quadratic term. The first stored entry of each row is its diagonal entry.
  SparseMatrix<Real> F;
  Vector b;
  Vector M;
  std::vector<Index> elimination_order;
};

}  // namespace

Real ScoreRegression::compute_loss(const Features& features, const Vector& w) const {
  const Vector predictions = flatten_table(features.compute_score_products(policy, w));
  return dot(flatten_table(weight), map_elements(predictions, square)) -
         2 * dot(flatten_table(moment), predictions) + second_moment;
}

NormConstrainedLeastSquares::NormConstrainedLeastSquares(const Features& features)
    : features_(features) {
  OrthogonalBasis basis(features.dimension());
  for (size_t s = 0;
       s < features.state_count() && basis.squared_norms.size() < features.dimension(); ++s) {
    check_interrupt();
    for (size_t a = 1; a < features.at(s).phi.row_count(); ++a) {
      basis.add_vector(compute_feature_difference(features.at(s), a));
    }
  }
  reduced_features_ = tabulate(features.state_count(), [&](size_t s) {
    return express_features_in_basis(basis, features.at(s));
  });
  basis_ = basis.rows.transpose();
  metric_ = std::move(basis.squared_norms);
}

Vector NormConstrainedLeastSquares::find_minimiser(const ScoreRegression& regression,
                                                   const Real& W) const {
  const size_t rank = metric_.size();
  if (rank == 0 || W.is_zero()) return Vector(features_.dimension());
  struct StateTerms {
    Matrix<Real> F;
    Vector b;
  };
  const auto state_terms = parallel_tabulate(reduced_features_.size(), 16, [&](size_t s) {
    const Matrix<Real> psi = compute_scores(reduced_features_[s].phi, regression.policy[s]);
    const Matrix<Real> weighted_scores(
        psi.column_count(), psi.row_count(),
        [&](size_t i, size_t a) { return regression.weight[s][a] * psi(a, i); });
    return StateTerms{weighted_scores * psi, regression.moment[s] * psi};
  });
  TrustRegionSubproblem problem{.b = Vector(rank), .M = metric_};
  std::vector<std::vector<std::pair<size_t, size_t>>> terms_by_coordinate(rank);
  for (size_t s = 0; s < state_terms.size(); ++s) {
    for (size_t i = 0; i < state_terms[s].b.size(); ++i) {
      terms_by_coordinate[reduced_features_[s].coordinates[i]].emplace_back(s, i);
      problem.b[reduced_features_[s].coordinates[i]] += state_terms[s].b[i];
    }
  }
  const auto bound_row_length = [&](size_t row) {
    size_t entry_count = 1;
    for (const auto& term : terms_by_coordinate[row])
      entry_count += state_terms[term.first].b.size();
    return entry_count;
  };
  problem.F =
      build_sparse_matrix<Real>(rank, rank, bound_row_length, [&](size_t row, auto& add_entry) {
        add_entry(static_cast<Index>(row), 0);
        for (const auto& [s, i] : terms_by_coordinate[row]) {
          for (size_t j = 0; j < state_terms[s].b.size(); ++j) {
            add_entry(reduced_features_[s].coordinates[j], state_terms[s].F(i, j).to_compact());
          }
        }
      });
  problem.elimination_order = compute_fill_reducing_order(problem.F);
  const Vector z = problem.find_minimiser(W);
  return tabulate(basis_.row_count(), [&](size_t i) { return dot_row(basis_, i, z); });
}

Real NormConstrainedLeastSquares::compute_approximation_error(const ScoreRegression& regression,
                                                              const Real& W) const {
  return max(0, regression.compute_loss(features_, find_minimiser(regression, W)));
}

}  // namespace nashcert
