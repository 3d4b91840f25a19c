// The gradient, Fisher matrix and natural gradient in the parameters of a policy.
#pragma once

#include "nashcert/linalg/dense_inverse.hpp"
#include "score_model.hpp"
#include "tabular_formulas.hpp"

namespace nashcert::evaluation {

/// The formulas of PolicyGradient at one stage of the Cascade.
template <class T>
class ScoreFormulas {
 public:
  using Values = std::vector<T>;

  ScoreFormulas(PairSolution<T>& pair, ScoreModel& model)
      : pair_(pair), model_(model), J_(model.J.entries), rows_(pair, model.player) {}

  /// Returns J' times the gradient in the logits.
  Values compute_gradient() {
    return multiply_transposed_jacobian(compute_logit_gradient(pair_, model_.player));
  }

  /// Returns F v = J' [d pi (psi . v)].
  Values multiply_fisher(const Values& v) {
    Values terms = compute_score_products(v);
    const T normaliser = pair_.compute_normaliser();
    rows_.for_each_visited_row([&](size_t row, std::span<const T> pi, size_t offset) {
      const T d = rows_.get_occupancy(row) / normaliser;
      for (size_t a = 0; a < pi.size(); ++a) terms[offset + a] = d * pi[a] * terms[offset + a];
    });
    return multiply_transposed_jacobian(terms);
  }

  /// Returns F = sum_s d(s) sum_a pi(a | s) psi(s, a) psi(s, a)'.
  Matrix<T> compute_fisher() {
    Matrix<T> F(J_.column_count, J_.column_count);
    for_each_score_block([&](const ScoreBlock& block) {
      const auto& [coordinates, psi, weights] = block;
      const Matrix<T> weighted_psi(psi.row_count(), psi.column_count(),
                                   [&](size_t i, size_t k) { return weights[i] * psi(i, k); });
      const Matrix<T> product = multiply_transposed(weighted_psi, psi);
      for (size_t j = 0; j < coordinates.size(); ++j) {
        for (size_t k = j; k < coordinates.size(); ++k)
          F(coordinates[j], coordinates[k]) += product(j, k);
      }
    });
    for (size_t j = 0; j < F.row_count(); ++j) {
      for (size_t k = 0; k < j; ++k) F(j, k) = F(k, j);
    }
    return F;
  }

  /// Returns (F + damping I)^+ gradient.
  Values compute_natural_gradient() {
    if (!model_.damping.is_zero()) return solve_damped_system(compute_gradient());
    if (model_.is_tabular) return compute_logit_natural_gradient(pair_, model_.player);
    return apply_pseudo_inverse(compute_gradient());
  }

  /// Returns E_{s ~ d, a ~ pi} (w . psi - Abar)^2 at w = natural gradient / normaliser.
  T compute_approximation_error() {
    const T normaliser = pair_.compute_normaliser();
    if (model_.is_tabular && model_.damping.is_zero()) return 0;
    const Values predictions = compute_score_products(compute_natural_gradient());
    const Values Abar = compute_row_advantages(pair_, model_.player, rows_);
    Values row_losses(rows_.size());
    rows_.for_each_visited_row([&](size_t row, std::span<const T> pi, size_t offset) {
      for (size_t a = 0; a < pi.size(); ++a) {
        const T error = predictions[offset + a] / normaliser - Abar[offset + a];
        row_losses[row] += rows_.get_occupancy(row) * pi[a] * error * error;
      }
    });
    return sum_entries(row_losses) / normaliser;
  }

 private:
  /// The scores of consecutive rows of the policy, on the parameters that those rows depend on.
  struct ScoreBlock {
    /// The indices of the parameters, in increasing order.
    std::vector<Index> coordinates;
    /// A row for each action, and a column for each coordinate.
    Matrix<T> psi;
    /// d(s) pi(a | s) for each action.
    Values weights;
  };

  Values multiply_transposed_jacobian(const Values& y) {
    const auto get_entry = model_.make_entry_reader<T>();
    Values product(J_.column_count);
    for (size_t i = 0; i < y.size(); ++i) {
      if (is_exact_zero(y[i])) continue;
      for (size_t j = J_.row_offsets[i]; j < J_.row_offsets[i + 1]; ++j)
        product[J_.column_indices[j]] += get_entry(j) * y[i];
    }
    return product;
  }

  /// Returns psi(s, a) . v at the visited states, and 0 elsewhere.
  Values compute_score_products(const Values& v) {
    const auto get_entry = model_.make_entry_reader<T>();
    Values products(J_.row_count());
    rows_.for_each_visited_row([&](size_t, std::span<const T> pi, size_t offset) {
      const std::span<T> row = std::span(products).subspan(offset, pi.size());
      for (size_t a = 0; a < pi.size(); ++a) {
        const size_t first = J_.row_offsets[offset + a];
        row[a] = sum_products(
            J_.row_length(offset + a),
            [&](size_t j) -> decltype(auto) { return get_entry(first + j); },
            [&](size_t j) -> const T& { return v[J_.column_indices[first + j]]; });
      }
      const T mean = compute_dot(pi, row);
      for (T& product : row) product = product - mean;
    });
    return products;
  }

  /// Returns the scores of the visited rows from `first_row` to `end_row` - 1.
  ScoreBlock compute_score_block(size_t first_row, size_t end_row, const T& normaliser) {
    const auto get_entry = model_.make_entry_reader<T>();
    const size_t first_action = rows_.get_offset(first_row);
    const size_t end_action = end_row < rows_.size() ? rows_.get_offset(end_row) : J_.row_count();
    std::vector<Index> coordinates;
    for (size_t j = J_.row_offsets[first_action]; j < J_.row_offsets[end_action]; ++j) {
      if (const Index k = J_.column_indices[j];
          local_indices_[k] >= coordinates.size() || coordinates[local_indices_[k]] != k) {
        local_indices_[k] = static_cast<Index>(coordinates.size());
        coordinates.push_back(k);
      }
    }
    std::ranges::sort(coordinates);
    for (Index k = 0; k < coordinates.size(); ++k) local_indices_[coordinates[k]] = k;
    Matrix<T> psi(end_action - first_action, coordinates.size());
    Values weights(psi.row_count());
    parallel_for(
        end_row - first_row, 1 + task_size<T> / (1 + 8 * coordinates.size()), [&](size_t i) {
          const size_t row = first_row + i;
          if (!rows_.is_visited(row)) return;
          const std::span<const T> pi = rows_.get_distribution(row);
          const size_t offset = rows_.get_offset(row) - first_action;
          Values mean(coordinates.size());
          for (size_t a = 0; a < pi.size(); ++a) {
            weights[offset + a] = rows_.get_occupancy(row) / normaliser * pi[a];
            const size_t first = J_.row_offsets[first_action + offset + a];
            for (size_t j = first; j < first + J_.row_length(first_action + offset + a); ++j) {
              const Index k = local_indices_[J_.column_indices[j]];
              psi(offset + a, k) += get_entry(j);
              mean[k] += pi[a] * get_entry(j);
            }
          }
          for (size_t k = 0; k < mean.size(); ++k) {
            for (size_t a = 0; a < pi.size() && !is_exact_zero(mean[k]); ++a)
              psi(offset + a, k) = psi(offset + a, k) - mean[k];
          }
        });
    return {std::move(coordinates), std::move(psi), std::move(weights)};
  }

  /// Calls `visit` for blocks that cover all rows. A block has many rows if J is dense, so that its
  /// product is one large matrix product, and one row if J is sparse.
  template <class Visit>
  void for_each_score_block(const Visit& visit) {
    const T normaliser = pair_.compute_normaliser();
    const bool is_dense = 4 * J_.values.size() > J_.row_count() * J_.column_count;
    const size_t block_size = is_dense ? 64 : 1;
    local_indices_.resize(J_.column_count);
    for (size_t row = 0; row < rows_.size(); row += block_size) {
      check_interrupt();
      visit(compute_score_block(row, std::min(row + block_size, rows_.size()), normaliser));
    }
  }

  /// Returns the matrix Psi with the rows sqrt(d(s) pi(a | s)) psi(s, a), so that F = Psi' Psi.
  SparseMatrix<double> estimate_weighted_scores() {
    SparseMatrix<double> Psi{J_.column_count};
    for_each_score_block([&](const ScoreBlock& block) {
      for (size_t i = 0; i < block.weights.size(); ++i) {
        const double factor = std::sqrt(std::max(estimate_midpoint(block.weights[i]), 0.0));
        Psi.column_indices.append_range(block.coordinates);
        for (const T& entry : block.psi.row(i))
          Psi.values.push_back(factor * estimate_midpoint(entry));
        Psi.end_row();
      }
    });
    return Psi;
  }

  /// Since F is positive semidefinite, the error is at most the 2-norm of the residual over the
  /// damping. A damping that is too small for float64 is handled by inverting the matrix.
  Values solve_damped_system(const Values& g) {
    const SparseMatrix<double> Psi = estimate_weighted_scores();
    const double trace =
        std::ranges::fold_left(Psi.values, 0.0, [](double sum, double x) { return sum + x * x; });
    if (!(model_.damping.estimate() > std::max(1e-12 * trace, 1e-100))) {
      Matrix<Real> A = compute_real_fisher();
      for (size_t k = 0; k < A.row_count(); ++k) A(k, k) += model_.damping;
      return enclose_entries<T>(invert_matrix(A) * to_reals(g));
    }
    const auto solve_floats = make_damped_solver(Psi, model_.damping.estimate());
    const auto solve_approximately = [&](const Values& b, double log2_tolerance) {
      const T scale = remove_radius(compute_sup_norm(b));
      const Values w = to_points<T>(
          solve_floats(map_elements(b, [&](const T& x) { return estimate_midpoint(x / scale); }),
                       std::max(std::exp2(log2_tolerance), 1e-14)));
      return map_elements(w, [&](const T& x) { return scale * x; });
    };
    const T damping(model_.damping);
    const auto compute_residual = [&](const Values& w) {
      const Values Fw = multiply_fisher(w);
      return compute_entries(w.size(), [&](size_t k) { return g[k] - Fw[k] - damping * w[k]; });
    };
    const auto compute_norm = [](const Values& v) { return compute_sup_norm(v); };
    const auto [w, residual] = refine_solution<T>(
        {Values(g.size()), g},
        as_real(compute_norm(g)).estimate_log2() + pair_.tolerance().log2_residual,
        solve_approximately, compute_residual, compute_norm);
    const T error(sqrt(squared_norm(to_reals(residual)).upper()) / model_.damping);
    return map_elements(w, [&](const T& x) { return add_error(x, error); });
  }

  /// Returns F^+ g = R' (R F R')^-1 R g, where the rows of R are a basis of the range of F. That
  /// range depends only on J and on which actions have positive weight.
  Values apply_pseudo_inverse(const Values& g) {
    const std::optional<Matrix<Real>>& basis =
        model_.get_range_basis([&] { return find_action_pairs(); });
    if (!basis) return enclose_entries<T>(invert_matrix(compute_real_fisher()) * to_reals(g));
    if (basis->row_count() == 0) return Values(g.size());
    const Matrix<Real> R(basis->row_count(), g.size(),
                         [&](size_t i, size_t k) { return (*basis)(i, k).to_ball(); });
    const Matrix<Real> inverse = invert_matrix(R * compute_real_fisher() * R.transpose());
    return enclose_entries<T>((inverse * (R * to_reals(g))) * R);
  }

  /// Pairs the first action of positive weight in each row of the policy with each later one.
  std::vector<std::pair<size_t, size_t>> find_action_pairs() const {
    std::vector<std::pair<size_t, size_t>> pairs;
    for (size_t row = 0; row < rows_.size(); ++row) {
      const std::span<const T> pi = rows_.get_distribution(row);
      std::optional<size_t> first_action;
      for (size_t a = 0; a < pi.size() && rows_.is_visited(row); ++a) {
        if (is_exact_zero(pi[a])) continue;
        if (first_action) pairs.emplace_back(*first_action, rows_.get_offset(row) + a);
        first_action = first_action.value_or(rows_.get_offset(row) + a);
      }
    }
    return pairs;
  }

  Matrix<Real> compute_real_fisher() {
    require_invertible_size(J_.column_count);
    const Matrix<T> F = compute_fisher();
    return {F.row_count(), F.row_count(),
            [&](size_t j, size_t k) -> Real { return as_real(F(j, k)); }};
  }

  static Vector to_reals(const Values& v) {
    return map_elements(v, [](const T& x) { return as_real(x); });
  }

  PairSolution<T>& pair_;
  ScoreModel& model_;
  const SparseMatrix<double>& J_;
  PolicyRows<T> rows_;
  /// The column of each parameter in the current ScoreBlock. Other entries are stale.
  std::vector<Index> local_indices_;
};

}  // namespace nashcert::evaluation
