/// @file
/// A dense matrix of any entry type.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace nashcert {

using std::size_t;

/// A dense row-major matrix. Its iterators cover all entries, row by row.
template <class T>
class Matrix {
 public:
  /// Constructs a 0 x 0 matrix.
  Matrix() = default;
  /// Constructs a matrix of value-initialised entries.
  /// @param row_count The number of rows.
  /// @param column_count The number of columns.
  Matrix(size_t row_count, size_t column_count)
      : row_count_(row_count), column_count_(column_count), entries_(row_count * column_count) {}
  /// Constructs a matrix from a function of the indices.
  /// @param row_count The number of rows.
  /// @param column_count The number of columns.
  /// @param compute_entry Returns entry (i, j). It is called in row-major order.
  template <class ComputeEntry>
  Matrix(size_t row_count, size_t column_count, const ComputeEntry& compute_entry)
      : Matrix(row_count, column_count) {
    for (size_t i = 0; i < row_count; ++i) {
      for (size_t j = 0; j < column_count; ++j) (*this)(i, j) = compute_entry(i, j);
    }
  }

  /// Changes the shape and reuses the storage. The entries' values are then unspecified.
  /// @param row_count The new number of rows.
  /// @param column_count The new number of columns.
  void reshape(size_t row_count, size_t column_count) {
    row_count_ = row_count;
    column_count_ = column_count;
    if (entries_.size() < size()) entries_.resize(size());
  }

  /// Returns the number of rows.
  size_t row_count() const { return row_count_; }
  /// Returns the number of columns.
  size_t column_count() const { return column_count_; }
  /// Returns the number of entries.
  size_t size() const { return row_count_ * column_count_; }
  /// Accesses an entry for reading or writing.
  /// @param i The row index, in [0, row_count()).
  /// @param j The column index, in [0, column_count()).
  /// @return A reference to the entry. The indices are not checked.
  T& operator()(size_t i, size_t j) { return entries_[i * column_count_ + j]; }
  /// Accesses an entry for reading.
  /// @param i The row index, in [0, row_count()).
  /// @param j The column index, in [0, column_count()).
  /// @return A reference to the entry. The indices are not checked.
  const T& operator()(size_t i, size_t j) const { return entries_[i * column_count_ + j]; }
  /// Returns a mutable view of a row.
  /// @param i The row index, in [0, row_count()). It is not checked.
  /// @return The column_count() entries of the row.
  std::span<T> row(size_t i) { return {begin() + i * column_count_, column_count_}; }
  /// Returns a read-only view of a row.
  /// @param i The row index, in [0, row_count()). It is not checked.
  /// @return The column_count() entries of the row.
  std::span<const T> row(size_t i) const { return {begin() + i * column_count_, column_count_}; }
  /// Returns a view of all entries in row-major order.
  std::span<const T> entries() const { return {begin(), size()}; }
  /// Returns a pointer to the first entry.
  T* begin() { return entries_.data(); }
  /// Returns a pointer past the last entry.
  T* end() { return begin() + size(); }
  /// Returns a read-only pointer to the first entry.
  const T* begin() const { return entries_.data(); }
  /// Returns a read-only pointer past the last entry.
  const T* end() const { return begin() + size(); }

  /// Returns a transposed copy.
  Matrix transpose() const {
    return Matrix(column_count_, row_count_, [&](size_t i, size_t j) { return (*this)(j, i); });
  }

 private:
  size_t row_count_ = 0;
  size_t column_count_ = 0;
  std::vector<T> entries_;
};

}  // namespace nashcert
