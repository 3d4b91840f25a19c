#include "command.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "console.hpp"
#include "help.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/suggestion.hpp"
#include "progress.hpp"

namespace nashcert::cli {
namespace {

std::string format_digits_help(int default_digit_count) {
  return fmt::format(
      "Compute each result to N decimal places: the interval that is proved to contain it is at "
      "most 10^-N wide. Default: {}.",
      default_digit_count);
}

}  // namespace

Command::Command(CLI::App& program, const char* name, const char* summary, const char* example)
    : app_(program.add_subcommand(name, summary)) {
  app_->footer(std::string("Example:\n  nashcert ") + example);
  app_->formatter_fn([this](const CLI::App* app, const std::string&, CLI::AppFormatMode) {
    return format_help(*app, this);
  });
  app_->get_help_ptr()->group(general_group_name);
  app_->add_flag("--json", prints_json_, "Print the result as one JSON document instead of text.")
      ->group(general_group_name);
  const auto add_bounded_count_option = [&](const char* name, const std::string& help, auto& value,
                                            size_t max_value) {
    add_callback_option(name, help, "N", [&value, max_value](const std::string& text) {
      const size_t count = parse_count(text);
      if (count > max_value)
        throw InputError(
            fmt::format("{} is above the limit of {}; expected an integer from 0 to {}", text,
                        max_value, max_value));
      value = static_cast<std::decay_t<decltype(value)>>(count);
    })->group(general_group_name);
  };
  add_bounded_count_option("--digits", format_digits_help(digits_), digits_, limits::digits);
  add_bounded_count_option("--threads",
                           "Use at most N threads. The results do not depend on the number of "
                           "threads. Default: one for each available processor.",
                           thread_count_, 4096);
}

void Command::set_value_lister(const char* name, std::function<StringList()> list_option_values) {
  value_listers_[app_->get_option(name)] = std::move(list_option_values);
}

void Command::set_values(const char* name, StringList values) {
  if (!values.empty()) set_value_lister(name, [values = std::move(values)] { return values; });
}

StringList Command::list_values(const CLI::Option& option) const {
  const auto entry = value_listers_.find(&option);
  return entry == value_listers_.end() ? StringList() : entry->second();
}

void Command::require_listed_value(const char* name, const std::string& value) const {
  const StringList values = list_values(*app_->get_option(name));
  if (std::ranges::contains(values, value)) return;
  throw InputError(fmt::format("{}: {} is not one of {}", name, quote_unknown_name(value, values),
                               fmt::join(values, ", ")));
}

bool& Command::add_exact_flag() {
  return add_flag("--exact",
                  "Compute exact rational results and print them in full. If that is not possible, "
                  "exit with status 3.");
}

bool& Command::add_flag(const char* name, const char* help) {
  bool& value = store_value(false);
  app_->add_flag(name, value, help);
  return value;
}

CLI::Option* Command::add_callback_option(const std::string& name, const std::string& help,
                                          const char* type_name,
                                          std::function<void(const std::string&)> callback) {
  const auto run_callback_with_context = [name,
                                          callback = std::move(callback)](const std::string& text) {
    with_error_context(name, [&] { callback(text); });
  };
  return app_->add_option_function<std::string>(name, run_callback_with_context, help)
      ->type_name(type_name);
}

void Command::set_default_digits(int digits) {
  digits_ = digits;
  app_->get_option("--digits")->description(format_digits_help(digits));
}

std::optional<Real>& Command::add_real_option(const char* name, const char* help) {
  auto& value = store_value(std::optional<Real>());
  add_callback_option(name, help, "X",
                      [&value](const std::string& text) { value = parse_real(text); });
  return value;
}

std::optional<size_t>& Command::add_count_option(const char* name, const char* help,
                                                 size_t min_value) {
  auto& value = store_value(std::optional<size_t>());
  add_callback_option(name, help, "N", [&value, min_value](const std::string& text) {
    value = parse_count(text, min_value);
  });
  return value;
}

const std::string& Command::add_output_option(const char* name, const char* help,
                                              std::vector<std::string> extensions) {
  std::string& path = store_value(std::string());
  add_callback_option(name, help, file_type_name,
                      [this, &path, extensions = std::move(extensions)](const std::string& text) {
                        if (text.empty())
                          throw InputError("the file name is empty; expected an output path");
                        require_extension(text, extensions);
                        const auto absolute_path =
                            std::filesystem::absolute(text).lexically_normal();
                        if (std::ranges::contains(outputs_, absolute_path) &&
                            !absolute_path.string().starts_with("/dev/")) {
                          throw InputError("another output is written to " + text +
                                           "; expected a distinct path for each output option");
                        }
                        outputs_.push_back(absolute_path);
                        path = text;
                      });
  return path;
}

void Command::register_input(const std::filesystem::path& input_path) {
  inputs_.push_back(input_path);
  for (const auto& output_path : outputs_) require_not_input_file(output_path, inputs_);
}

Replay Command::GameArgument::read_replay_with_options(const ReadOptions& read_options) const {
  Replay replay = read_game_file(path, read_options);
  for (const auto& file : replay.instance.game.setting().input_files) command.register_input(file);
  return replay;
}

Command::GameArgument Command::add_game_argument(const char* name) {
  const std::string& path =
      add_argument<std::string>(name, file_type_name,
                                "The game file. Its extension selects the format: .json, .csv, "
                                ".tsv, .txt, .npz (NumPy), .nfg (Gambit) or .tra (PRISM).");
  ReadOptions& options = store_value(ReadOptions());
  const char* group_name = "Objective and start distributions";
  const auto add_reader_option = [&](const char* option, const char* type_name, const char* help,
                                     StringList values = {}) {
    add_callback_option(option, help, type_name, [&options, option](const std::string& text) {
      options.set_option(to_option_key(option), text);
    })->group(group_name);
    set_values(option, std::move(values));
  };
  add_reader_option("--discount", "X",
                    "Set the discount factor gamma, from 0 to 1, in place of the one in the game "
                    "file. With 1, the objective is the undiscounted total reward.");
  add_reader_option("--horizon", "N",
                    "Terminate the game after N time steps. The value inf removes a horizon that "
                    "the game file sets.");
  app_->add_flag("--average", options.average,
                 "Use the long-run average reward per time step as the objective.")
      ->group(group_name);
  add_reader_option("--rho", "DIST",
                    "Set rho, the distribution of the initial state under which the optimality gap "
                    "and the duality gap are measured. DIST is the word uniform, the name of one "
                    "state, a list STATE=P,... of probabilities, or a list P,... in the order of "
                    "the states. Default: the game file's rho, or else uniform.");
  add_reader_option(
      "--sigma", "DIST",
      "Set sigma, the distribution of the initial state that the papers' algorithms optimise. DIST "
      "is the word uniform, the name of one state, a list STATE=P,... of probabilities, or a list "
      "P,... in the order of the states. Default: the game file's sigma, or else uniform.");
  group_name = "Options for reading the game file";
  add_reader_option(
      "--axes", "AXES",
      "Give the order of the axes of the transition array in an .npz file, with one letter for "
      "each axis: s is the state, a the max player's action, b the min player's action, and t the "
      "next state. Examples: sabt for a game, sat for an MDP.");
  add_reader_option("--reward-axes", "AXES",
                    "Give the order of the axes of the reward array in an .npz file, if it differs "
                    "from that of the transition array. For example, sa means state, then action.");
  add_reader_option("--row-player", "PLAYER",
                    "State whether the first player in the game file (the row player) maximises or "
                    "minimises the reward. Default: max.",
                    {"max", "min"});
  add_reader_option(
      "--labels", "SIDES",
      "State which actions have labels in a CSV payoff matrix: rows means that the first column "
      "holds labels, and columns means that the first row does. Default: detected from the file.",
      {"none", "rows", "columns", "both"});
  add_reader_option("--separator", "NAME",
                    "Name the character that separates the fields of a CSV file. Default: detected "
                    "from the file.",
                    {"comma", "semicolon", "tab", "bar"});
  add_reader_option(
      "--decimal", "MARK",
      "Name the decimal mark of the numbers in a CSV file. Default: detected from the file.",
      {"point", "comma"});
  add_reader_option(
      "--ending", "RULE",
      "Accept transition probabilities that sum to less than 1 in a CSV table or an .npz file, and "
      "read the missing probability as the probability that the game terminates.",
      {"missing"});
  add_reader_option("--rewards", "NAME",
                    "Select a reward structure, by name or number, in a model that was exported "
                    "from the model checker PRISM (a .tra file).");
  add_reader_option("--reach", "LABEL",
                    "For a model that was exported from the model checker PRISM (a .tra file), "
                    "make the value the probability of reaching a state that has the label LABEL.");
  return {*this, path, options};
}

const Choices& Command::add_parameter_options(const ParameterList& parameters) {
  Choices& parameter_values = store_value(Choices());
  for (const Parameter& parameter : parameters) {
    std::string option = "--" + parameter.name;
    std::ranges::replace(option, '_', '-');
    std::string help = parameter.help + (parameter.help.ends_with('.') ? "" : ".");
    if (parameter.usual)
      help += " Default: " + format_exact_fraction(parameter.usual->to_fraction()) + ".";
    const bool is_count = parameter.kind == Parameter::Kind::count ||
                          parameter.kind == Parameter::Kind::count_or_infinity;
    app_->add_option_function<std::string>(
            option,
            [&parameter_values, name = parameter.name](const std::string& text) {
              parameter_values.set_from_text(name, text);
            },
            help)
        ->type_name(is_count ? "N" : "X")
        ->group("Parameters of the papers' algorithms");
  }
  return parameter_values;
}

const TemperatureOptions& Command::add_temperature_options() {
  TemperatureOptions& temperature_options = store_value(TemperatureOptions());
  const auto add_weight_option = [&](const char* name, const char* help, auto& weight) {
    add_callback_option(name, help, "X",
                        [&weight](const std::string& text) { weight = parse_real(text); });
  };
  add_weight_option("--temperature",
                    "Regularise the game with the entropy of both players' policies, each with the "
                    "weight X. Default: no regularisation.",
                    temperature_options.temperature);
  add_weight_option("--tau",
                    "Regularise the game with the entropy of the min player's policy, with the "
                    "weight X. Default: no regularisation.",
                    temperature_options.tau);
  add_weight_option("--max-tau",
                    "Regularise the game with the entropy of the max player's policy, with the "
                    "weight X. Default: no regularisation.",
                    temperature_options.max_tau);
  return temperature_options;
}

const std::optional<std::string>& Command::add_start_option() {
  auto& text = store_value(std::optional<std::string>());
  add_callback_option("--start",
                      "Set the distribution of the initial state for the state visitation and the "
                      "policy gradients. DIST is rho, sigma, uniform, the name of one state, a "
                      "list STATE=P,... or a list P,... of probabilities. Default: sigma if the "
                      "game has one, else rho if the game has one, else uniform.",
                      "DIST", [&text](const std::string& option_text) { text = option_text; });
  return text;
}

const std::string& Command::add_paper_option(const char* help) {
  const std::string& paper_id = add_option<std::string>("--paper", "PAPER", help);
  set_value_lister("--paper", [] {
    StringList paper_ids = map_elements(get_papers(), std::mem_fn(&Paper::id));
    paper_ids.emplace_back("all");
    return paper_ids;
  });
  return paper_id;
}

void Command::add_report_options() {
  html_path_ = &add_output_option(
      "--report",
      "Also write the results and their plots to FILE, as an HTML page that works offline.",
      {".html", ".htm"});
  latex_path_ = &add_output_option(
      "--latex", "Also write the tables of results to FILE, as a LaTeX fragment.", {".tex"});
  app_->add_option(
          "--plot-data", plot_directory_,
          "Also write the data of each plot of the HTML report to a CSV file in the directory DIR.")
      ->type_name(directory_type_name);
}

Json Command::read_json_file(const std::string& path) {
  const FileAccessScope file_scope(FileAccessScope::Mode::read, path);
  return Json::parse(to_utf8_text(read_bytes(path)));
}

Replay read_game_file(const std::string& path, const ReadOptions& options) {
  const FileAccessScope file_scope(FileAccessScope::Mode::read, path);
  return read_replay(path, options);
}

std::string to_option_key(std::string_view option) {
  std::string key(option.substr(2));
  std::ranges::replace(key, '-', '_');
  return key;
}

Vector parse_number_list(std::string_view text) {
  return map_elements(split_text(text, ','), parse_real);
}

void write_output(const std::string& path, const WriteCallback& write_content) {
  const bool is_standard_output = path.empty() || path == "-";
  const FileAccessScope file_scope(FileAccessScope::Mode::write, is_standard_output ? "" : path);
  if (!is_standard_output) return write_file(path, write_content);
  Output out(stdout);
  write_content(out);
  out.flush();
}

Status Command::print_report(const Report& report) const {
  if (prints_json_) {
    write_output("", [&](Output& out) { report.write_json(out); });
  } else {
    const Page text_page = report.page(false);
    write_output("", [&](Output& out) { write_terminal(out, text_page, is_colour_enabled()); });
  }
  if (latex_path_ != nullptr && !latex_path_->empty())
    write_output(*latex_path_, [&](Output& out) { write_latex(out, report.page(false, true)); });
  if (html_path_ == nullptr || (html_path_->empty() && plot_directory_.empty()))
    return report.status;

  const Page page = report.page(true);
  if (!html_path_->empty()) write_output(*html_path_, [&](Output& out) { write_html(out, page); });
  bool has_plot = false;
  for (const PageBlock& block : page.blocks) {
    const Plot* plot = std::get_if<Plot>(&block);
    if (plot == nullptr || plot_directory_.empty()) continue;
    has_plot = true;
    // If the directory cannot be created, write_file throws OutputError below.
    std::error_code ignored_error;
    std::filesystem::create_directories(plot_directory_, ignored_error);
    const std::string path = plot_directory_ + "/" + plot->id + ".csv";
    require_not_input_file(path, inputs_);
    write_output(path, [&](Output& out) { write_plot_csv(out, *plot); });
  }
  if (!has_plot && !plot_directory_.empty())
    print_diagnostic("--plot-data wrote no file to " + quote_text(plot_directory_) +
                     ", because this report has no plot");
  return report.status;
}

Status Command::execute_action() const {
  if (thread_count_ > 0) set_thread_count(thread_count_);
  const PrecisionScope scope(compute_initial_precision(digits_));
  const ProgressDisplay progress_display("running " + app_->get_name());
  return action();
}

}  // namespace nashcert::cli
