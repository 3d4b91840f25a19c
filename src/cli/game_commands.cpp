// Declares the commands solve, verify, eval, exploitability, generate and convert.

#include <fmt/format.h>

#include <ranges>

#include "command.hpp"
#include "console.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/game/families.hpp"
#include "progress.hpp"

namespace nashcert::cli {
namespace {

void declare_solve_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const bool& requires_exact = command.add_exact_flag();
  const TemperatureOptions& temperature_options = command.add_temperature_options();
  const bool& is_verbose = command.add_flag("--verbose",
                                            "Print on standard error which numerical methods the "
                                            "solver used, and how many times it ran each one.");
  command.action = [&, game_argument] {
    const Game game = game_argument().instance.game;
    auto solution = std::make_shared<SolutionData>(
        solve(game, temperature_options.to_temperatures(), command.digits(), requires_exact)
            .data());
    for (const auto& [method_name, run_count] : solution->methods) {
      if (is_verbose) print_diagnostic(fmt::format("method {}: {}", method_name, run_count));
    }
    return command.print_report(
        make_solve_report(game, std::move(solution), command.digits(), requires_exact));
  };
}

void declare_verify_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& solution_path = command.add_argument<std::string>(
      "SOLUTION", file_type_name,
      "The solution file to verify, as printed by `nashcert solve GAME --json`.");
  command.action = [&, game_argument] {
    const Json document =
        command.with_json_file(solution_path, [](Json parsed_document) { return parsed_document; });
    ReadOptions options = game_argument.options;
    with_error_context(solution_path, [&] {
      Provenance(document).add_recorded_options(options, get_extension(game_argument.path));
    });
    const Game game = game_argument.read_replay_with_options(options).instance.game;
    return command.print_report(with_error_context(solution_path, [&] {
      return make_verify_report(game, verify(game, document),
                                read_temperatures(document).to_temperatures(),
                                options.solution_options);
    }));
  };
}

/// Reads the policy file `path`. Replaces `notes` with a warning if the file records an objective
/// that differs from that of `game`, and with an empty list otherwise.
Answer read_policy_file(Command& command, const Game& game, const std::string& path,
                        std::vector<std::string>& notes) {
  return command.with_json_file(path, [&](const Json& document) {
    notes = make_objective_notes(game, document);
    return read_policies(game, document);
  });
}

void declare_eval_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& policy_path = command.add_option<std::string>(
      "POLICY", file_type_name,
      "A JSON file with the players' policies under the keys max_policy and min_policy. A player "
      "whose policy is not given plays uniformly at random.");
  const TemperatureOptions& temperature_options = command.add_temperature_options();
  const bool& includes_fisher =
      command.add_flag("--fisher",
                       "Also compute the Fisher information matrix of the min player's policy, as "
                       "one block for each state, and the pseudo-inverse of each block.");
  const bool& requires_exact = command.add_exact_flag();
  const auto& start_text = command.add_start_option();
  command.action = [&, game_argument] {
    const Game game = game_argument().instance.game;
    std::vector<std::string> notes;
    Answer answer =
        policy_path.empty() ? Answer() : read_policy_file(command, game, policy_path, notes);
    const bool has_temperature_option =
        temperature_options.specifies_both_players() || temperature_options.tau;
    const TemperatureOptions entropy_weights =
        (has_temperature_option ? Answer() : answer).resolve_temperatures(temperature_options);
    auto start = parse_optional_start(game, start_text, answer.rounding);
    if (start && game.objective() == Objective::total) {
      throw InputError(
          fmt::format("--start {} has no effect, since eval reports no visitation or gradient for "
                      "the total reward; omit --start",
                      start_text.value_or("")));
    }
    if (!start && !answer.is_evaluation) start = answer.start;
    Evaluation evaluation =
        evaluate(game, {answer.get_policy(game, Player::max), answer.get_policy(game, Player::min)},
                 {entropy_weights.tau.value_or(0), includes_fisher, requires_exact,
                  command.digits(), entropy_weights.max_tau, start});
    Report report = make_eval_report(game, std::make_shared<Evaluation>(std::move(evaluation)),
                                     answer.rounding);
    report.notes.append_range(notes);
    if (!std::ranges::all_of(std::views::keys(answer.tables), is_policy)) {
      report.notes.push_back(
          "Only the policies in " + policy_path +
          " were read. To check the other numbers in that file, run `nashcert compare`.");
    }
    return command.print_report(report);
  };
}

void declare_exploitability_command(Command& command) {
  const auto game_argument = command.add_game_argument();
  const auto& policy_path = command.add_argument<std::string>(
      "POLICY", file_type_name,
      "A JSON file with the max player's policy under the key max_policy, the min player's policy "
      "under the key min_policy, or both.");
  command.set_default_digits(6);
  command.action = [&, game_argument] {
    const Game game = game_argument().instance.game;
    std::vector<std::string> notes;
    const Answer answer = read_policy_file(command, game, policy_path, notes);
    if (answer.tau || answer.max_tau)
      notes.emplace_back(
          "The policy file sets a temperature, but all values refer to the game without entropy "
          "regularisation.");
    InputPolicies policies;
    for (const Player player : both_players) {
      if (answer.has(get_policy_quantity(player)))
        policies[player] = make_input_policy(game, player, answer.get_policy(game, player));
    }
    auto result =
        std::make_shared<Exploitability>(exploitability(game, policies, command.digits()));
    Report report = make_exploitability_report(game, std::move(result), {}, command.digits());
    report.rounding.merge(answer.rounding);
    report.notes.append_range(notes);
    return command.print_report(report);
  };
}

Status write_game_output(const Command& command, const Replay& replay,
                         const std::string& output_path) {
  const Game& game = replay.instance.game;
  if (!output_path.empty() && output_path != "-" && output_path != "/dev/stdout") {
    const auto write_game_file = [&] {
      const FileAccessScope file_scope(FileAccessScope::Mode::write, output_path);
      return write_game(output_path, replay);
    };
    return command.print_report(make_game_written_report(game, output_path, write_game_file()));
  }
  write_output("", [&](Output& out) {
    JsonWriter json(out);
    write_json_game(json, replay);
  });
  for (const std::string& note : make_game_written_report(game, output_path, {}).collect_notes())
    print_diagnostic(note);
  return Status::success;
}

void declare_generate_command(Command& command) {
  const auto& family_name =
      command.add_argument<std::string>("FAMILY", "NAME", "The family of games to generate from.");
  command.set_value_lister("FAMILY", list_family_names);
  const auto& output_path = command.add_option<std::string>(
      "-o,--out", file_type_name,
      "Write the game to FILE, in the format that its extension names: .json, .csv, .npz or .nfg. "
      "Default: print JSON on standard output.");
  const auto options = std::make_shared<FamilyOptions>();
  for (const auto& [name, help] :
       {std::pair{"--states",
                  "Set the number of states of a garnet game (a game with random rewards and "
                  "transitions). Default: 10."},
        {"--actions",
         "Set the number of actions of each player in a garnet or torus game. Default: 3 for "
         "garnet, 4 for torus."},
        {"--min-actions",
         "Set the number of actions of the min player alone in a garnet or torus game. Default: "
         "the same number as for the max player."},
        {"--successors",
         "Set the number of possible next states of each joint action in a garnet game. Default: "
         "3, or the number of states if that is smaller."},
        {"--width", "Set the width of the board in a torus, soccer or oshi-zumo game. Default: 5."},
        {"--height",
         "Set the height of the board in a torus or soccer game. Default: the width for torus, 4 "
         "for soccer."},
        {"--coins",
         "Set the number of coins with which each player starts an oshi-zumo game. Default: 5."},
        {"--levels", "Set the number of levels of a purgatory game. Default: 7."},
        {"--features",
         "Give each action at each state a random feature vector of length N, for log-linear "
         "policies. Default: no features."}}) {
    command.add_callback_option(name, help, "N",
                                [options, key = to_option_key(name)](const std::string& text) {
                                  options->sizes[key] = parse_count(text);
                                });
  }
  const auto& discount = command.add_real_option(
      "--discount",
      "Set the discount factor gamma of the generated game. Each family has its own default.");
  const auto& seed = command.add_count_option(
      "--seed", "Set the seed of the random rewards, transitions and features. Default: 0.");
  command.action = [&, options] {
    return write_game_output(
        command, {{generate(family_name, {options->sizes, discount, seed.value_or(0)})}},
        output_path);
  };
}

void declare_convert_command(Command& command) {
  const auto game_argument = command.add_game_argument("IN");
  const auto& output_path = command.add_argument<std::string>(
      "OUT", file_type_name,
      "The file to write. Its extension selects the format: .json, .csv, .npz or .nfg. If OUT is "
      "-, the game is printed as JSON on standard output.");
  command.action = [&, game_argument] {
    return write_game_output(command, game_argument(), output_path);
  };
}

}  // namespace

void declare_game_commands(const CommandFactory& add_command) {
  declare_solve_command(add_command("solve",
                                    "Compute the value V* of a game at every state, with proved "
                                    "error bounds, and an equilibrium policy for each player.",
                                    "solve examples/big-match.json --digits 50 --json"));
  declare_verify_command(
      add_command("verify",
                  "Verify that the bounds in a solution file from `nashcert solve --json` are "
                  "correct for a game, without running the solver.",
                  "verify examples/big-match.json examples/big-match.solution.json"));
  declare_eval_command(
      add_command("eval",
                  "Evaluate a pair of policies: compute their values, state visitation, policy "
                  "gradients, optimality gap and duality gap.",
                  "eval examples/big-match.json examples/big-match.policy.json --fisher"));
  declare_exploitability_command(
      add_command("exploitability",
                  "Compute the opponent's best response to each given policy, and the value of the "
                  "policy against that response.",
                  "exploitability examples/big-match.json examples/big-match.policy.json"));
  declare_generate_command(add_command("generate",
                                       "Generate a game from a built-in family of games.",
                                       "generate garnet --states 20 --seed 1 --out garnet.json"));
  declare_convert_command(add_command("convert", "Convert a game file to another file format.",
                                      "convert examples/big-match.json big-match.csv"));
}

}  // namespace nashcert::cli
