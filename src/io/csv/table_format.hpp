#pragma once

#include "nashcert/io/csv.hpp"
#include "nashcert/io/game_file.hpp"

/// The CSV table format of the Python package sGameSolver has a row for each state and joint
/// action, and a row named "delta" that contains the discount factors.
///
/// Its numbers are float64 values. If a number is not exactly representable, the writer adds the
/// columns exact_u and exact_to_state, which sGameSolver ignores. The reader uses an exact cell
/// only if it rounds to the corresponding float cell, so an edit of the float cell takes effect.
namespace nashcert {

/// Returns true if `row` is not a comment, and has a cell "state" and a cell with the prefix "u_".
/// The prefix "a_" also suffices if `row` is not the header of a transition table.
bool is_table_header(const CsvRow& row);

/// Builds the game of `document`, in which some row must satisfy is_table_header. Throws InputError
/// if the table is malformed or not zero-sum.
Game read_csv_table(CsvDocument& document, const ReadOptions& options);

/// Unlike version 1, version 2 percent-encodes labels. It also requires the column `exact_to_state`
/// to be filled if a termination probability is small enough to be a rounding error.
inline constexpr std::string_view table_format = "nashcert-table/2";
inline constexpr std::string_view table_format_v1 = "nashcert-table/1";

/// Encodes as %XX each byte of `name` that the reader would trim or interpret as syntax, and then
/// applies escape_formula. If `is_state` is true, the to_state delimiters are also encoded.
std::string escape_table_label(std::string_view name, bool is_state);
/// Returns `text` with each escape %XX replaced by the byte whose hexadecimal value is XX.
std::string unescape_table_label(std::string_view text);

/// Returns true if `missing_mass`, which is 1 minus the sum of `outcomes`, may be a rounding error.
bool may_be_rounding_error(std::span<const Outcome> outcomes, const Real& missing_mass);

}  // namespace nashcert
