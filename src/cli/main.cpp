#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "command.hpp"
#include "console.hpp"
#include "help.hpp"

namespace nashcert::cli {
namespace {

constexpr int interrupted_status = 130;

int run_program(int argc, char** argv) {
  CLI::App program(
      "nashcert computes values, policies and gradients of two-player zero-sum Markov games, with "
      "proved error bounds. It also checks the theorems of published papers on such games, and "
      "tests your own solvers.",
      "nashcert");
  program.set_help_flag("-h,--help", "Print this help and exit.");
  program.set_version_flag("--version", "nashcert " NASHCERT_VERSION,
                           "Print the version of nashcert and exit.");
  program.formatter_fn([](const CLI::App* app, const std::string&, CLI::AppFormatMode) {
    return format_help(*app, nullptr);
  });
  program.require_subcommand(0, 1);
  program.footer(
      "Example:\n  nashcert check examples/big-match.json\n\n"
      "The exit status is 0 on success; 1 if a claim is refuted or a certificate, an answer or a "
      "tested program is wrong; 2 if the input or the usage is invalid; 3 if the result is "
      "undecided or a resource limit is reached; and 130 after Ctrl-C.\n\n"
      "Run `nashcert COMMAND --help` to see the arguments and options of a command.");
  std::deque<Command> commands;
  const CommandFactory add_command = [&](const char* name, const char* summary,
                                         const char* example) -> Command& {
    return commands.emplace_back(program, name, summary, example);
  };
  declare_claim_commands(add_command);
  declare_game_commands(add_command);
  declare_zhao_commands(add_command);
  declare_oracle_commands(add_command);
  declare_completion_command(add_command, commands);
  // CLI11 parses an argument such as [64,64] as a list of two values. The subprocess arguments
  // after "--" are therefore excluded from CLI11's input and copied unchanged.
  const std::vector<std::string> arguments(argv, argv + argc);
  const auto subprocess_command = std::ranges::find_if(commands, [&](Command& command) {
    return command.subprocess_argv != nullptr && argc > 1 &&
           command.app().get_name() == arguments[1];
  });
  const auto separator =
      subprocess_command == commands.end() ? arguments.end() : std::ranges::find(arguments, "--");
  try {
    program.parse(static_cast<int>(separator - arguments.begin()), argv);
  } catch (const CLI::Success& help_request) {
    return program.exit(help_request);
  } catch (const CLI::ParseError& error) {
    throw InputError(describe_usage_error(program, error));
  }
  if (subprocess_command != commands.end()) {
    const auto is_bracketed_list = [](const std::string& argument) {
      return argument.starts_with('[') && argument.ends_with(']');
    };
    std::vector<std::string>& subprocess_argv = *subprocess_command->subprocess_argv;
    if (!subprocess_argv.empty() &&
        (separator != arguments.end() || std::ranges::any_of(arguments, is_bracketed_list))) {
      throw InputError(fmt::format(
          "COMMAND {} is not preceded by --; put -- before the program, so that its arguments are "
          "passed to it unchanged",
          quote_text(subprocess_argv[0])));
    }
    if (separator != arguments.end()) subprocess_argv.assign(separator + 1, arguments.end());
  }
  for (Command& command : commands) {
    if (command.app().parsed()) return static_cast<int>(command.execute_action());
  }
  throw InputError(
      "no command was given; expected one such as `nashcert check GAME`; see `nashcert --help`");
}

int report_failure(Status status, const std::string& message) {
  print_diagnostic(message);
  return static_cast<int>(status);
}

}  // namespace
}  // namespace nashcert::cli

int main(int argc, char** argv) {
  using namespace nashcert;
  using namespace nashcert::cli;
  attach_console();
  try {
    return run_program(argc, argv);
  } catch (const Interrupted& interrupt) {
    print_diagnostic(interrupt.what());
    return interrupted_status;
  } catch (const InputError& error) {
    return report_failure(Status::bad_input, error.what());
  } catch (const OutputError& error) {
    return report_failure(Status::bad_input,
                          std::string("cannot write the output: ") + error.what());
  } catch (const LimitError& error) {
    return report_failure(Status::undecided, error.what());
  } catch (const std::bad_alloc&) {
    exit_out_of_memory();
  } catch (const std::exception& error) {
    return report_failure(Status::undecided,
                          std::string("internal error, please report it: ") + error.what());
  }
}
