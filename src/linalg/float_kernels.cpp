#include "nashcert/linalg/float_kernels.hpp"

#include <cstring>

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
#define NASHCERT_TARGET_CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define NASHCERT_TARGET_CLONES
#endif

namespace nashcert {
namespace {

constexpr std::size_t lane_count = 8;
using Lanes = double __attribute__((vector_size(lane_count * sizeof(double))));

/// Sums `count` terms. add_vector(sums, i) adds terms i to i + 7, and get_term(i) returns one
/// term. A term passes through at most count / 16 + 1 additions in its lane, 4 in the reduction
/// across lanes, and 7 in the scalar remainder loop.
template <class AddVector, class GetTerm>
[[gnu::always_inline]] inline double sum_in_lanes(std::size_t count, const AddVector& add_vector,
                                                  const GetTerm& get_term) {
  Lanes even_sums{};
  Lanes odd_sums{};
  std::size_t i = 0;
  for (; i + 2 * lane_count <= count; i += 2 * lane_count) {
    add_vector(even_sums, i);
    add_vector(odd_sums, i + lane_count);
  }
  if (i + lane_count <= count) {
    add_vector(even_sums, i);
    i += lane_count;
  }
  even_sums += odd_sums;
  double total = ((even_sums[0] + even_sums[4]) + (even_sums[2] + even_sums[6])) +
                 ((even_sums[1] + even_sums[5]) + (even_sums[3] + even_sums[7]));
  for (; i < count; ++i) total += get_term(i);
  return total;
}

[[gnu::always_inline]] inline void load_lanes(Lanes& destination, const double* source) {
  std::memcpy(&destination, source, sizeof destination);
}

NASHCERT_TARGET_CLONES void multiply_rows_simd(const double* rows, const double* v,
                                               std::size_t column_count, double* product,
                                               std::size_t row_count) {
  for (std::size_t row = 0; row < row_count; ++row, rows += column_count) {
    const auto add_vector = [&](Lanes& sums, std::size_t i) __attribute__((always_inline)) {
      Lanes left;
      Lanes right;
      load_lanes(left, rows + i);
      load_lanes(right, v + i);
      sums += left * right;
    };
    product[row] =
        sum_in_lanes(column_count, add_vector, [&](std::size_t i) { return rows[i] * v[i]; });
  }
}

NASHCERT_TARGET_CLONES void add_scaled_row_simd(double* __restrict sum, double factor,
                                                const double* __restrict row,
                                                std::size_t column_count) {
  for (std::size_t i = 0; i < column_count; ++i) sum[i] += factor * row[i];
}

NASHCERT_TARGET_CLONES RowSummary summarise_row_simd(const double* row, std::size_t column_count) {
  Lanes lane_minima = Lanes{} + 1;
  double min_entry = 1;
  const auto add_vector = [&](Lanes& sums, std::size_t i) __attribute__((always_inline)) {
    Lanes entries;
    load_lanes(entries, row + i);
    lane_minima = entries < lane_minima ? entries : lane_minima;
    sums += entries;
  };
  const double sum = sum_in_lanes(column_count, add_vector, [&](std::size_t i) {
    min_entry = std::min(min_entry, row[i]);
    return row[i];
  });
  for (std::size_t lane = 0; lane < lane_count; ++lane)
    min_entry = std::min<double>(min_entry, +lane_minima[lane]);
  return {sum, min_entry};
}

}  // namespace

void multiply_rows(const double* rows, std::span<const double> v, std::span<double> product) {
  multiply_rows_simd(rows, v.data(), v.size(), product.data(), product.size());
}

void add_scaled_row(std::span<double> sum, double factor, const double* row) {
  add_scaled_row_simd(sum.data(), factor, row, sum.size());
}

RowSummary summarise_row(std::span<const double> row) {
  return summarise_row_simd(row.data(), row.size());
}

}  // namespace nashcert
