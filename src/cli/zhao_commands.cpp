// Declares the commands of zhao-2021: concentrability, run, rates and plan.

#include "command.hpp"
#include "nashcert/zhao/reports.hpp"

namespace nashcert::cli {
namespace {

StringList list_zhao_algorithms() {
  return {get_name(Algorithm::population), get_name(Algorithm::entropy),
          get_name(Algorithm::online)};
}

StringList list_runnable_algorithms() {
  StringList names = list_zhao_algorithms();
  names.append_range(map_elements(get_methods("all"), std::mem_fn(&NamedMethod::id)));
  return names;
}

void declare_concentrability_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& step_count = command.add_count_option(
      "--steps",
      "List the coefficients c(j) for j up to N. c(j) is the largest ratio, over all states and "
      "policies, of a state's probability after j time steps from rho to its probability under "
      "sigma. Default: 10.");
  const auto& lkd_text = command.add_option<std::string>(
      "--lkd", "L,K,D",
      "Set the three indices of the coefficient C^{l,k,d}, which is a discounted average of the "
      "coefficients c(j + d) over j >= l. Default: 0,1,0.",
      "0,1,0");
  const bool& requires_exact = command.add_exact_flag();
  command.action = [&, game_argument] {
    const std::vector<std::string_view> fields = split_text(lkd_text, ',');
    if (fields.size() != 3)
      throw InputError("--lkd expects three non-negative integers, as in 1,5,0; got " +
                       quote_text(lkd_text));
    const auto parse_field = [&](size_t i) {
      return with_error_context("--lkd", [&] { return parse_count(fields[i]); });
    };
    const Game game = game_argument().instance.game;
    return command.print_report(make_concentrability_report(
        game, compute_coefficients(game, {step_count.value_or(ConcentrabilityRequest().step_count),
                                          {parse_field(0), parse_field(1), parse_field(2)},
                                          requires_exact,
                                          command.digits()})));
  };
}

void declare_run_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& algorithm_names = command.add_option<std::vector<std::string>>(
      "--algorithm", "NAME",
      "Select the algorithm to run. The paper zhao-2021 has three: population (Algorithms 1 and 2, "
      "with exact gradients), entropy (population with an entropy-regularised min player) and "
      "online (Algorithms 3 and 4, with samples). Algorithms that are named as PAPER/NAME can run "
      "side by side. Default: population.");
  command.set_value_lister("--algorithm", list_runnable_algorithms);
  const std::string& paper_id = command.add_paper_option(
      "Run all algorithms of one paper side by side. With the value all, run every paper's "
      "algorithms that apply to the game.");
  const Choices& parameter_values = command.add_parameter_options(get_all_parameters());
  const bool& as_printed =
      command.add_flag("--as-printed",
                       "Run the algorithm of zhao-2021 as the paper prints it, with all of its "
                       "known errors. By default, the corrected algorithm runs.");
  const auto& erratum_ids = command.add_option<std::vector<std::string>>(
      "--erratum", "ID",
      "Run the algorithm of zhao-2021 with one known error left as the paper prints it, and with "
      "the other errors corrected. `nashcert claims ID` describes the error.");
  command.set_values("--erratum", {"eq-6", "alg-2-sign", "alg-2-output", "alg-4-output", "lemma-14",
                                   "alg-3-start"});
  const bool& uses_reference = command.add_flag(
      "--reference",
      "Run a line-by-line transcription of zhao-2021's pseudocode instead of the optimised "
      "implementation. The transcription is slow, so use it for short runs on small games.");
  command.add_report_options();
  command.action = [&, game_argument] {
    return command.print_report(
        execute_run_command(game_argument().instance, algorithm_names, paper_id,
                            {"population", parameter_values, as_printed, erratum_ids,
                             command.digits(), uses_reference}));
  };
}

void declare_rates_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& algorithm_name = command.add_option<std::string>(
      "--algorithm", "NAME",
      "Select the algorithm of zhao-2021 to measure: population uses exact gradients, entropy also "
      "regularises the min player, and online uses samples. Default: the first of these that has "
      "the selected sweep.");
  command.set_value_lister("--algorithm", list_zhao_algorithms);
  const auto& sweep_parameter = command.add_option<std::string>(
      "--sweep", "NAME",
      "Name the parameter to vary. The population algorithm has the sweeps steps, greedy-steps and "
      "outer; entropy has steps and tau; online has steps and samples. Default: every sweep of the "
      "algorithm.");
  command.set_values("--sweep", {"steps", "greedy-steps", "outer", "tau", "samples"});
  const auto& sweep_values_text =
      command.add_option<std::string>("--values", "X,...",
                                      "List the values of the parameter that --sweep names, "
                                      "separated by commas. Default: a geometric sequence.");
  const Choices& parameter_values = command.add_parameter_options(get_declared_parameters());
  command.add_report_options();
  command.action = [&, game_argument] {
    const Game game = game_argument().instance.game;
    const RatesOptions options{algorithm_name, sweep_parameter,
                               parse_number_list(sweep_values_text), parameter_values,
                               command.digits()};
    return command.print_report(
        make_rates_report(game, measure_rates(game, options), command.digits()));
  };
}

void declare_plan_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& target_gap = command.add_real_option(
      "--gap",
      "Set the optimality gap to reach, in the units of the game's rewards. The optimality gap is "
      "the value of the game minus the value of the max player's policy against a best response. "
      "This option is required.");
  command.app().get_option("--gap")->required();
  command.action = [&, game_argument] {
    const Game game = game_argument().instance.game;
    return command.print_report(make_plan_report(
        game, plan_step_counts(game, target_gap.value_or(0), command.digits()), command.digits()));
  };
}

}  // namespace

void declare_zhao_commands(const CommandFactory& add_command) {
  declare_concentrability_command(
      add_command("concentrability",
                  "Compute a game's concentrability coefficients (Definition 1 of the paper "
                  "zhao-2021). They measure how far the state distribution of any policies, "
                  "started from rho, can exceed the distribution sigma.",
                  "concentrability examples/big-match.json --steps 3 --lkd 1,5,0"));
  declare_run_command(add_command("run",
                                  "Run a paper's algorithm on a game, or several algorithms side "
                                  "by side, and measure the optimality gap of the iterates.",
                                  "run examples/big-match.json --outer 10 --report run.html"));
  declare_rates_command(
      add_command("rates",
                  "Measure how fast the error of an algorithm of the paper zhao-2021 decreases as "
                  "one parameter varies, and compare the error with the paper's bound.",
                  "rates examples/big-match.json --sweep steps"));
  declare_plan_command(add_command(
      "plan",
      "Compute the iteration counts with which Theorem 1 of the paper zhao-2021 guarantees a given "
      "optimality gap. Also search for smaller counts that reach that gap on the given game.",
      "plan examples/big-match.json --gap 1"));
}

}  // namespace nashcert::cli
