#pragma once

#include "nashcert/algorithms/run.hpp"
#include "nashcert/report/report.hpp"
#include "nashcert/zhao/coefficients.hpp"
#include "nashcert/zhao/plan.hpp"
#include "nashcert/zhao/rates.hpp"

/// @file
/// The reports and plots of the commands `run`, `rates`, `plan` and `concentrability`.

namespace nashcert {

/// Builds the report of the command `run`.
/// @param game The input game.
/// @param run The result of run_algorithm.
/// @param digits The number of decimal places to write.
/// @return The report, which owns `run`.
Report make_run_report(const Game& game, Run run, int digits);

/// Builds the report of the command `rates`.
/// @param game The input game.
/// @param rates The result of measure_rates.
/// @param digits The number of decimal places to write.
/// @return The report, which owns `rates`.
Report make_rates_report(const Game& game, Rates rates, int digits);

/// Builds the report of the command `plan`.
/// @param game The input game.
/// @param plan The result of plan_step_counts.
/// @param digits The number of decimal places to write.
/// @return The report, which owns `plan`.
Report make_plan_report(const Game& game, Plan plan, int digits);

/// Builds the report of the command `concentrability`.
/// @param game The input game.
/// @param coefficients The result of compute_coefficients.
/// @return The report. Its status is undecided if the requested digits were not reached.
Report make_concentrability_report(const Game& game, Coefficients coefficients);

/// Plots the optimality gap and its bounds against the outer step k.
/// @param run The result of run_algorithm.
/// @return The plot "gap".
Plot make_gap_plot(const Run& run);

/// Plots the greedy and iteration errors against the outer step k.
/// @param run The result of run_algorithm.
/// @return The plot "errors".
Plot make_errors_plot(const Run& run);

/// Plots the concentrability coefficients against j.
/// @param c The coefficients c(0), c(1), ...
/// @return The plot "concentrability".
Plot make_coefficients_plot(const Vector& c);

/// Implements the command `run`. It calls run_algorithm if `algorithms` is empty or has one
/// unqualified name, and `paper` is empty or "zhao-2021". Otherwise it calls compare_algorithms.
/// @param instance The game and its stored parameter values.
/// @param algorithms Algorithm names, each optionally qualified as PAPER/NAME.
/// @param paper The id of the paper whose algorithms are selected, or an empty string.
/// @param request The parameter overrides, errata and precision.
/// @return The report of the run or of the comparison.
/// @throws InputError If a name or parameter is invalid, or if `request` sets errata or
/// `uses_reference` for a comparison.
Report execute_run_command(const Instance& instance, const std::vector<std::string>& algorithms,
                           const std::string& paper, RunRequest request);

}  // namespace nashcert
