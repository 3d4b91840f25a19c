#pragma once

#include <CLI/CLI.hpp>
#include <any>
#include <deque>
#include <map>

#include "nashcert/io/game_file.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/report/reports.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert::cli {

using StringList = std::vector<std::string>;

/// The type name of a value that the shell completes as the path of a file.
inline constexpr const char* file_type_name = "FILE";
/// The type name of a value that the shell completes as the path of a directory.
inline constexpr const char* directory_type_name = "DIR";
/// The type name of a claim id.
inline constexpr const char* claim_type_name = "CLAIM";
/// The title of the --help section with the options that all commands share.
inline constexpr const char* general_group_name = "General options";

/// One subcommand. The constructor declares --json, --digits and --threads, and the `add_` methods
/// declare further options. The variables that they return are assigned when CLI11 parses argv.
class Command {
 public:
  Command(CLI::App& program, const char* name, const char* summary, const char* example);

  /// Declares an option. `type_name` stands for its value in --help. If T is StringList, the option
  /// may be repeated.
  template <class T>
  T& add_option(const char* name, const char* type_name, const char* help, T default_value = {}) {
    T& value = store_value(std::move(default_value));
    CLI::Option* cli_option = app_->add_option(name, value, help)->type_name(type_name);
    if constexpr (std::is_same_v<T, StringList>) {
      if (name[0] == '-') cli_option->allow_extra_args(false);
    }
    return value;
  }
  /// Declares a required positional argument. add_option declares an optional one.
  template <class T>
  T& add_argument(const char* name, const char* type_name, const char* help) {
    T& value = add_option<T>(name, type_name, help);
    app_->get_option(name)->required();
    return value;
  }
  /// Sets the accepted values of the option `name`, for --help and shell completion. Only those two
  /// call `list_option_values`, so it adds nothing to the start-up time.
  void set_value_lister(const char* name, std::function<StringList()> list_option_values);
  /// Calls set_value_lister with a constant list.
  void set_values(const char* name, StringList values);
  /// Returns the accepted values of `option`, or an empty list if they are not enumerated.
  StringList list_values(const CLI::Option& option) const;
  /// Throws InputError unless `value` is among the accepted values of the option `name`.
  void require_listed_value(const char* name, const std::string& value) const;
  /// Declares a boolean flag.
  bool& add_flag(const char* name, const char* help);
  /// Declares the flag --exact, which requires exact rational results.
  bool& add_exact_flag();
  /// Declares an option whose value is an exact number.
  std::optional<Real>& add_real_option(const char* name, const char* help);
  /// Declares an option whose value is an integer of at least `min_value`.
  std::optional<size_t>& add_count_option(const char* name, const char* help, size_t min_value = 0);
  /// Declares an option whose text is passed to `callback`. `type_name` appears in --help.
  CLI::Option* add_callback_option(const std::string& name, const std::string& help,
                                   const char* type_name,
                                   std::function<void(const std::string&)> callback);

  /// Declares an option for the path of an output file, whose format has one of `extensions`.
  const std::string& add_output_option(const char* name, const char* help,
                                       std::vector<std::string> extensions);
  /// Records `input_path` as an input file. Throws InputError if it is also an output file.
  void register_input(const std::filesystem::path& input_path);
  /// Parses the JSON input file at `path`, and returns callback(document). The message of an
  /// InputError from parsing or from `callback` is prefixed with `path`.
  auto with_json_file(const std::string& path, const auto& callback) {
    register_input(path);
    return with_error_context(path, [&] { return callback(read_json_file(path)); });
  }

  /// The positional argument GAME and its reader options. operator() reads the game file.
  struct GameArgument {
    Replay operator()() const { return read_replay_with_options(options); }
    /// Reads the file with `read_options` instead of the command-line options.
    Replay read_replay_with_options(const ReadOptions& read_options) const;

    Command& command;
    const std::string& path;
    const ReadOptions& options;
  };
  /// Declares the game argument, and the options that control how it is read.
  GameArgument add_game_argument(const char* name = "GAME");
  /// Declares one option for each element of `parameters`.
  const Choices& add_parameter_options(const ParameterList& parameters);
  /// Declares --temperature, --tau and --max-tau.
  const TemperatureOptions& add_temperature_options();
  /// Declares --start, whose text is the input of parse_optional_start.
  const std::optional<std::string>& add_start_option();
  /// Declares --paper, and returns its value, which is empty if the option is omitted.
  const std::string& add_paper_option(const char* help);
  /// Declares --report, --latex and --plot-data.
  void add_report_options();

  CLI::App& app() { return *app_; }
  const CLI::App& app() const { return *app_; }
  int digits() const { return digits_; }
  /// Sets the default of --digits, and updates its help text.
  void set_default_digits(int digits);

  /// Prints `report`, writes the requested report files, and returns the report's status.
  Status print_report(const Report& report) const;
  /// Applies --threads and --digits, calls `action`, and returns its status.
  Status execute_action() const;

  std::function<Status()> action;
  /// For a command that starts a subprocess, receives the unparsed arguments after "--".
  std::vector<std::string>* subprocess_argv = nullptr;

 private:
  static Json read_json_file(const std::string& path);

  template <class T>
  T& store_value(T value) {
    return values_.emplace_back().emplace<T>(std::move(value));
  }

  CLI::App* app_;
  std::deque<std::any> values_;
  std::map<const CLI::Option*, std::function<StringList()>> value_listers_;
  int digits_ = default_digits;
  size_t thread_count_ = 0;
  bool prints_json_ = false;
  const std::string* html_path_ = nullptr;
  const std::string* latex_path_ = nullptr;
  std::string plot_directory_;
  std::vector<std::filesystem::path> inputs_;
  std::vector<std::filesystem::path> outputs_;
};

/// Converts an option name to the library's key, for example --greedy-steps to greedy_steps.
std::string to_option_key(std::string_view option);

/// Parses the comma-separated numbers in `text`.
Vector parse_number_list(std::string_view text);

/// Calls read_replay, and displays the progress of reading `path`.
Replay read_game_file(const std::string& path, const ReadOptions& options = {});

/// Writes to the file `path`, or to standard output if `path` is empty or "-".
void write_output(const std::string& path, const WriteCallback& write_content);

/// A function that registers a subcommand with its --help summary and example, and returns it.
using CommandFactory =
    std::function<Command&(const char* name, const char* summary, const char* example)>;

/// Declares check, claims, falsify and tighten through `add_command`.
void declare_claim_commands(const CommandFactory& add_command);
/// Declares solve, verify, eval, exploitability, generate and convert through `add_command`.
void declare_game_commands(const CommandFactory& add_command);
/// Declares concentrability, run, rates and plan through `add_command`.
void declare_zhao_commands(const CommandFactory& add_command);
/// Declares compare, conform and vectors through `add_command`.
void declare_oracle_commands(const CommandFactory& add_command);
/// Declares completion through `add_command`. Its scripts cover all of `commands`.
void declare_completion_command(const CommandFactory& add_command,
                                const std::deque<Command>& commands);

}  // namespace nashcert::cli
