/// @file
/// The error of one quantity of an answer, with the expected and received entries behind it.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "nashcert/io/answer.hpp"

namespace nashcert {

/// One entry of an answer's table, beside its certified reference value.
struct ComparedEntry {
  /// The row of the table, which is `step * state_count + state`.
  size_t row = 0;
  /// The index within the row: an action, a joint action in row-major order, or 0 for a value.
  size_t column = 0;
  /// The certified reference value.
  Real expected;
  /// The value in the answer.
  Real received;

  /// Returns `received - expected`, which is 0 if both are the same infinity.
  Real compute_difference() const;
};

/// The error of one quantity relative to the reference solution.
struct Discrepancy {
  /// The maximum size of `entries`.
  static constexpr size_t max_listed_entries = 10;

  /// The quantity that was compared.
  Quantity quantity = Quantity::value;
  /// The largest absolute difference or, for an unregularised optimal policy, the exploitability.
  /// It includes the magnitude of any normalisation or clipping of the policy.
  Real error;
  /// The index of the state at which `error` is attained.
  size_t worst_state = 0;
  /// If `error` is an exploitability, the opponent's best-response action at `worst_state`.
  std::optional<size_t> best_deviation;
  /// In a finite-horizon game, the step at which `error` is attained.
  size_t worst_step = 0;
  /// All compared entries in table order if there are at most `max_listed_entries`. Otherwise the
  /// entries with the largest errors, in decreasing order of error.
  std::vector<ComparedEntry> entries;
  /// The number of entries from which `entries` was selected.
  size_t entry_count = 0;
  /// Whether `error` is an exploitability. Each of `entries` then holds the optimal value of a
  /// state as `expected`, and the policy's value against a best response as `received`.
  bool is_exploitability = false;

  /// Sets `entries` and `entry_count`.
  /// @param row_errors The largest error in each row of the table.
  /// @param get_rows Maps a row index to the expected row and the received row.
  /// @param first_row The ComparedEntry::row of the row with index 0.
  void select_entries(const Vector& row_errors,
                      const std::function<std::pair<RealSpan, RealSpan>(size_t)>& get_rows,
                      size_t first_row = 0);
};

/// Compares two tables entry by entry.
/// @param quantity The quantity that the tables hold.
/// @param actual_table The table to test, with at least as many rows as `expected_table`.
/// @param expected_table The reference values.
/// @return The largest absolute difference, the row that attains it, and the selected entries.
Discrepancy compute_max_difference(Quantity quantity, const Table& actual_table,
                                   const Table& expected_table);

/// Returns the largest Discrepancy::error, or 0 if there are no discrepancies.
/// @param discrepancies The errors of an answer's quantities.
Real compute_max_error(const std::vector<Discrepancy>& discrepancies);

/// Formats a number as a decimal, for comparison with a solver's floating-point output.
/// @param x The number.
/// @param digit_count The maximum number of significant digits.
/// @return The certified digits of `x`, without trailing zeros and never as a fraction.
std::string format_plain_decimal(const Real& x, int digit_count = 6);

}  // namespace nashcert
