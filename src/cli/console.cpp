#include "console.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "nashcert/number/memory.hpp"
#include "nashcert/report/report.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/text.hpp"
#include "progress.hpp"

namespace nashcert::cli {
namespace {

std::atomic<bool> is_interrupt_pending = false;

void write_error_stream(const char* text) { static_cast<void>(std::fputs(text, stderr)); }

/// Sets is_interrupt_pending. If it is already set, exits with status 128 + `signal_number`, so
/// that a second signal terminates code that does not poll the flag.
void handle_signal(int signal_number) {
  if (!is_interrupt_pending.exchange(true)) return;
  erase_progress_line();
  std::_Exit(128 + signal_number);
}

}  // namespace

void attach_console() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction signal_action{};
    sigaction(signal_number, nullptr, &signal_action);
    // If SIGHUP is already ignored, as under nohup, no handler is installed for it.
    if (signal_number == SIGHUP && signal_action.sa_handler == SIG_IGN) continue;
    signal_action = {};
    signal_action.sa_handler = handle_signal;
    sigaction(signal_number, &signal_action, nullptr);
  }
  for (const int signal_number : {SIGPIPE, SIGXFSZ})
    static_cast<void>(std::signal(signal_number, SIG_IGN));
  set_monitor({[] { return is_interrupt_pending.load(std::memory_order_relaxed); },
               isatty(STDERR_FILENO) != 0 ? set_progress_task : nullptr});
  set_out_of_memory_handler(exit_out_of_memory);
}

void exit_out_of_memory() {
  const ProgressPause progress_pause;
  write_error_stream("nashcert: out of memory; try a smaller game or fewer digits\n");
  std::_Exit(static_cast<int>(Status::undecided));
}

bool consume_interrupt() { return is_interrupt_pending.exchange(false); }

bool is_colour_enabled() {
  const char* no_colour_value = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (no_colour_value == nullptr || *no_colour_value == '\0');
}

void print_diagnostic(std::string_view message) {
  const ProgressPause progress_pause;
  write_error_stream(("nashcert: " + escape_controls(message) + "\n").c_str());
}

}  // namespace nashcert::cli
