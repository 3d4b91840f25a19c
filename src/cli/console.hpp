#pragma once

#include <string_view>

/// Terminal output and signal handling for the command-line program.
namespace nashcert::cli {

/// Installs the signal handlers, the progress monitor and the out-of-memory handler. After SIGINT,
/// SIGTERM or a SIGHUP that is not ignored, check_interrupt throws Interrupted. SIGPIPE and SIGXFSZ
/// are ignored, so they surface as write errors.
void attach_console();

/// Clears the pending-interrupt flag, and returns true if a signal had set it.
bool consume_interrupt();

/// Prints an out-of-memory message and exits with status 3, without allocating.
[[noreturn]] void exit_out_of_memory();

/// Returns true if standard output is a terminal and NO_COLOR is unset or empty.
bool is_colour_enabled();

/// Prints `message` on standard error, with control characters escaped.
void print_diagnostic(std::string_view message);

}  // namespace nashcert::cli
