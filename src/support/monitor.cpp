#include "nashcert/support/monitor.hpp"

#include <atomic>

#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"

namespace nashcert {
namespace {

Monitor installed_monitor;
std::atomic<int> uninterruptible_scope_count = 0;

}  // namespace

void set_monitor(Monitor monitor) { installed_monitor = monitor; }

UninterruptibleScope::UninterruptibleScope() { ++uninterruptible_scope_count; }

UninterruptibleScope::~UninterruptibleScope() { --uninterruptible_scope_count; }

bool UninterruptibleScope::is_active() { return uninterruptible_scope_count > 0; }

void check_interrupt() {
  if (installed_monitor.should_stop != nullptr && call_user_code(installed_monitor.should_stop) &&
      !UninterruptibleScope::is_active()) {
    throw Interrupted();
  }
}

void report_progress(std::string_view task, std::size_t completed_count, std::size_t total_count) {
  check_interrupt();
  if (installed_monitor.show_progress != nullptr) {
    call_user_code([&] { installed_monitor.show_progress(task, completed_count, total_count); });
  }
}

}  // namespace nashcert
