// The reports of the commands `run`, `rates` and `plan`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/report/formatting.hpp"
#include "nashcert/zhao/reports.hpp"
#include "nashcert/zhao/setting.hpp"

namespace nashcert {
namespace {

constexpr const char* corrected_bounds_note =
    "Each bound is the corrected form of the paper's bound, rounded up.";

constexpr const char* gap_definition =
    "The optimality gap of a max policy is the game's value minus the policy's value against a "
    "best response, averaged over the start distribution rho.";
constexpr const char* greedy_error_definition =
    "The greedy error is the value of a state's stage game (reward plus discounted value estimate "
    "of the next state) minus the payoff that the max policy guarantees in that stage game, "
    "averaged over the start distribution sigma.";
constexpr const char* iteration_error_definition =
    "The iteration error is the value of both policies minus the max policy's value against a best "
    "response, averaged over the start distribution sigma.";
constexpr const char* final_value_definition =
    "The final value is the algorithm's last estimate of each state's value, computed from both "
    "players' final policies. The final min policy need not be a best response, so the final value "
    "can exceed the game's value.";

std::string format_optional_bound(const std::optional<Real>& bound) {
  return bound ? format_upper_bound(*bound) : "";
}

/// Returns the parameters that the algorithm of `run` uses, other than eta.
Choices get_reported_parameters(const Run& run) {
  Choices parameter_values = run.parameters.to_values(run.algorithm);
  parameter_values.erase("eta");  // The report lists eta under `constants`.
  if (run.algorithm != Algorithm::online) parameter_values.erase("seed");
  return parameter_values;
}

/// Returns the name of the theorem that bounds the optimality gap of Algorithm 1 in `run`.
std::string get_theorem_name(const Run& run) {
  return get_convergence_theorem(run.algorithm).name();
}

/// Returns sentences that name the algorithm of `run`, its form, its parameters and its constants.
std::string describe_run(const Run& run) {
  const char* algorithm_name =
      run.algorithm == Algorithm::online
          ? "Algorithm 3 of zhao-2021 (sample-based natural policy gradient)"
      : run.algorithm == Algorithm::entropy
          ? "Algorithm 1 of zhao-2021 (natural policy gradient with entropy regularisation)"
          : "Algorithm 1 of zhao-2021 (natural policy gradient with exact gradients)";
  const std::vector<std::string> errata = run.errata.get_applicable_ids(run.algorithm);
  const std::string form_description =
      errata.empty()
          ? "in its corrected form"
          : fmt::format("in the printed, uncorrected form of {}", fmt::join(errata, ", "));
  const std::map<std::string, std::string> constant_descriptions{
      {"eta", "step size"},
      {"greedy_eta", "self-play step size"},
      {"B", "score norm bound"},
      {"beta", "smoothness constant"},
      {"G", "gradient norm bound"}};
  const auto constants = map_elements(run.constants, [&](const auto& constant) {
    return fmt::format("the {} {} = {}", constant_descriptions.at(constant.first), constant.first,
                       format_certified_digits(constant.second));
  });
  return fmt::format("{} ran {}, with {}. The run used {}.", algorithm_name, form_description,
                     format_options(get_reported_parameters(run)), fmt::join(constants, ", "));
}

/// Adds the definition of each column of the table of outer iterations.
void add_run_legend(Page& page, const Run& run) {
  for (const char* definition :
       {gap_definition, greedy_error_definition, iteration_error_definition})
    page.add_paragraph(definition);
  const std::string last_column_definition =
      run.algorithm == Algorithm::online
          ? "The approximation error is the least mean squared error with which the min player's "
            "features can predict its advantages, at the policies of that outer iteration and for "
            "rewards rescaled to [0, 1]."
          : get_theorem_name(run) +
                " bounds that gap from the numbers of steps, without measuring any error.";
  page.add_paragraph(
      fmt::format("Lemma 2 bounds the optimality gap from the measured errors. {} {}",
                  last_column_definition, corrected_bounds_note));
  const auto vacuous_count = std::ranges::count_if(run.iterations, [&](const Iteration& iteration) {
    return iteration.bound && surely_at_most(run.trivial_bound, *iteration.bound);
  });
  if (vacuous_count == 0) return;
  page.add_paragraph(
      fmt::format("The Lemma 2 bound is vacuous (no better than the trivial bound {}) at {} of {}.",
                  format_upper_bound(run.trivial_bound), vacuous_count,
                  format_count(run.iterations.size(), "outer iteration")));
}

void add_run_section(Page& page, const Game& game, const Run& run, bool includes_plots) {
  append_game_title(page, game);
  const bool is_online = run.algorithm == Algorithm::online;
  ReportTable table{
      {"outer iteration", "optimality gap", "greedy error", "iteration error", "Lemma 2 bound",
       is_online ? "approximation error" : get_theorem_name(run) + " bound"},
      {},
      {}};
  for (const Iteration& iteration : run.iterations) {
    table.rows.push_back(
        {std::to_string(table.rows.size() + 1), format_certified_digits(iteration.gap),
         format_certified_digits(iteration.greedy_error),
         format_certified_digits(iteration.iteration_error), format_optional_bound(iteration.bound),
         is_online ? format_certified_digits(iteration.approximation_error.value())
                   : format_optional_bound(iteration.theorem_bound)});
  }
  page.add_block(std::move(table));
  add_run_legend(page, run);
  if (includes_plots) {
    page.add_block(make_gap_plot(run));
    page.add_block(make_errors_plot(run));
  }
  const Iteration& last_iteration = run.iterations.back();
  add_state_table(page, game, {"final max policy", "final value"}, [&](size_t s) {
    return std::vector{format_short_list(last_iteration.max_policy[s]),
                       format_certified_digits(last_iteration.value[s])};
  });
  page.add_paragraph(final_value_definition);
  page.add_paragraph(describe_run(run));
  if (!run.required_parameters.empty()) {
    page.add_paragraph(fmt::format(
        "For this run, the bound of {} is vacuous (no better than the trivial bound); {}.",
        get_theorem_name(run), format_required_parameters(run.required_parameters)));
  }
  const char* rounded_subject =
      is_online ? "the max policy that the samples of this seed produced"
                : "the final max policy of this run, which was rounded to float64,";
  page.conclusion = fmt::format(
      "Proved: after {}, {} has the optimality gap {}. The trivial bound, which every policy "
      "meets, is {}.",
      format_count(run.iterations.size(), "outer iteration"),
      run.arithmetic == Arithmetic::rounded ? rounded_subject : "the final max policy",
      format_certified_digits(last_iteration.gap), format_upper_bound(run.trivial_bound));
}

/// Returns the quantity and symbol of the swept parameter, such as "outer iterations K".
std::string describe_swept_parameter(const Rate& rate) {
  const std::map<std::string, std::string> descriptions{
      {"outer", "outer iterations K"},
      {"steps", "natural policy gradient steps T"},
      {"greedy-steps", "self-play steps T'"},
      {"samples", "samples per step N"},
      {"tau", "entropy weight tau"}};
  return descriptions.at(rate.parameter);
}

/// Returns a sentence that defines the quantity that a sweep measures.
std::string define_measured_error(const Rate& rate) {
  const std::map<std::string, std::string> definitions{
      {"gap", gap_definition},
      {"greedy error", greedy_error_definition},
      {"iteration error", iteration_error_definition},
      {"mean iteration error", std::string(iteration_error_definition) +
                                   " The table shows its mean over the iterates of Algorithm 3."},
      {"regularised distance",
       "The regularised distance is the entropy-regularised value of both policies minus its "
       "minimum over all min policies, averaged over the start distribution sigma."}};
  return definitions.at(rate.error_name);
}

std::string describe_decay(const Rate& rate) {
  const auto& [ratio, exponent, floor] = rate.fit;
  std::string text;
  if (ratio) {
    text = fmt::format(
        "Estimate: the error decays geometrically, by the factor {} each time {} increases by 1",
        *ratio > 0.99 ? fmt::format("1 - {:.3g}", 1 - *ratio) : fmt::format("{:.3g}", *ratio),
        rate.parameter == "tau" ? "1/tau" : "--" + rate.parameter);
  } else if (exponent) {
    text = fmt::format("Estimate: the error is proportional to --{} raised to the power {:.3g}",
                       rate.parameter, *exponent);
  } else {
    text = "No rate of decay could be fitted to the measured errors";
  }
  if (floor && *floor > 0) {
    text += fmt::format(". The error stops decreasing at about {:.3g}", *floor);
    if (rate.parameter == "outer")
      text += ", and larger --steps and --greedy-steps lower that level";
  } else if (floor) {
    text += ". The last error is too small for the run's arithmetic to distinguish it from 0";
  }
  return fmt::format("{}. The paper's rate is {}, which corresponds to the {} {:g}.", text,
                     rate.paper_rate, rate.is_geometric ? "factor" : "power",
                     rate.theoretical_rate);
}

std::string describe_point(const RatePoint& point) {
  if (point.sample_count > 0)
    return "error estimated from " + format_count(point.sample_count, "sampled run");
  if (point.rounded_run_exceeds_bound)
    return "run rounded to float64, which is too imprecise to test the bound";
  return point.is_rounded ? "run rounded to float64" : "";
}

void add_rate_section(Page& page, const Rate& rate, bool includes_plots) {
  const std::string error_name = rate.error_name == "gap" ? "optimality gap" : rate.error_name;
  const std::string bound_name = rate.bound_name + " bound";
  const std::string parameter_description = describe_swept_parameter(rate);
  const std::string title =
      fmt::format("The {} as a function of the {}", error_name, parameter_description);
  page.add_block(Heading{fmt::format("{} (--{})", title, rate.parameter)});
  ReportTable table{{rate.parameter, error_name, bound_name, ""}, {}, {}};
  Plot plot{
      "rate-" + rate.parameter, fmt::format("{}. The paper's rate is {}.", title, rate.paper_rate),
      parameter_description,    error_name,
      !rate.is_geometric,       {{error_name, {}}, {bound_name, {}}}};
  for (const RatePoint& point : rate.points) {
    table.rows.push_back({format_lossless_number(point.parameter),
                          format_certified_digits(point.error), format_optional_bound(point.bound),
                          describe_point(point)});
    plot.series[0].points.emplace_back(point.parameter, point.error);
    if (point.bound) plot.series[1].points.emplace_back(point.parameter, *point.bound);
  }
  if (plot.series[1].points.empty()) plot.series.pop_back();
  page.add_paragraph(define_measured_error(rate) + " " + describe_decay(rate));
  page.add_block(std::move(table));
  if (includes_plots) page.add_block(std::move(plot));
}

void write_rate(JsonWriter& json, const Rate& rate) {
  const std::string rate_kind = rate.is_geometric ? "ratio" : "exponent";
  json.write_member("parameter", rate.parameter);
  json.write_member("error_name", rate.error_name);
  json.write_member("bound_name", rate.bound_name);
  json.write_member("form", get_name(Form::corrected));
  json.write_member("paper_rate", rate.paper_rate);
  json.write_member("paper_" + rate_kind, rate.theoretical_rate);
  json.write_member("fitted_ratio", rate.fit.ratio);
  json.write_member("fitted_exponent", rate.fit.exponent);
  json.write_member("floor", rate.fit.floor);
  json.write_key("points").write_array(rate.points, [&](const RatePoint& point) {
    json.write_object([&] {
      json.write_member("at", point.parameter.to_fraction());
      json.write_member("error", point.error);
      json.write_member("bound", point.bound);
      json.write_member("samples", point.sample_count);
      json.write_member("rounded_run", point.is_rounded);
    });
  });
}

std::string describe_plan_result(const Plan& plan) {
  const char* trial_result =
      !plan.is_target_reached
          ? "No trial run within the work limit reached that gap"
          : "The trial run also reaches that gap, with the numbers of steps in its row";
  return fmt::format(
      "Proved: with the numbers of steps in the first row, the corrected Theorem 1 bounds the "
      "optimality gap by {}. {}.{}",
      format_lossless_number(plan.target), trial_result,
      plan.is_rounded ? " The trial run was rounded to float64, so its gap is proved only for the "
                        "rounded policy."
                      : "");
}

void write_counts(JsonWriter& json, const StepCounts& counts) {
  json.write_key("outer").write_raw(counts.outer.to_string());
  json.write_key("steps").write_raw(counts.steps.to_string());
  json.write_key("greedy_steps").write_raw(counts.greedy_steps.to_string());
}

}  // namespace

Report make_run_report(const Game& game, Run run, int digits) {
  const auto result = std::make_shared<const Run>(std::move(run));
  Report report = make_game_report(game, "run", digits, result->notes);
  if (result->errata != Errata()) report.notes.push_back(get_zhao_paper().printed_version);
  report.write_members = [=](JsonWriter& json) {
    json.write_member("algorithm", get_name(result->algorithm));
    json.write_member("errata", result->errata.get_applicable_ids(result->algorithm));
    write_parameter_values(json.write_key("parameters"), get_reported_parameters(*result));
    json.write_key("constants").write_object([&] {
      for (const auto& [name, value] : result->constants) json.write_member(name, value);
    });
    json.write_member("trivial_bound", result->trivial_bound);
    json.write_member("rounded_run", result->arithmetic == Arithmetic::rounded);
    if (!result->required_parameters.empty())
      write_parameter_values(json.write_key("needs"), result->required_parameters);
    json.write_key("iterations").write_array(result->iterations.size(), [&](size_t i) {
      const Iteration& iteration = result->iterations[i];
      json.write_object([&] {
        json.write_member("k", i + 1);
        json.write_key("max_policy").write_state_table(game, iteration.max_policy);
        json.write_key("value").write_state_table(game, iteration.value);
        json.write_member("gap", iteration.gap);
        json.write_member("greedy_error", iteration.greedy_error);
        json.write_member("iteration_error", iteration.iteration_error);
        json.write_member("bound", iteration.bound);
        json.write_member("theorem_bound", iteration.theorem_bound);
        if (!iteration.approximation_error) return;
        json.write_member("approximation_error", iteration.approximation_error);
        json.write_member("greedy_approximation_error", iteration.greedy_approximation_error);
      });
    });
  };
  report.fill_page = [=](Page& page, bool includes_plots) {
    add_run_section(page, game, *result, includes_plots);
  };
  return report;
}

Report execute_run_command(const Instance& instance, const std::vector<std::string>& algorithms,
                           const std::string& paper, RunRequest request) {
  const bool is_zhao_algorithm = algorithms.size() <= 1 &&
                                 (paper.empty() || paper == "zhao-2021") &&
                                 (algorithms.empty() || !algorithms[0].contains('/'));
  if (is_zhao_algorithm) {
    if (!algorithms.empty()) request.algorithm = algorithms[0];
    return make_run_report(instance.game, run_algorithm(instance, request), request.digits);
  }
  if (request.as_printed || !request.errata.empty() || request.uses_reference) {
    throw InputError(fmt::format(
        "--as-printed, --erratum and --reference apply only to a single run of zhao-2021's "
        "population, entropy or online algorithm; got {} with the algorithms {} and the paper {}",
        request.as_printed       ? "--as-printed"
        : request.uses_reference ? "--reference"
                                 : "--erratum",
        algorithms, quote_text(paper)));
  }
  return make_algorithm_comparison_report(
      instance.game,
      compare_algorithms(instance, algorithms, paper, request.parameter_values, request.digits),
      request.digits);
}

Report make_rates_report(const Game& game, Rates rates, int digits) {
  Report report = make_game_report(game, "rates", digits, rates.notes);
  const auto result = std::make_shared<const Rates>(std::move(rates));
  report.write_members = [=](JsonWriter& json) {
    json.write_member("algorithm", get_name(result->algorithm));
    json.write_key("sweeps").write_array(result->sweeps, [&](const Rate& rate) {
      json.write_object([&] { write_rate(json, rate); });
    });
  };
  report.fill_page = [=](Page& page, bool includes_plots) {
    append_game_title(page, game);
    for (const Rate& rate : result->sweeps) add_rate_section(page, rate, includes_plots);
    page.add_paragraph(corrected_bounds_note);
    page.conclusion =
        "Proved: every error and bound in the tables, unless its row says that it is estimated. "
        "The rates of decay are estimates. Each is a least-squares fit to the later rows of its "
        "table, without the rows where the error has stopped decreasing.";
  };
  return report;
}

Report make_plan_report(const Game& game, Plan plan, int digits) {
  Report report = make_game_report(game, "plan", digits, plan.notes);
  const auto result = std::make_shared<const Plan>(std::move(plan));
  report.write_members = [=](JsonWriter& json) {
    json.write_member("target", result->target);
    json.write_key("theorem").write_object([&] {
      write_counts(json, result->theoretical_counts);
      json.write_member("bound", result->bound);
      json.write_member("form", get_name(Form::corrected));
    });
    json.write_key("measured").write_object([&] {
      write_counts(json, result->empirical_counts);
      json.write_member("gap", result->gap);
      json.write_member("enough", result->is_target_reached);
      json.write_member("rounded_run", result->is_rounded);
    });
  };
  report.fill_page = [=](Page& page, bool) {
    const auto format_row = [](std::string name, const StepCounts& counts, const Real& gap) {
      return std::vector{std::move(name), counts.outer.to_string(), counts.steps.to_string(),
                         counts.greedy_steps.to_string(), format_upper_bound(gap)};
    };
    page.add_block(ReportTable{
        {"source", "outer iterations K", "NPG steps T", "self-play steps T'", "gap at most"},
        {format_row("Theorem 1", result->theoretical_counts, result->bound),
         format_row(result->is_target_reached ? "trial run" : "best trial run",
                    result->empirical_counts, result->gap)},
        {}});
    page.add_paragraph(
        fmt::format("Each row gives numbers of steps for Algorithm 1 of zhao-2021: K outer "
                    "iterations, each with T natural policy gradient (NPG) steps and T' self-play "
                    "steps. The first row shows the corrected Theorem 1's bound on the optimality "
                    "gap, and the second row shows a measured gap. {}",
                    gap_definition));
    page.conclusion = describe_plan_result(*result);
  };
  return report;
}

}  // namespace nashcert
