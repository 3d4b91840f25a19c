// The parts of a failure report that `compare` and `conform` share.

#pragma once

#include <string>

#include "nashcert/oracle/diagnosis.hpp"
#include "nashcert/report/page.hpp"

namespace nashcert {

/// Appends the entries of `discrepancy`, if it has any, as a captioned table of the expected and
/// received values.
void add_compared_entries(Page& page, const Game& game, const Discrepancy& discrepancy);

/// Returns the paragraph that names and explains the likely cause of a wrong answer.
std::string describe_likely_cause(const Cause& cause);

}  // namespace nashcert
