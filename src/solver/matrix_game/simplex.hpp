#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <type_traits>
#include <vector>

#include "nashcert/number/integer.hpp"
#include "nashcert/number/matrix.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {

using std::size_t;

/// Strategies of a matrix game: weights `x` on the rows and `y` on the columns, each of which sums
/// to `total`.
template <class T>
struct Strategies {
  std::vector<T> x;
  std::vector<T> y;
  T total{};
};

/// The simplex method for matrix games, on doubles (approximate) or Integers (exact).
///
/// With A shifted to be positive, the column player's problem is: maximise sum y subject to
/// A y <= 1 and y >= 0. The row player's strategy is the dual solution. An instance reuses its
/// storage across calls.
template <class T>
class Simplex {
 public:
  /// Returns optimal strategies of `A`, which are approximate if T is double. The reference is
  /// valid until the next call.
  const Strategies<T>& solve_game(const Matrix<T>& A) {
    if (find_saddle_point(A)) return result_;
    load_tableau(A);
    // Dantzig's rule is faster but can cycle on a degenerate game, so Bland's rule replaces it
    // after this many pivots.
    const size_t dantzig_pivot_count = 8 * (m_ + n_);
    for (size_t pivot_count = 0; is_exact || pivot_count < 8 * dantzig_pivot_count; ++pivot_count) {
      if (m_ * n_ > 1000) check_interrupt();
      const std::optional<size_t> column =
          select_entering_column(pivot_count >= dantzig_pivot_count);
      const std::optional<size_t> row = column ? select_leaving_row(*column) : std::nullopt;
      if (!column || !row) break;
      pivot_tableau(*row, *column);
      std::swap(basic_[*row], nonbasic_[*column]);
    }
    read_strategies();
    return result_;
  }

  /// Computes the strategies on the supports of `x` and `y` that give equal payoffs to all actions
  /// in the opponent's support. Returns false unless the supports have equal sizes and the results
  /// are distributions. Actions outside the supports are not checked. This is a warm start: it is
  /// much cheaper than solve_game(), and supports rarely change between sweeps.
  bool equalise_payoffs(const Matrix<T>& A, std::span<const T> x, std::span<const T> y) {
    m_ = A.row_count();
    n_ = A.column_count();
    clear_result();
    for (size_t a = 0; a < m_; ++a) {
      if (x[a] > 0) kernel_rows_.push_back(a);
    }
    for (size_t b = 0; b < n_; ++b) {
      if (y[b] > 0) kernel_columns_.push_back(b);
    }
    const size_t k = kernel_rows_.size();
    if (k == 0 || k != kernel_columns_.size()) return false;
    load_differences(A);
    for (size_t i = 1; i < k; ++i) {
      if (tableau_(i, i) == 0) return false;
      pivot_tableau(i, i);
    }
    return read_equalisers();
  }

  /// Returns the strategies that the last call of solve_game() or equalise_payoffs() computed.
  const Strategies<T>& strategies() const { return result_; }
  /// Returns the common payoff found by the last equalise_payoffs(), multiplied by
  /// strategies().total.
  const T& equalised_payoff() const { return tableau_(0, 0); }

  /// The row and column indices of the last game's square, nonsingular Shapley-Snow kernel.
  const std::vector<size_t>& kernel_rows() const { return kernel_rows_; }
  const std::vector<size_t>& kernel_columns() const { return kernel_columns_; }

 private:
  static constexpr bool is_exact = std::is_same_v<T, Integer>;

  bool find_saddle_point(const Matrix<T>& A) {
    m_ = A.row_count();
    n_ = A.column_count();
    size_t maximin_row = 0;
    const T* maximin = nullptr;
    for (size_t a = 0; a < m_; ++a) {
      const T* min_entry = &*std::ranges::min_element(A.row(a));
      if (maximin == nullptr || *min_entry > *maximin) {
        maximin = min_entry;
        maximin_row = a;
      }
    }
    for (size_t b = 0; b < n_; ++b) {
      size_t a = 0;
      while (a < m_ && A(a, b) <= *maximin) ++a;
      if (a < m_) continue;
      clear_result();
      result_.total = result_.x[maximin_row] = result_.y[b] = 1;
      kernel_rows_.push_back(maximin_row);
      kernel_columns_.push_back(b);
      return true;
    }
    return false;
  }

  void clear_result() {
    result_.x.assign(m_, T());
    result_.y.assign(n_, T());
    kernel_rows_.clear();
    kernel_columns_.clear();
  }

  void load_tableau(const Matrix<T>& A) {
    const auto [min_entry, max_entry] = std::ranges::minmax_element(A);
    tableau_.reshape(m_ + 1, n_ + 1);
    T inverse_range = 1;
    if constexpr (!is_exact) inverse_range = 1 / (*max_entry - *min_entry);
    for (size_t a = 0; a < m_; ++a) {
      for (size_t b = 0; b < n_; ++b) {
        T& entry = tableau_(a, b) = A(a, b);
        entry -= *min_entry;
        if constexpr (!is_exact) entry *= inverse_range;
        entry += 1;
      }
      tableau_(a, n_) = 1;
    }
    std::ranges::fill(tableau_.row(m_), -1);
    tableau_(m_, n_) = 0;
    divisor_ = 1;
    // Variables 0 .. n - 1 are the columns' weights, and the rest are the rows' slacks.
    nonbasic_.resize(n_);
    basic_.resize(m_);
    std::ranges::iota(nonbasic_, 0);
    std::ranges::iota(basic_, n_);
  }

  /// Loads the kernel into the tableau t, as differences from its first row and first column. With
  /// x and y the probabilities of the kernel's remaining rows and columns, the payoff is
  /// t(0, 0) + sum_i x_i t(i, 0) + sum_j t(0, j) y_j + sum_ij x_i t(i, j) y_j, for i, j >= 1.
  void load_differences(const Matrix<T>& A) {
    const size_t k = kernel_rows_.size();
    tableau_.reshape(k, k);
    for (size_t i = 0; i < k; ++i) {
      for (size_t j = 0; j < k; ++j) {
        tableau_(i, j) = A(kernel_rows_[i], kernel_columns_[j]);
        if (j > 0) tableau_(i, j) -= tableau_(i, 0);
      }
      for (size_t j = 0; j < k && i > 0; ++j) tableau_(i, j) -= tableau_(0, j);
    }
    divisor_ = 1;
  }

  bool read_equalisers() {
    if (divisor_ < 0) {
      divisor_ *= -1;
      for (T& entry : tableau_) entry *= -1;
    }
    T& first_row_weight = result_.x[kernel_rows_[0]] = result_.total = divisor_;
    T& first_column_weight = result_.y[kernel_columns_[0]] = divisor_;
    bool are_distributions = true;
    for (size_t i = 1; i < tableau_.row_count(); ++i) {
      are_distributions = are_distributions && tableau_(0, i) >= 0 && tableau_(i, 0) <= 0;
      first_row_weight -= result_.x[kernel_rows_[i]] = tableau_(0, i);
      first_column_weight -= result_.y[kernel_columns_[i]] = -tableau_(i, 0);
    }
    return are_distributions && first_row_weight >= 0 && first_column_weight >= 0;
  }

  static T get_zero_tolerance() {
    if constexpr (is_exact) {
      return 0;
    } else {
      return 1e-14;
    }
  }

  std::optional<size_t> select_entering_column(bool use_bland_rule) const {
    const T threshold = -get_zero_tolerance();
    std::optional<size_t> entering_column;
    for (size_t j = 0; j < n_; ++j) {
      if (!(tableau_(m_, j) < threshold)) continue;
      if (!entering_column || (use_bland_rule ? nonbasic_[j] < nonbasic_[*entering_column]
                                              : tableau_(m_, j) < tableau_(m_, *entering_column)))
        entering_column = j;
    }
    return entering_column;
  }

  std::optional<size_t> select_leaving_row(size_t j) const {
    const T threshold = 100 * get_zero_tolerance();
    std::optional<size_t> leaving_row;
    for (size_t i = 0; i < m_; ++i) {
      if (!(tableau_(i, j) > threshold)) continue;
      if (leaving_row) {
        const auto order = tableau_(i, n_) * tableau_(*leaving_row, j) <=>
                           tableau_(*leaving_row, n_) * tableau_(i, j);
        if (std::is_gt(order) || (std::is_eq(order) && basic_[i] > basic_[*leaving_row])) continue;
      }
      leaving_row = i;
    }
    return leaving_row;
  }

  /// Pivots on the entry (`row_index`, `column_index`). Integer entries share the last pivot as
  /// their denominator, and every division by it is exact (Bareiss elimination).
  void pivot_tableau(size_t row_index, size_t column_index) {
    const std::span<T> pivot_row = tableau_.row(row_index);
    const T pivot = std::exchange(pivot_row[column_index], divisor_);
    if constexpr (!is_exact) {
      const double inverse_pivot = 1 / pivot;
      for (double& entry : pivot_row) entry *= inverse_pivot;
    }
    for (size_t i = 0; i < tableau_.row_count(); ++i) {
      if (i == row_index) continue;
      T* const row = tableau_.row(i).data();
      T factor = std::exchange(row[column_index], T());
      for (size_t j = 0; j < pivot_row.size(); ++j) {
        if constexpr (is_exact) {
          if (j == column_index) continue;
          row[j] *= pivot;
          row[j].subtract_product(factor, pivot_row[j]);
          if (divisor_ != 1) row[j].divide_exactly(divisor_);
        } else {
          row[j] -= factor * pivot_row[j];
        }
      }
      if constexpr (is_exact) row[column_index] = std::move(factor *= -1);
    }
    if constexpr (is_exact) divisor_ = pivot;
  }

  void read_strategies() {
    clear_result();
    for (size_t j = 0; j < n_; ++j) {
      if (nonbasic_[j] < n_) continue;
      kernel_rows_.push_back(nonbasic_[j] - n_);
      result_.x[nonbasic_[j] - n_] = std::max(T(), tableau_(m_, j));
    }
    for (size_t i = 0; i < m_; ++i) {
      if (basic_[i] >= n_) continue;
      kernel_columns_.push_back(basic_[i]);
      result_.y[basic_[i]] = std::max(T(), tableau_(i, n_));
    }
    result_.total = tableau_(m_, n_);
  }

  size_t m_ = 0;
  size_t n_ = 0;
  Matrix<T> tableau_;
  T divisor_{};
  std::vector<size_t> basic_;
  std::vector<size_t> nonbasic_;
  Strategies<T> result_;
  std::vector<size_t> kernel_rows_;
  std::vector<size_t> kernel_columns_;
};

}  // namespace nashcert
