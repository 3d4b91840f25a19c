// Implements the plots that reports.hpp and setting.hpp declare.

#include "nashcert/game/builder.hpp"
#include "nashcert/report/formatting.hpp"
#include "nashcert/zhao/long_runs.hpp"
#include "nashcert/zhao/reports.hpp"

namespace nashcert {
namespace {

/// Returns the points (k, value of `iteration_member` at outer iteration k), omitting empty values.
Series make_outer_step_series(std::string name, const Run& run, const auto& iteration_member) {
  Series series{std::move(name), {}};
  for (size_t k = 1; k <= run.iterations.size(); ++k) {
    const std::optional<Real> value = std::invoke(iteration_member, run.iterations[k - 1]);
    if (value) series.points.emplace_back(k, *value);
  }
  return series;
}

std::string describe_rounding(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::rounded ? " The run was computed in float64." : "";
}

Series make_trivial_bound_series(const Series& reference_series, const Real& trivial_bound) {
  return {"trivial bound 1/(1 − γ)",
          {{reference_series.points.front().first, trivial_bound},
           {reference_series.points.back().first, trivial_bound}},
          true};
}

Plot make_npg_plot(Experiment& experiment) {
  const Game& game = experiment.game();
  const Trajectory& trajectory =
      trajectory_of(experiment, Algorithm::population, Arithmetic::rounded);
  const Real eta = step_size(game, parameters_of(experiment));
  Series error_series{"measured error", {}};
  Series bound_series{std::string("bound of ") + lemma_7.name(), {}};
  for (size_t t = 1; t <= parameters_of(experiment).steps; t += 1 + t / 16) {
    const Bound<Vector> lemma_bound = lemma_7(
        {game, eta, t}, {trajectory.inner_values.back()[t], trajectory.errors.back().guarantee});
    error_series.points.emplace_back(t, max_of(lemma_bound.lhs));
    if (lemma_bound.rhs) bound_series.points.emplace_back(t, *lemma_bound.rhs);
  }
  return {"npg",
          "The error of the min player's natural policy gradient (NPG) in the last outer "
          "iteration, against Lemma 7's bound. "
          "The error is the value of the t-th min policy minus the value of a best response, at "
          "the state where that difference is largest." +
              describe_rounding(Arithmetic::rounded),
          "NPG step t",
          "error of the min policy",
          true,
          {error_series, bound_series,
           make_trivial_bound_series(error_series, game.effective_horizon())}};
}

Plot make_regret_plot(Experiment& experiment) {
  const Game& game = experiment.game();
  const Vector& V = experiment.values().back().v;
  const size_t s = argmax(tabulate(game.states(), [&](size_t state) {
    const Matrix<Real> A = build_stage_matrix(game, state, V, {});
    return compute_saddle_gap(
        A, {make_uniform_distribution(A.row_count()), make_uniform_distribution(A.column_count())});
  }));
  const Matrix<Real> A = build_stage_matrix(game, s, V, {});
  Series regret_series{"measured at " + format_state_location(game.state_name(s)), {}};
  Series bound_series{"bound of Eq. 22", {}};
  Series trivial_bound_series{"trivial bound T'/(1 − γ)", {}, true};
  const SelectedParameters selection = select_round_count(experiment, estimate_round_work(game));
  const Arithmetic arithmetic =
      is_float64_sufficient(game) ? Arithmetic::rounded : Arithmetic::enclosed;
  for (size_t round_count = 1; round_count <= selection.parameters.greedy_steps; round_count *= 2) {
    const Bound<Real> lemma_bound = with_rising_precision(12, [&] {
      const SelfPlayResult self_play =
          run_optimistic_self_play(A, round_count, game.effective_horizon(), {}, arithmetic);
      Bound<Real> result = lemma_5(
          {std::max(A.row_count(), A.column_count()), round_count, game.effective_horizon()},
          compute_saddle_gap(A, self_play.average));
      require_digits(result.lhs, 12);
      return result;
    });
    regret_series.points.emplace_back(round_count, lemma_bound.lhs);
    if (lemma_bound.rhs) bound_series.points.emplace_back(round_count, *lemma_bound.rhs);
    trivial_bound_series.points.emplace_back(round_count, lemma_bound.trivial);
  }
  return {"regret",
          "The sum of both players' regrets after T' steps of self-play (Algorithm 2) in one "
          "state's matrix game, against the bound of Eq. 22. "
          "The sum is T' times the duality gap of the average strategies." +
              describe_rounding(arithmetic),
          "self-play steps T'",
          "sum of both players' regrets",
          true,
          {regret_series, bound_series, trivial_bound_series}};
}

}  // namespace

Plot make_gap_plot(const Run& run) {
  Plot plot{
      "gap",
      "The optimality gap of the max player's policy x after each outer iteration, with its upper "
      "bounds. "
      "The gap is the value V* of the game minus the value Vˣ that x guarantees, averaged over ρ." +
          describe_rounding(run.arithmetic),
      "outer iteration k",
      "optimality gap V*(ρ) − Vˣ(ρ)",
      false,
      {make_outer_step_series("measured gap", run, &Iteration::gap),
       make_outer_step_series("bound of Lemma 2, from the measured errors", run, &Iteration::bound),
       make_outer_step_series(
           std::string("bound of ") + get_convergence_theorem(run.algorithm).name(), run,
           &Iteration::theorem_bound)}};
  std::erase_if(plot.series, [](const Series& series) { return series.points.empty(); });
  plot.series.push_back(make_trivial_bound_series(plot.series[0], run.trivial_bound));
  return plot;
}

Plot make_errors_plot(const Run& run) {
  return {
      "errors",
      "The errors of the two steps of each outer iteration, averaged over the start distribution "
      "σ. "
      "The greedy error is how far the max policy is from optimal in each state's matrix game. "
      "The iteration error is how far the min policy is from a best response to the max policy." +
          describe_rounding(run.arithmetic),
      "outer iteration k",
      "error, averaged over σ",
      false,
      {make_outer_step_series("greedy error", run, &Iteration::greedy_error),
       make_outer_step_series("iteration error", run, &Iteration::iteration_error)}};
}

Plot make_coefficients_plot(const Vector& c) {
  return {
      "concentrability",
      "The concentrability coefficient c(j): the largest ratio of a state's probability after j "
      "time steps from ρ "
      "to its probability under σ, over all states and all sequences of both players' policies.",
      "time steps j",
      "concentrability coefficient c(j)",
      false,
      {{"c(j)", tabulate(c.size(), [&](size_t j) { return std::pair<Real, Real>(j, c[j]); })}}};
}

Figures make_algorithm_1_figures(Experiment& experiment) {
  if (!experiment.has_positive_sigma()) return {};
  const PrecisionScope scope(compute_initial_precision(experiment.set_precision_level(0)));
  constexpr size_t plotted_step_count = 20;
  const Game& game = experiment.game();
  const Concentrability c(game, game.rho(), game.sigma(), {6, 0, plotted_step_count});
  return {
      "Figures: the corrected Algorithm 1 on this game",
      {make_gap_plot(run_algorithm(experiment.instance(), {.digits = 12})),
       make_npg_plot(experiment), make_regret_plot(experiment),
       make_coefficients_plot(tabulate(plotted_step_count + 1, [&](size_t j) { return c.c(j); }))}};
}

}  // namespace nashcert
