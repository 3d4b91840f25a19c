/// @file
/// The report of a comparison of gradient samples with the true gradient.

#pragma once

#include "nashcert/oracle/samples.hpp"
#include "nashcert/report/report.hpp"

namespace nashcert {

/// Creates the report of `compare` for samples.
/// @param game The game from which the samples were drawn.
/// @param result The result of compare_samples().
/// @return The report, with Status::refuted if the test rejected the estimator.
Report make_samples_report(const Game& game, SampleComparison result);

}  // namespace nashcert
