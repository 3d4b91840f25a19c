#include "help.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "nashcert/support/suggestion.hpp"

namespace nashcert::cli {
namespace {

constexpr size_t help_width = 100;
constexpr size_t description_column = 24;

/// Wraps each line of `text`, and indents the results by `indent` columns.
std::string format_paragraphs(std::string_view text, size_t indent = 0) {
  std::string result;
  for (const auto paragraph : std::views::split(text, '\n')) {
    for (const std::string_view line : wrap_text(std::string_view(paragraph), help_width - indent))
      result += fmt::format("{:{}}{}\n", "", indent, line);
  }
  return result;
}

/// Formats a name and its description in two columns. A long name gets a line of its own.
std::string format_help_entry(const std::string& name, const std::string& description) {
  std::string text = format_paragraphs(description, description_column);
  if (name.size() + 4 > description_column) return "  " + name + "\n" + text;
  return text.replace(2, name.size(), name);
}

std::string format_option_help(const CLI::Option& option, const Command* command) {
  std::string name = option.get_name();
  if (option.nonpositional()) {
    name = fmt::format("{}", fmt::join(list_option_names(option), ", "));
    if (option.get_expected_max() > 0) name += " " + option.get_type_name();
  }
  std::string description = option.get_description();
  if (!description.ends_with('.')) description += '.';
  // Claim ids are too many to list here, so the description refers to `nashcert claims`.
  if (command != nullptr && option.get_type_name() != claim_type_name) {
    if (const StringList values = command->list_values(option); !values.empty())
      description += fmt::format(" Accepted values: {}.", fmt::join(values, ", "));
  }
  if (option.nonpositional() && is_repeatable(option))
    description += " This option may be repeated.";
  return format_help_entry(name, description);
}

std::string format_usage(const CLI::App& app, const Command* command) {
  if (command == nullptr) return "Usage: nashcert COMMAND [ARGUMENTS] [OPTIONS]\n";
  std::string required_text;
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional() && option->get_required())
      required_text += " " + option->get_name() + " " + option->get_type_name();
    if (option->nonpositional() || is_repeatable(*option)) continue;
    required_text +=
        option->get_required() ? " " + option->get_name() : " [" + option->get_name() + "]";
  }
  return fmt::format("Usage: nashcert {}{} [OPTIONS]{}\n", app.get_name(), required_text,
                     command->subprocess_argv == nullptr ? "" : " -- COMMAND...");
}

/// Returns the message for the first argument of `app` that is an unknown option or an unknown
/// command, or an empty string if there is none.
std::string describe_unknown_argument(const CLI::App& app) {
  const bool is_program = app.get_parent() == nullptr;
  for (const std::string& argument : app.remaining()) {
    if (argument == "--") break;
    if (argument.size() > 1 && argument.starts_with('-')) {
      return fmt::format(
          "unknown option {}{}",
          quote_unknown_name(argument.substr(0, argument.find('=')), list_option_names(app)),
          is_program ? "; the options of a command must follow its name" : "");
    }
    if (!is_program) continue;
    return "unknown command " +
           quote_unknown_name(
               argument, map_elements(list_subcommands(app), std::mem_fn(&CLI::App::get_name)));
  }
  return "";
}

}  // namespace

std::string format_help(const CLI::App& app, const Command* command) {
  std::vector<std::pair<std::string, std::string>> sections;
  const auto append_entry = [&](const std::string& title, const std::string& entry) {
    auto section =
        std::ranges::find_if(sections, [&](const auto& item) { return item.first == title; });
    if (section == sections.end()) section = sections.insert(section, {title, ""});
    section->second += entry;
  };
  for (const CLI::App* subcommand : list_subcommands(app))
    append_entry("Commands",
                 format_help_entry(subcommand->get_name(), subcommand->get_description()));
  for (const CLI::Option* option : app.get_options())
    append_entry(option->nonpositional() ? option->get_group() : "Arguments",
                 format_option_help(*option, command));
  std::ranges::stable_sort(sections, {}, [](const auto& section) {
    return std::tuple(section.first != "Arguments" && section.first != "Commands",
                      section.first != "Options", section.first == general_group_name);
  });
  std::string text = format_paragraphs(app.get_description()) + "\n" + format_usage(app, command);
  for (const auto& [title, entries] : sections) text += fmt::format("\n{}:\n{}", title, entries);
  return text + "\n" + format_paragraphs(app.get_footer());
}

std::string describe_usage_error(const CLI::App& program, const CLI::ParseError& error) {
  std::string message = describe_unknown_argument(program);
  if (!message.empty()) return message + "; see `nashcert --help`";
  const std::vector<CLI::App*> parsed_commands = program.get_subcommands();
  if (parsed_commands.empty()) return error.what() + std::string("; see `nashcert --help`");
  message = describe_unknown_argument(*parsed_commands[0]);
  if (message.empty()) message = error.what();
  if (dynamic_cast<const CLI::ArgumentMismatch*>(&error) != nullptr && message == error.what()) {
    // CLI11 writes "--digits: 1 required N missing" or "--digits: At Most 1 required but received
    // 2".
    message = message.substr(0, message.find(':')) + " needs exactly one value";
  }
  return fmt::format("{}; see `nashcert {} --help`", message, parsed_commands[0]->get_name());
}

StringList list_option_names(const CLI::Option& option) {
  StringList names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

StringList list_option_names(const CLI::App& app) {
  StringList names;
  for (const CLI::Option* option : app.get_options())
    names.append_range(list_option_names(*option));
  return names;
}

std::vector<const CLI::App*> list_subcommands(const CLI::App& program) {
  return program.get_subcommands([](const CLI::App*) { return true; });
}

bool is_repeatable(const CLI::Option& option) { return option.get_expected_max() > 1; }

}  // namespace nashcert::cli
