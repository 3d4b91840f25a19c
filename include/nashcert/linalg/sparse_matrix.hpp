/// @file
/// Sparse matrices in compressed sparse row (CSR) format, and their parallel assembly.

#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "nashcert/linalg/float_kernels.hpp"
#include "nashcert/number/parallel.hpp"
#include "nashcert/support/tabulate.hpp"

namespace nashcert {

/// The index of a state, a graph node or a matrix column.
using Index = std::uint32_t;

/// A sparse matrix in CSR format. No column occurs twice in a row.
template <class T>
struct SparseMatrix {
  /// The number of columns.
  size_t column_count = 0;
  /// The offset of each row's first entry, followed by the number of entries.
  std::vector<size_t> row_offsets{0};
  /// The column index of each entry.
  std::vector<Index> column_indices;
  /// The value of each entry.
  std::vector<T> values;

  /// Returns the number of rows.
  size_t row_count() const { return row_offsets.size() - 1; }
  /// Returns the number of entries stored in a row.
  /// @param row The row index, in [0, row_count()).
  size_t row_length(size_t row) const { return row_offsets[row + 1] - row_offsets[row]; }
  /// Ends a row after its entries have been appended to `column_indices` and `values`.
  void end_row() { row_offsets.push_back(column_indices.size()); }

  /// Iterates over the stored entries of a row.
  /// @param row The index of the row.
  /// @param visit Called as visit(column_index, value).
  template <class Visit>
  void for_each_in_row(size_t row, const Visit& visit) const {
    for (size_t i = row_offsets[row]; i < row_offsets[row + 1]; ++i)
      visit(column_indices[i], values[i]);
  }

  /// Applies a function to each stored value.
  /// @param transform The function to apply.
  /// @return A matrix with the same sparsity pattern and the transformed values.
  template <class Transform>
  auto map_values(const Transform& transform) const {
    return SparseMatrix<std::decay_t<decltype(transform(values[0]))>>{
        column_count, row_offsets, column_indices, map_elements(values, transform)};
  }

  /// Returns a transposed copy.
  SparseMatrix transpose() const {
    SparseMatrix result{row_count(), std::vector<size_t>(column_count + 1), column_indices,
                        std::vector<T>(values.size())};
    for (const Index j : column_indices) ++result.row_offsets[j + 1];
    std::partial_sum(result.row_offsets.begin(), result.row_offsets.end(),
                     result.row_offsets.begin());
    std::vector<size_t> next_offset = result.row_offsets;
    for (Index i = 0; i < row_count(); ++i) {
      for_each_in_row(i, [&](Index j, const T& entry) {
        result.column_indices[next_offset[j]] = i;
        result.values[next_offset[j]++] = entry;
      });
    }
    return result;
  }
};

/// Writes consecutive rows into preallocated CSR storage, and sums entries with the same column.
template <class T>
class SparseRowAccumulator {
 public:
  /// Starts the first row.
  /// @param A The matrix, whose entry arrays must be large enough for all rows to be written.
  /// @param first_offset The offset in those arrays at which writing starts.
  SparseRowAccumulator(SparseMatrix<T>& A, size_t first_offset)
      : column_indices_(A.column_indices.data() + first_offset),
        values_(A.values.data() + first_offset) {
    // The offset at which each column was last stored. operator() ignores an offset that is outside
    // the current row or holds another column, so the array is never cleared.
    thread_local std::vector<Index> offset_by_column;
    if (offset_by_column.size() < A.column_count) offset_by_column.resize(A.column_count);
    offset_by_column_ = offset_by_column.data();
  }

  /// Adds a value to one entry of the current row, and creates that entry if it is not stored.
  /// @param j The column index, below the matrix's `column_count`.
  /// @param entry The value to add.
  void operator()(Index j, T entry) {
    const Index offset = offset_by_column_[j];
    if (offset - row_begin_ < row_end_ - row_begin_ && column_indices_[offset] == j) {
      values_[offset] += entry;
      return;
    }
    offset_by_column_[j] = row_end_;
    column_indices_[row_end_] = j;
    values_[row_end_++] = std::move(entry);
  }

  /// Adds a multiple of a dense row. The current row must receive no entries by operator().
  /// @param factor The scale factor.
  /// @param dense_row One value for each column.
  void add_dense_row(const T& factor, std::span<const T> dense_row) {
    const std::span<T> row(values_ + row_begin_, dense_row.size());
    if (row_end_ == row_begin_) {
      std::iota(column_indices_ + row_begin_, column_indices_ + row_begin_ + dense_row.size(), 0);
      std::ranges::fill(row, T());
      row_end_ += static_cast<Index>(dense_row.size());
    }
    add_scaled_row(row, factor, dense_row.data());
  }

  /// Ends the current row, and returns the number of entries written since construction.
  Index end_row() { return row_begin_ = row_end_; }

 private:
  Index* column_indices_;
  T* values_;
  Index* offset_by_column_;
  Index row_begin_ = 0;
  Index row_end_ = 0;
};

/// Assembles a sparse matrix in parallel.
/// @param row_count The number of rows.
/// @param column_count The number of columns.
/// @param get_max_row_length Returns an upper bound on the number of entries of a row.
/// @param fill_row Called as fill_row(row, accumulator) with a SparseRowAccumulator.
/// @param A A matrix whose storage is reused.
/// @return The assembled matrix.
template <class T, class GetMaxRowLength, class FillRow>
SparseMatrix<T> build_sparse_matrix(size_t row_count, size_t column_count,
                                    const GetMaxRowLength& get_max_row_length,
                                    const FillRow& fill_row, SparseMatrix<T> A = {}) {
  const size_t chunk_size = std::clamp<size_t>(row_count / 4, 32, 256);
  const size_t chunk_count = (row_count + chunk_size - 1) / chunk_size;
  const auto for_each_row_in_chunk = [&](size_t chunk_index, const auto& visit) {
    for (size_t row = chunk_index * chunk_size;
         row < std::min(row_count, (chunk_index + 1) * chunk_size); ++row)
      visit(row);
  };
  std::vector<size_t> chunk_offsets(chunk_count + 1);
  parallel_for(chunk_count, 8, [&](size_t chunk_index) {
    for_each_row_in_chunk(chunk_index, [&](size_t row) {
      chunk_offsets[chunk_index + 1] += std::min<size_t>(get_max_row_length(row), column_count);
    });
  });
  std::partial_sum(chunk_offsets.begin(), chunk_offsets.end(), chunk_offsets.begin());
  A.column_count = column_count;
  A.row_offsets.resize(row_count + 1);
  A.column_indices.resize(chunk_offsets.back());
  A.values.resize(chunk_offsets.back());
  parallel_for(chunk_count, 1, [&](size_t chunk_index) {
    SparseRowAccumulator<T> accumulator(A, chunk_offsets[chunk_index]);
    for_each_row_in_chunk(chunk_index, [&](size_t row) {
      fill_row(row, accumulator);
      A.row_offsets[row + 1] = accumulator.end_row();
    });
  });
  // Compact the storage by removing the unused space after each chunk.
  for (size_t chunk_index = 0; chunk_index < chunk_count; ++chunk_index) {
    const size_t first_offset = A.row_offsets[chunk_index * chunk_size];
    const size_t entry_count = A.row_offsets[std::min(row_count, (chunk_index + 1) * chunk_size)];
    for_each_row_in_chunk(chunk_index, [&](size_t row) { A.row_offsets[row + 1] += first_offset; });
    const size_t source_offset = chunk_offsets[chunk_index];
    if (first_offset == source_offset) continue;
    const auto move_entries = [&](auto* array) {
      std::move(array + source_offset, array + source_offset + entry_count, array + first_offset);
    };
    move_entries(A.column_indices.data());
    move_entries(A.values.data());
  }
  A.column_indices.resize(A.row_offsets.back());
  A.values.resize(A.row_offsets.back());
  return A;
}

}  // namespace nashcert
