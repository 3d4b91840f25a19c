// The quantities of a request's policy pair, as the tables of an Answer.

#pragma once

#include "nashcert/oracle/reference_solution.hpp"

namespace nashcert {

/// Returns the evaluation of the policies of `request`. On a small game, its numbers are exact
/// wherever their fractions stay short.
PairEvaluation make_pair_evaluation(const Game& game, const OracleRequest& request, int digits);

/// Splits the concatenated `entries` of `quantity` into the rows of its table.
Table split_into_rows(const Game& game, Quantity quantity, Vector entries);

/// Returns the table of `quantity`, which is neither a policy, a guarantee nor a gap. `evaluation`
/// is the result of make_pair_evaluation() for `request` and `digits`.
Table compute_pair_table(const PairEvaluation& evaluation, const OracleRequest& request,
                         Quantity quantity, int digits);

/// Returns the value or q at each of the first `step_count` steps of a finite horizon. The values
/// at the step after the last are the terminal values.
Table compute_pair_step_tables(const PairEvaluation& evaluation, Quantity quantity,
                               size_t step_count);

}  // namespace nashcert
