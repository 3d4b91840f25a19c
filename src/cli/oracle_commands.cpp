// Declares the commands compare, conform and vectors.

#include "command.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/oracle/subprocess.hpp"

namespace nashcert::cli {
namespace {

StringList list_task_names() {
  return tabulate(static_cast<size_t>(Task::td_fixed_point) + 1,
                  [](size_t i) { return std::string(get_name(static_cast<Task>(i))); });
}

const StringList& add_task_option(Command& command) {
  const StringList& task_names = command.add_option<StringList>(
      "--task", "TASK",
      "Select a task, which is a kind of computation to test. Default: every task except "
      "finite-horizon, total-reward, average-reward, regularised-equilibrium, gae, surrogate, kl "
      "and td-fixed-point.");
  command.set_value_lister("--task", list_task_names);
  return task_names;
}

void declare_compare_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& answer_path = command.add_argument<std::string>(
      "ANSWER", file_type_name,
      "A JSON file with your results. It may hold policies, the iterates of an algorithm (a "
      "trace), any of the quantities that `nashcert eval --json` prints, or the expectation of an "
      "estimator: gae, surrogate, kl or td_fixed_point.");
  const auto& tolerance = command.add_real_option(
      "--tolerance", "Accept the answer if its absolute error is at most X. Default: 1e-6.");
  const auto& relative_tolerance = command.add_real_option(
      "--relative-tolerance",
      "Also accept the answer if its error is at most X times the magnitude of the true numbers. "
      "Default: 2e-7, or 0 if --tolerance is given.");
  const auto& target_name = command.add_option<std::string>(
      "--target", "TARGET",
      "State what the values in the answer are meant to be: the values of the game's equilibrium, "
      "or the values of the policies in the answer. Default: auto, which decides from the contents "
      "of the answer.",
      "auto");
  command.set_values("--target", {"auto", "equilibrium", "policies"});
  const TemperatureOptions& temperature_options = command.add_temperature_options();
  const auto& start_text = command.add_start_option();
  command.action = [&, game_argument] {
    const Game game = game_argument().instance.game;
    RoundingSummary start_rounding;
    const CompareOptions options{tolerance,
                                 parse_target(target_name),
                                 temperature_options.tau,
                                 true,
                                 temperature_options.max_tau,
                                 temperature_options.temperature,
                                 relative_tolerance,
                                 parse_optional_start(game, start_text, start_rounding)};
    ComparisonResult result = command.with_json_file(answer_path, [&](const Json& answer) {
      return Oracle(game, command.digits()).compare(answer, options);
    });
    result.rounding.merge(start_rounding);
    return command.print_report(make_compare_report(game, std::move(result), command.digits()));
  };
}

std::function<GameRanges()> add_range_options(Command& command) {
  const auto ranges = std::make_shared<GameRanges>();
  command.add_callback_option(
      "--reward-range",
      "Generate only test games whose rewards lie between LOW and HIGH, as in -1,1.", "LOW,HIGH",
      [ranges](const std::string& text) {
        const Vector bounds = parse_number_list(text);
        if (bounds.size() != 2)
          throw InputError("expected two numbers LOW,HIGH, as in -1,1; got " + quote_text(text));
        ranges->rewards = {bounds[0], bounds[1]};
      });
  command.add_callback_option(
      "--discounts",
      "Generate only test games whose discount factor is in this comma-separated list.", "X,...",
      [ranges](const std::string& text) {
        ranges->discounts = parse_number_list(text);
        if (ranges->discounts.empty())
          throw InputError("expected at least one discount; got " + quote_text(text));
      });
  command.add_callback_option(
      "--mdp",
      "Generate only Markov decision processes: games in which only PLAYER has a choice of "
      "actions.",
      "PLAYER", [ranges](const std::string& text) { ranges->mdp_player = parse_player(text); });
  command.set_values("--mdp", {"max", "min"});
  const auto& max_state_count = command.add_count_option(
      "--max-states", "Generate only test games with at most N states. N is from 1 to 1000.", 1);
  const auto& max_action_count =
      command.add_count_option("--max-actions",
                               "Generate only test games in which each player has at most N "
                               "actions at each state. N is from 1 to 100.",
                               1);
  return [&, ranges] {
    return GameRanges{ranges->rewards, max_state_count, max_action_count, ranges->discounts,
                      ranges->mdp_player};
  };
}

void declare_conform_command(Command& command) {
  const StringList& task_names = add_task_option(command);
  const auto& tolerance =
      command.add_real_option("--tolerance",
                              "Accept a response of the tested program if its error is at most X, "
                              "relative to the magnitude of the true numbers. Default: 1e-6.");
  const auto& seed = command.add_count_option(
      "--seed", "Set the seed from which the test games are generated. Default: 0.");
  const auto& case_count =
      command.add_count_option("--cases", "Test each task on N generated games. Default: 40.", 1);
  const auto& max_shrink_calls = command.add_count_option(
      "--max-shrink-calls",
      "Call the tested program at most N times to shrink a failing game to a simpler one. With 0, "
      "a failing game is not shrunk. Default: 200.");
  const auto get_ranges = add_range_options(command);
  const StringList& game_paths = command.add_option<StringList>(
      "--game", file_type_name,
      "Also test the program on the game in FILE, in addition to the generated games.");
  const auto& timeout_seconds = command.add_real_option(
      "--timeout", "Wait at most X seconds for each response of the tested program. Default: 10.");
  const auto& junit_path = command.add_output_option(
      "--junit", "Also write the results to FILE as JUnit XML, with one test case for each task.",
      {".xml"});
  command.add_report_options();
  auto& argv = command.add_option<StringList>(
      "COMMAND", file_type_name,
      "The program to test, followed by its arguments. Put -- before it. The program reads one "
      "JSON request from each line of its standard input, and writes one JSON response for each "
      "request to its standard output.");
  command.subprocess_argv = &argv;
  command.action = [&, get_ranges] {
    for (const std::string& path : game_paths) command.register_input(path);
    if (argv.empty())
      throw InputError(
          "COMMAND is missing; expected a program, as in `nashcert conform -- ./solver`");
    for (const std::string& argument : argv) command.register_input(argument);
    const ConformOptions default_options;
    const ConformOptions options{
        map_elements(task_names, parse_task),
        tolerance.value_or(default_options.tolerance),
        seed.value_or(0),
        case_count.value_or(default_options.case_count),
        get_ranges(),
        map_elements(game_paths,
                     [](const std::string& path) { return read_game_file(path).instance.game; }),
        max_shrink_calls.value_or(default_options.max_shrink_calls)};
    if (!surely_less(0, timeout_seconds.value_or(1)))
      throw InputError("--timeout must be positive; got " +
                       format_lossless_number(timeout_seconds.value_or(1)));
    const std::vector<TaskResult> results = [&] {
      Subprocess subprocess(argv,
                            std::chrono::duration<double>(timeout_seconds.value_or(10).estimate()));
      return run_conformance_tests(
          [&](const std::string& request) { return subprocess.send_request(request); }, options);
    }();
    const Status status = command.print_report(make_conform_report(results, options));
    if (!junit_path.empty())
      write_output(junit_path, [&](Output& out) { write_junit(out, results); });
    return status;
  };
}

void declare_vectors_command(Command& command) {
  const StringList& task_names = add_task_option(command);
  const auto& seed = command.add_count_option(
      "--seed", "Set the seed from which the test games are generated. Default: 0.");
  const auto& case_count =
      command.add_count_option("--cases", "Write N test vectors for each task. Default: 12.", 1);
  const auto& output_path = command.add_output_option(
      "-o,--out", "Write the test vectors to the JSON file FILE. Default: standard output.",
      {".json"});
  command.action = [&] {
    const auto tasks = get_tasks_or_default(map_elements(task_names, parse_task));
    write_output(output_path, [&](Output& out) {
      write_test_vectors(out, tasks, seed.value_or(0), case_count.value_or(12), command.digits());
    });
    return Status::success;
  };
}

}  // namespace

void declare_oracle_commands(const CommandFactory& add_command) {
  declare_compare_command(add_command(
      "compare",
      "Compare the values, policies or gradients that your code computed for a game with the true "
      "ones. If they are wrong, name a known bug that would explain the error.",
      "compare examples/big-match.json examples/big-match.solution.json --tolerance 1e-9"));
  declare_conform_command(
      add_command("conform",
                  "Test a solver written in any language: start it, send it generated games as "
                  "lines of JSON, and check its responses.",
                  "conform --task nash-value -- python3 examples/adapters/adapter.py"));
  declare_vectors_command(add_command("vectors",
                                      "Write test vectors: generated games with proved answers, "
                                      "for tests that run without nashcert.",
                                      "vectors --task nash-value --out vectors.json"));
}

}  // namespace nashcert::cli
