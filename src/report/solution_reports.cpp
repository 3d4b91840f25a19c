// The reports of `solve`, `verify` and `eval`.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/game/builder.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/report/formatting.hpp"

namespace nashcert {
namespace {

constexpr const char* solution_legend =
    "V* is the value of the game from each state: the return that the max player maximises and the "
    "min player minimises. Each policy column lists the probabilities of that player's actions.";

/// Returns "the only state" or, for example, "all 3 states".
std::string describe_all_states(const Game& game) {
  if (game.states() == 2) return "both states";
  return game.states() == 1 ? "the only state" : fmt::format("all {} states", game.states());
}

/// Formats the action probabilities of `player` at state `s`, with their labels if they have any.
/// Sets `is_unrounded` to false if any probability is rounded.
std::string format_policy_row(const Game& game, Player player, size_t s,
                              const SolutionData& solution, bool print_exact, bool& is_unrounded) {
  const std::vector<std::string>& labels = game.details(player, s).labels;
  const auto row = get_state_slice(game, player, s, solution.probabilities[player]);
  const auto entries = tabulate(row.size(), [&](size_t i) {
    const Real p(row[i]);
    const std::string text =
        print_exact ? format_exact_fraction(p.to_fraction()) : format_certified_digits(p);
    is_unrounded = is_unrounded && (print_exact || text == format_exact_fraction(p.to_fraction()));
    return labels.empty() ? text : labels[i] + ": " + text;
  });
  return fmt::format("{}", fmt::join(entries, labels.empty() ? " " : ", "));
}

/// Appends the bounds, rounded outward, of a solution that did not reach `digits` decimal places.
void add_unconverged_bounds(Page& page, const Game& game, const SolutionData& solution,
                            int digits) {
  const auto format_rounded_outward = [&](const Fraction& x, int sign) {
    if (x.is_infinite() || x.numerator.is_zero()) return format_exact_fraction(x);
    const PrecisionScope scope(compute_initial_precision(digits));
    return format_lossless_number(sign * parse_real(format_upper_bound(sign * Real(x), 12)));
  };
  bool are_policies_unrounded = true;
  page.add_paragraph(describe_game(game));
  add_state_table(
      page, game, {"V* lower bound", "V* upper bound", "max policy", "min policy"}, [&](size_t s) {
        std::vector<std::string> row{format_rounded_outward(solution.lower[s], -1),
                                     format_rounded_outward(solution.upper[s], 1)};
        for (const Player player : both_players)
          row.push_back(
              format_policy_row(game, player, s, solution, false, are_policies_unrounded));
        return row;
      });
  page.add_paragraph(solution_legend);
  page.conclusion = fmt::format(
      "Undecided: the lower and upper bounds on V* are proved, but at some state they are more "
      "than the requested 1e-{} apart. {}",
      digits, solution.shortfall);
}

/// Appends the values and policies of a converged solution. A value that is not printed exactly is
/// the rounded midpoint of bounds at most 10^-digits apart, so its error is at most 10^-digits.
void add_solution(Page& page, const Game& game, const SolutionData& solution, int digits,
                  bool print_exact) {
  const PrecisionScope scope(compute_initial_precision(digits));
  bool are_values_unrounded = true;
  bool are_policies_unrounded = true;
  page.add_paragraph(describe_game(game));
  add_state_table(page, game, {"V*", "max policy", "min policy"}, [&](size_t s) {
    std::vector<std::string> row{format_exact_fraction(solution.lower[s])};
    if (!solution.lower[s].is_infinite()) {
      const Real midpoint = (Real(solution.lower[s]) + Real(solution.upper[s])) / 2;
      row[0] = solution.is_exact(s) ? format_exact_or_rounded(midpoint, digits, print_exact)
                                    : format_decimal_places(midpoint, digits);
      are_values_unrounded =
          are_values_unrounded && row[0] == format_exact_fraction(midpoint.to_fraction());
    }
    for (const Player player : both_players) {
      row.push_back(
          format_policy_row(game, player, s, solution, print_exact, are_policies_unrounded));
    }
    return row;
  });
  page.add_paragraph(solution_legend);
  if (game.steps() > 1)
    page.add_paragraph(
        "The table shows the first time step. The JSON output (--json) has every time step.");
  bool is_exact_everywhere = true;
  for (size_t s = 0; s < game.states() && is_exact_everywhere; ++s)
    is_exact_everywhere = solution.is_exact(s);
  page.conclusion = fmt::format("Proved: the printed V* is {} at {}",
                                is_exact_everywhere && are_values_unrounded
                                    ? "exact"
                                    : fmt::format("within 1e-{} of the true value", digits),
                                describe_all_states(game));
  if (is_regularised(solution.temperatures)) {
    const Temperatures& tau = solution.temperatures;
    const char* subject = tau.max.is_zero()   ? "the min player's policy is"
                          : tau.min.is_zero() ? "the max player's policy is"
                                              : "both policies are";
    page.conclusion += fmt::format(
        ", for the entropy-regularised game with {}. In the JSON output (--json), {} within 1e-{} "
        "of the equilibrium.",
        describe_temperatures(tau), subject, digits);
    return;
  }
  const std::string policy_property =
      is_exact_everywhere ? "optimal" : fmt::format("within 1e-{} of optimal in value", digits);
  page.conclusion += are_policies_unrounded
                         ? fmt::format(", and both policies are {}.", policy_property)
                         : fmt::format(
                               ". The policies shown are rounded. The unrounded policies in the "
                               "JSON output (--json) are {}.",
                               policy_property);
  if (is_exact_everywhere && !are_values_unrounded)
    page.conclusion += " Pass --exact to print V* as exact fractions.";
}

void write_policies(JsonWriter& json, const Game& game, const PerPlayer<Policy>& policies,
                    size_t step) {
  for (const Player player : both_players) {
    const Policy& policy = policies[player];
    json.write_key(get_quantity_name(get_policy_quantity(player)))
        .write_state_object(game, [&](size_t s) {
          json.write_array(policy[(step * game.states() + s) % policy.size()], [&](const Real& p) {
            p.is_exact() ? json.write_value(p.to_fraction()) : json.write_value(p);
          });
        });
  }
}

/// Writes the rows of `step` of each gradient that has at least `min_row_count` rows.
void write_gradients(JsonWriter& json, const Game& game, const Evaluation& evaluation, size_t step,
                     size_t min_row_count) {
  const auto write_gradient = [&](Quantity quantity, const Table& table) {
    if (table.size() < min_row_count) return;
    json.write_key(get_quantity_name(quantity)).write_state_object(game, [&](size_t s) {
      json.write_value(table[step * game.states() + s]);
    });
  };
  write_gradient(Quantity::gradient, evaluation.gradient);
  write_gradient(Quantity::natural_gradient, evaluation.natural_gradient);
  write_gradient(Quantity::max_gradient, evaluation.max_gradient);
  write_gradient(Quantity::max_natural_gradient, evaluation.max_natural_gradient);
}

void write_evaluation(JsonWriter& json, const Game& game, const Evaluation& evaluation) {
  const auto write_table = [&](const char* key, const auto& rows) {
    if (!rows.empty()) json.write_key(key).write_state_table(game, rows);
  };
  if (!game.is_discounted()) write_objective(json, game);
  write_policies(json, game, evaluation.policies, 0);
  if (!evaluation.options.tau.is_zero())
    json.write_member("tau", evaluation.options.tau.to_fraction());
  if (is_regularised(evaluation.options.get_gap_temperatures()))
    json.write_member("max_tau", evaluation.options.get_temperatures().max.to_fraction());
  if (evaluation.options.start) write_start(json, game, *evaluation.options.start);
  write_table("value", evaluation.value);
  write_table("differential_value", evaluation.differential_value);
  write_table("q", evaluation.q);
  write_table("advantage", evaluation.advantage);
  write_table("visitation", evaluation.visitation);
  write_gradients(json, game, evaluation, 0, game.states());
  write_table("max_guarantee", evaluation.guarantee.max);
  write_table("min_guarantee", evaluation.guarantee.min);
  json.write_member("gap", evaluation.gap);
  json.write_member("duality_gap", evaluation.duality_gap);
  write_table("fisher", evaluation.fisher);
  write_table("fisher_inverse", evaluation.fisher_inverse);
  if (evaluation.step_values.empty()) return;
  write_object_array(json, "steps", game.steps(), [&](size_t h) {
    write_policies(json, game, evaluation.policies, h);
    write_table("value", evaluation.step_values[h]);
    write_gradients(json, game, evaluation, h, game.states() + 1);
  });
}

/// Appends the gradient of `player`, and the natural gradient if it was computed.
void add_gradient_table(Page& page, const Game& game, Player player, const Table& gradient,
                        const Table& natural_gradient) {
  const std::string prefix = player == Player::max ? "max " : "";
  std::vector header{prefix + "gradient"};
  if (!natural_gradient.empty()) header.push_back(prefix + "natural gradient");
  add_state_table(page, game, header, [&](size_t s) {
    std::vector row{format_short_list(gradient[s])};
    if (!natural_gradient.empty()) row.push_back(format_short_list(natural_gradient[s]));
    return row;
  });
  const char* step_note = gradient.size() > game.states()
                              ? " The table shows the first time step, and the JSON output "
                                "(--json) has every time step."
                              : " All time steps share those parameters.";
  page.add_paragraph(
      fmt::format("{} of the value with respect to the {} player's softmax parameters, with one "
                  "entry for each action.{}",
                  natural_gradient.empty() ? "The gradient is that" : "Both gradients are those",
                  to_name(player), game.steps() > 1 ? step_note : ""));
}

/// Appends the gradients and, if they were computed, the blocks of the Fisher matrix.
void add_gradient_tables(Page& page, const Game& game, const Evaluation& evaluation) {
  add_gradient_table(page, game, Player::min, evaluation.gradient, evaluation.natural_gradient);
  add_gradient_table(page, game, Player::max, evaluation.max_gradient,
                     evaluation.max_natural_gradient);
  if (evaluation.options.start)
    page.add_paragraph(describe_start_distribution(*evaluation.options.start));
  if (evaluation.fisher.empty()) return;
  const auto format_matrix = [](const Matrix<Real>& A) {
    const auto rows =
        tabulate(A.row_count(), [&](size_t a) { return format_short_list(A.row(a)); });
    return fmt::format("{}", fmt::join(rows, "; "));
  };
  add_state_table(page, game, {"Fisher block", "pseudo-inverse"}, [&](size_t s) {
    return std::vector{format_matrix(evaluation.fisher[s]),
                       format_matrix(evaluation.fisher_inverse[s])};
  });
  page.add_paragraph(
      "The Fisher matrix of the min player's policy has one diagonal block for each state. "
      "Semicolons separate the rows of a block.");
}

void add_evaluation(Page& page, const Game& game, const Evaluation& evaluation, int digits) {
  const auto format_number = [&](const Real& x) {
    return x.is_infinite()
               ? format_certified_digits(x)
               : format_exact_or_rounded(x, std::min(digits, 12), evaluation.options.exact);
  };
  std::vector<std::string> header;
  std::vector<const Vector*> columns;
  std::string definitions;
  const auto add_column = [&](const char* title, const Vector& column, const char* definition) {
    if (column.empty()) return;
    header.emplace_back(title);
    columns.push_back(&column);
    definitions += definition;
  };
  add_column("value", evaluation.value, "");
  add_column("differential value", evaluation.differential_value,
             "The differential value is the expected sum over time of the reward minus its "
             "long-run average. ");
  add_column("visitation", evaluation.visitation,
             game.setting().average
                 ? "The visitation is the long-run fraction of time spent in each state. "
                 : "The visitation is the discounted fraction of time spent in each state. ");
  add_column("x vs best response", evaluation.guarantee.max, "");
  add_column("f vs best response", evaluation.guarantee.min, "");
  add_state_table(page, game, header, [&](size_t s) {
    return map_elements(columns, [&](const Vector* column) { return format_number((*column)[s]); });
  });
  page.add_paragraph(
      fmt::format("The value is the expected return from each state when the max player follows "
                  "the policy x and the min player follows the policy f. {}The last two columns "
                  "give the value of each policy when the opponent plays a best response to it.",
                  definitions));
  if (!evaluation.gradient.empty()) add_gradient_tables(page, game, evaluation);
  const auto is_unrounded = [&](const Real& x) {
    return x.is_infinite() ||
           (x.is_exact() && format_number(x) == format_exact_fraction(x.to_fraction()));
  };
  page.add_paragraph(
      "Let V^x and V^f be the values of the max policy x and the min policy f, each against a best "
      "response, and let V* be the value of the game. The optimality gap is V* - V^x, and the "
      "duality gap is V^f - V^x. Both gaps are averaged over the start distribution rho.");
  const std::string gaps_clause =
      fmt::format("the optimality gap is {} and the duality gap is {}",
                  format_number(evaluation.gap), format_number(evaluation.duality_gap));
  if (!evaluation.shortfall.empty()) {
    page.conclusion = fmt::format("Undecided: {}, but not all requested digits could be proved. {}",
                                  gaps_clause, evaluation.shortfall);
    return;
  }
  page.conclusion =
      fmt::format("Proved: {}{}. The JSON output (--json) has all requested digits{}.", gaps_clause,
                  is_unrounded(evaluation.gap) && is_unrounded(evaluation.duality_gap)
                      ? ""
                      : fmt::format(", to within 1e-{}", std::min(digits, 12)),
                  evaluation.q.empty() ? "" : ", the Q-values and the advantages");
}

std::string describe_solution_options(const std::map<std::string, std::string>& options) {
  std::string text = "The game was read with";
  for (const auto& [name, value] : options)
    text += " " + format_option(name, name == "average" ? "" : value);
  return text + ", as recorded in the solution file.";
}

std::string describe_valid_certificate(const Game& game, const Temperatures& tau,
                                       bool has_solution_options) {
  const bool has_default_objective =
      game.is_discounted() && !game.setting().reader_options.contains("discount");
  return fmt::format(
      "The certificate is valid{}. Proved: lower <= V^x <= V* <= V^f <= upper at {}{}{}. Here "
      "lower and upper are the bounds in the solution file, and V* is the value of the game. V^x "
      "and V^f are the values of the file's max policy x and min policy f, each against a best "
      "response.",
      has_solution_options ? " for the game as read with the solution file's options" : "",
      describe_all_states(game), has_default_objective ? "" : ", for " + describe_objective(game),
      is_regularised(tau) ? ", with " + describe_temperatures(tau) : "");
}

std::string describe_certificate_violation(const Game& game, const Violation& violation) {
  if (violation.is_mismatch)
    return "The certificate is rejected, because " + violation.reason + ".";
  const std::string step_prefix =
      game.setting().horizon ? fmt::format("time step {}, ", violation.step) : "";
  const std::string action_suffix =
      violation.action
          ? "'s action " + game.action_name(violation.player, violation.state, *violation.action)
          : "";
  return fmt::format("The certificate is not valid at {}{}, for the {} player{}: {}.", step_prefix,
                     format_state_location(game.state_name(violation.state)),
                     to_name(violation.player), action_suffix, violation.reason);
}

/// Returns the lowest JSON format version that can represent the objective and `tau`.
int get_format_version(const Game& game, const Temperatures& tau) {
  if (is_regularised(tau)) return 3;
  return game.is_discounted() ? 1 : 2;
}

}  // namespace

Report make_solve_report(const Game& game, std::shared_ptr<const SolutionData> solution, int digits,
                         bool print_exact) {
  Report report = make_game_report(game, "solution", digits);
  report.version = get_format_version(game, solution->temperatures);
  if (!solution->shortfall.empty()) report.status = Status::undecided;
  report.write_members = [=](JsonWriter& json) { write_solution(json, game, *solution); };
  report.fill_page = [=, solution = std::move(solution)](Page& page, bool) {
    if (!solution->shortfall.empty()) return add_unconverged_bounds(page, game, *solution, digits);
    add_solution(page, game, *solution, digits, print_exact);
  };
  return report;
}

Report make_verify_report(const Game& game, const std::optional<Violation>& violation,
                          const Temperatures& tau,
                          const std::map<std::string, std::string>& solution_options) {
  Report report = make_game_report(game, "verify", 0);
  if (violation) report.status = Status::refuted;
  report.write_members = [=](JsonWriter& json) {
    json.write_member("valid", !violation);
    json.write_member("game", describe_game(game));
    json.write_key("solution_options").write_object([&] {
      for (const auto& [name, value] : solution_options) json.write_member(name, value);
    });
    write_objective(json, game);
    if (is_regularised(tau)) {
      json.write_member("max_tau", tau.max.to_fraction());
      json.write_member("tau", tau.min.to_fraction());
    }
    if (!violation) return;
    json.write_member("reason", violation->reason);
    if (violation->is_mismatch) return;
    if (game.setting().horizon) json.write_member("step", violation->step);
    json.write_member("state", game.state_name(violation->state));
    json.write_member("player", to_name(violation->player));
    json.write_member("action", violation->action);
  };
  report.fill_page = [=](Page& page, bool) {
    page.add_paragraph(describe_game(game));
    if (!solution_options.empty()) page.add_paragraph(describe_solution_options(solution_options));
    page.conclusion = violation ? describe_certificate_violation(game, *violation)
                                : describe_valid_certificate(game, tau, !solution_options.empty());
  };
  return report;
}

Report make_eval_report(const Game& game, const std::shared_ptr<const Evaluation>& evaluation,
                        const RoundingSummary& policy_rounding) {
  const int digits = evaluation->options.digits;
  Report report = make_game_report(game, "eval", digits);
  report.rounding.merge(policy_rounding);
  if (evaluation->options.exact && !evaluation->gap.is_exact() && !evaluation->gap.is_infinite())
    report.notes.emplace_back(
        "The optimality gap is given as an interval despite --exact, because no exact value V* of "
        "the game was found. V* may be irrational.");
  const Temperatures tau = evaluation->options.get_gap_temperatures();
  if (is_regularised(tau)) {
    report.notes.push_back("All numbers refer to the entropy-regularised game with " +
                           describe_temperatures(tau) + ".");
  } else if (!evaluation->options.tau.is_zero()) {
    report.notes.emplace_back(
        "The gaps and the values against a best response refer to the game without entropy "
        "regularisation.");
  }
  report.version = get_format_version(game, tau);
  if (!evaluation->shortfall.empty()) report.status = Status::undecided;
  report.write_members = [=](JsonWriter& json) { write_evaluation(json, game, *evaluation); };
  report.fill_page = [=](Page& page, bool) { add_evaluation(page, game, *evaluation, digits); };
  return report;
}

}  // namespace nashcert
