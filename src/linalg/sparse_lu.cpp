#include "nashcert/linalg/sparse_lu.hpp"

#include <fmt/format.h>

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <ranges>
#include <span>

#include "nashcert/number/parallel.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

constexpr Index no_parent = std::numeric_limits<Index>::max();

void subtract_product(double& target, double a, double b) { target -= a * b; }

void subtract_product(Real& target, const Real& a, const Real& b) { target.subtract_product(a, b); }

/// Eliminates the first `pivot_count` rows and columns of the row-major m x m frontal matrix
/// `F`. It stores the multipliers below the diagonal, the reciprocal pivots on it, and the Schur
/// complement in the trailing block.
template <class T>
void eliminate_dense_pivots(T* F, size_t m, size_t pivot_count) {
  const auto eliminate_row = [&](size_t i) {
    T* const row = F + i * m;
    const size_t step_count = std::min(i, pivot_count);
    for (size_t k = 0; k < step_count; ++k) {
      const T* const pivot_row = F + k * m;
      const T l = row[k] = row[k] * pivot_row[k];
      for (size_t j = k + 1; j < step_count; ++j) subtract_product(row[j], l, pivot_row[j]);
    }
    size_t k = 0;
    if constexpr (std::is_same_v<T, double>) {
      for (; k + 4 <= step_count; k += 4) {
        const std::array l{row[k], row[k + 1], row[k + 2], row[k + 3]};
        const double* const u = F + k * m;
        for (size_t j = step_count; j < m; ++j)
          row[j] -= l[0] * u[j] + l[1] * u[m + j] + (l[2] * u[2 * m + j] + l[3] * u[3 * m + j]);
      }
    }
    for (; k < step_count; ++k) {
      const T l = row[k];
      for (size_t j = step_count; j < m; ++j) subtract_product(row[j], l, F[k * m + j]);
    }
  };
  for (size_t i = 0; i < pivot_count; ++i) {
    if (i % 16 == 15) check_interrupt();
    eliminate_row(i);
    F[i * m + i] = T(1) / F[i * m + i];
  }
  parallel_for(m - pivot_count, 1 + 200'000 / (pivot_count * m),
               [&](size_t i) { eliminate_row(pivot_count + i); });
}

}  // namespace

template <class T>
std::vector<Index> compute_fill_reducing_order(const SparseMatrix<T>& A) {
  std::vector<Index> order(A.row_count());
  std::ranges::iota(order, 0);
  constexpr size_t max_natural_order_dimension = 24;
  if (A.row_count() <= max_natural_order_dimension) return order;
  constexpr size_t max_entry_count = std::numeric_limits<int>::max() / 4;
  if (A.column_indices.size() > max_entry_count) {
    throw LimitError(
        fmt::format("the matrix is too large for LU factorisation: it has {} stored entries; "
                    "expected at most {}",
                    A.column_indices.size(), max_entry_count));
  }
  std::vector<Eigen::Triplet<float>> triplets;
  triplets.reserve(A.column_indices.size());
  for (const Index i : order)
    A.for_each_in_row(i, [&](Index j, const T&) { triplets.emplace_back(i, j, 1); });
  const auto dimension = static_cast<long>(A.row_count());
  Eigen::SparseMatrix<float> pattern(dimension, dimension);
  pattern.setFromTriplets(triplets.begin(), triplets.end());
  Eigen::AMDOrdering<int>::PermutationType permutation;
  Eigen::AMDOrdering<int>()(pattern, permutation);
  for (Index& k : order) k = static_cast<Index>(permutation.indices()[k]);
  return order;
}

template <class T>
template <class Visit>
void SparseLU<T>::for_each_lower_neighbour(Index k, const Visit& visit) const {
  for (const SparseMatrix<T>* matrix : {&permuted_, &permuted_transpose_}) {
    matrix->for_each_in_row(k, [&](Index i, const T&) {
      if (i < k) visit(i);
    });
  }
}

template <class T>
SparseLU<T>::SparseLU(const SparseMatrix<T>& A, std::vector<Index> elimination_order)
    : elimination_order_(std::move(elimination_order)),
      parent_(A.row_count(), no_parent),
      supernode_child_(parent_),
      offsets_(A.row_count() + 1) {
  const size_t n = A.row_count();
  std::vector<Index> inverse_order(n);
  for (Index k = 0; k < n; ++k) inverse_order[elimination_order_[k]] = k;
  permuted_.column_count = n;
  permuted_.column_indices.reserve(A.column_indices.size());
  permuted_.values.reserve(A.column_indices.size());
  for (const Index row : elimination_order_) {
    A.for_each_in_row(row, [&](Index j, const T& entry) {
      permuted_.column_indices.push_back(inverse_order[j]);
      permuted_.values.push_back(entry);
    });
    permuted_.end_row();
  }
  permuted_transpose_ = permuted_.transpose();

  // Row k of L has an entry at each node on the elimination tree's path from i to k, for every
  // i < k at which entry (k, i) or (i, k) of permuted_ is stored.
  std::vector<Index> last_visiting_row(n, no_parent);
  for (Index k = 0; k < n; ++k) {
    last_visiting_row[k] = k;
    for_each_lower_neighbour(k, [&](Index i) {
      for (; last_visiting_row[i] != k; i = parent_[i]) {
        if (parent_[i] == no_parent) parent_[i] = k;
        factorisation_cost_ += 2.0 * static_cast<double>(++offsets_[i + 1]);
        last_visiting_row[i] = k;
      }
    });
  }
  // Merge nodes into supernodes. For doubles, padding with a few zeros costs less than a separate
  // front.
  for (auto k = static_cast<Index>(n); k-- > 0;) {
    const Index p = parent_[k];
    const size_t padding_allowance = std::is_same_v<T, double> ? offsets_[k + 1] / 5 + 2 : 0;
    if (p == no_parent || supernode_child_[p] != no_parent ||
        offsets_[p + 1] >= offsets_[k + 1] + padding_allowance)
      continue;
    supernode_child_[p] = k;
    offsets_[k + 1] = offsets_[p + 1] + 1;
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
}

/// A supernode: a path in the elimination tree whose columns are eliminated in one dense matrix.
template <class T>
struct SparseLU<T>::Front {
  Index last_pivot = 0;
  Index pivot_count = 1;
  Index first_child = no_parent;
  Index next_sibling = no_parent;
  /// The frontal matrix. It is kept until the parent front has added its Schur complement.
  std::vector<T> matrix{};
};

template <class T>
void SparseLU<T>::eliminate_front(std::vector<Front>& fronts, Index front_index) {
  Front& front = fronts[front_index];
  const auto get_update_indices = [&](Index child_index) {
    const Index k = fronts[child_index].last_pivot;
    return std::span(indices_).subspan(offsets_[k], offsets_[k + 1] - offsets_[k]);
  };
  thread_local std::vector<Index> front_indices;
  thread_local std::vector<Index> scratch_indices;
  front_indices.clear();
  for (Index k = front.last_pivot; k != no_parent; k = supernode_child_[k]) {
    for (const SparseMatrix<T>* matrix : {&permuted_, &permuted_transpose_}) {
      matrix->for_each_in_row(k, [&](Index j, const T&) {
        if (j > k) front_indices.push_back(j);
      });
    }
    front_indices.push_back(k);
  }
  std::ranges::sort(front_indices);
  front_indices.erase(std::ranges::unique(front_indices).begin(), front_indices.end());
  for (Index c = front.first_child; c != no_parent; c = fronts[c].next_sibling) {
    scratch_indices.clear();
    std::ranges::set_union(front_indices, get_update_indices(c),
                           std::back_inserter(scratch_indices));
    front_indices.swap(scratch_indices);
  }
  const size_t m = front_indices.size();
  const auto get_local_index = [&](Index j) {
    return static_cast<Index>(std::ranges::lower_bound(front_indices, j) - front_indices.begin());
  };

  std::vector<T>& F = front.matrix;
  F.resize(m * m);
  for (size_t i = 0; i < front.pivot_count; ++i) {
    const Index k = front_indices[i];
    permuted_.for_each_in_row(k, [&](Index j, const T& entry) {
      if (j >= k) F[i * m + get_local_index(j)] = entry;
    });
    permuted_transpose_.for_each_in_row(k, [&](Index j, const T& entry) {
      if (j > k) F[get_local_index(j) * m + i] = entry;
    });
  }
  for (Index c = front.first_child; c != no_parent; c = fronts[c].next_sibling) {
    const std::vector<T> child_matrix = std::move(fronts[c].matrix);
    const size_t child_pivot_count = fronts[c].pivot_count;
    scratch_indices.clear();
    std::ranges::transform(get_update_indices(c), std::back_inserter(scratch_indices),
                           get_local_index);
    for (size_t i = 0; i < scratch_indices.size(); ++i) {
      const T* const update_row =
          &child_matrix[(child_pivot_count + i) * (child_pivot_count + scratch_indices.size()) +
                        child_pivot_count];
      for (size_t j = 0; j < scratch_indices.size(); ++j)
        F[scratch_indices[i] * m + scratch_indices[j]] += update_row[j];
    }
  }
  eliminate_dense_pivots(F.data(), m, front.pivot_count);
  for (size_t i = 0; i < front.pivot_count; ++i) {
    const Index k = front_indices[i];
    inverse_pivot_[k] = std::move(F[i * m + i]);
    for (size_t j = i + 1, p = offsets_[k]; j < m; ++j, ++p) {
      indices_[p] = front_indices[j];
      lower_[p] = std::move(F[j * m + i]);
      upper_[p] = std::move(F[i * m + j]);
    }
  }
  if (m == front.pivot_count) F = {};
}

// The multifrontal method (Duff and Reid). Fronts in disjoint subtrees are independent, so they
// are eliminated in parallel.
template <class T>
SparseLU<T>& SparseLU<T>::factorise() {
  const size_t n = elimination_order_.size();
  indices_.resize(offsets_[n]);
  lower_.resize(offsets_[n]);
  upper_.resize(offsets_[n]);
  inverse_pivot_.resize(n);
  // In `fronts`, each parent precedes its children.
  std::vector<Front> fronts;
  std::vector<Index> front_by_node(n);
  std::vector<Index> parent_front;
  std::vector<size_t> subtree_nonzero_count;
  for (auto k = static_cast<Index>(n); k-- > 0;) {
    const Index p = parent_[k];
    if (p != no_parent && supernode_child_[p] == k) {
      ++fronts[front_by_node[k] = front_by_node[p]].pivot_count;
    } else {
      front_by_node[k] = static_cast<Index>(fronts.size());
      fronts.push_back({k});
      parent_front.push_back(p == no_parent ? p : front_by_node[p]);
      subtree_nonzero_count.push_back(0);
      if (p != no_parent)
        fronts.back().next_sibling =
            std::exchange(fronts[front_by_node[p]].first_child, front_by_node[k]);
    }
    subtree_nonzero_count[front_by_node[k]] += offsets_[k + 1] - offsets_[k];
  }
  for (size_t f = fronts.size(); f-- > 0;) {
    if (parent_front[f] != no_parent)
      subtree_nonzero_count[parent_front[f]] += subtree_nonzero_count[f];
  }
  // If the factors have more than 20,000 entries, each maximal subtree with less than 1/6 of them
  // is a parallel task. Task 0 holds all other fronts, and runs last.
  std::vector<std::vector<Index>> tasks(1);
  std::vector<size_t> task_by_front(fronts.size());
  for (Index f = 0; f < fronts.size(); ++f) {
    if (offsets_[n] > 20'000 && subtree_nonzero_count[f] < offsets_[n] / 6) {
      task_by_front[f] = parent_front[f] == no_parent ? 0 : task_by_front[parent_front[f]];
      if (task_by_front[f] == 0) {
        task_by_front[f] = tasks.size();
        tasks.emplace_back();
      }
    }
    tasks[task_by_front[f]].push_back(f);
  }
  const auto run_task = [&](size_t task_index) {
    for (const Index f : std::views::reverse(tasks[task_index])) {
      if (f % 64 == 63) check_interrupt();
      eliminate_front(fronts, f);
    }
  };
  parallel_for(tasks.size() - 1, 1, [&](size_t task_index) { run_task(task_index + 1); });
  run_task(0);
  return *this;
}

template <class T>
std::vector<T> SparseLU<T>::solve(const std::vector<T>& b) const {
  const size_t n = elimination_order_.size();
  std::vector<T> y(n);
  for (size_t k = 0; k < n; ++k) y[k] = b[elimination_order_[k]];
  for (size_t k = 0; k < n; ++k) {
    for (size_t p = offsets_[k]; p < offsets_[k + 1]; ++p)
      subtract_product(y[indices_[p]], lower_[p], y[k]);
  }
  for (size_t k = n; k-- > 0;) {
    T remainder = std::move(y[k]);
    for (size_t p = offsets_[k]; p < offsets_[k + 1]; ++p)
      subtract_product(remainder, upper_[p], y[indices_[p]]);
    y[k] = remainder * inverse_pivot_[k];
  }
  std::vector<T> x(n);
  for (size_t k = 0; k < n; ++k) x[elimination_order_[k]] = std::move(y[k]);
  return x;
}

template std::vector<Index> compute_fill_reducing_order(const SparseMatrix<double>&);
template std::vector<Index> compute_fill_reducing_order(const SparseMatrix<Real>&);
template class SparseLU<double>;
template class SparseLU<Real>;

}  // namespace nashcert
