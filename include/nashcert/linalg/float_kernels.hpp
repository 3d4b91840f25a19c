/// @file
/// SIMD kernels for dense float64 rows.
///
/// They use the processor's widest vector instructions. The order of operations is fixed, so
/// results are bit-identical on every processor.

#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

namespace nashcert {

/// Bounds the depth of these kernels' summation tree, for rounding-error analysis.
/// @param term_count The number of terms in the sum.
/// @return The maximum number of additions that one term passes through.
inline std::size_t bound_summation_depth(std::size_t term_count) {
  return std::min(term_count, term_count / 16 + 12);
}

/// Computes a dense matrix-vector product.
/// @param rows The row-major matrix, with product.size() rows and v.size() columns.
/// @param v The vector.
/// @param product Receives the product.
void multiply_rows(const double* rows, std::span<const double> v, std::span<double> product);

/// Computes sum += factor * row.
/// @param sum The accumulator.
/// @param factor The scale factor.
/// @param row An array of sum.size() entries that does not overlap `sum`.
void add_scaled_row(std::span<double> sum, double factor, const double* row);

/// The sum and the minimum of a row.
struct RowSummary {
  /// The sum of the entries. It is NaN if an entry is NaN.
  double sum;
  /// The minimum of 1 and the entries. NaN entries are ignored.
  double min_entry;
};

/// Summarises a row in one pass.
/// @param row The entries.
/// @return Their sum and their minimum.
RowSummary summarise_row(std::span<const double> row);

}  // namespace nashcert
