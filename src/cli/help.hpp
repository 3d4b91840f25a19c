#pragma once

#include "command.hpp"

/// The text of --help and of usage errors, generated from the CLI11 declarations.
namespace nashcert::cli {

/// Returns the help of `app`, wrapped to 100 columns. `command` supplies the accepted values of the
/// options, and is null if `app` is the top-level program.
std::string format_help(const CLI::App& app, const Command* command);

/// Returns the message for `error`, which `program` threw. For an unknown command or option, the
/// message suggests the nearest name.
std::string describe_usage_error(const CLI::App& program, const CLI::ParseError& error);

/// Returns the spellings of `option`, such as -o and --out. A positional argument has none.
StringList list_option_names(const CLI::Option& option);

/// Returns the spellings of all options of `app`.
StringList list_option_names(const CLI::App& app);

/// Returns all subcommands of `program`, in the order of their declaration.
std::vector<const CLI::App*> list_subcommands(const CLI::App& program);

/// Returns true if `option` may be given more than once, or is a positional list.
bool is_repeatable(const CLI::Option& option);

}  // namespace nashcert::cli
