// Manages the GIL, Ctrl-C, and threads that are still running when the interpreter shuts down.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "bindings.hpp"
#include "nashcert/number/memory.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert::python {
namespace {

std::atomic<bool> is_interrupted = false;
std::mutex call_count_mutex;
std::condition_variable call_ended;
/// The number of calls that are running without the GIL.
int active_call_count = 0;
/// The number of active calls for which handle_interrupt is installed as the SIGINT handler.
int signal_listener_count = 0;
struct sigaction python_action;

/// The thread that runs the interpreter's shutdown, once that has started.
std::atomic<std::thread::id> exiting_thread;
/// Whether the atexit hook has finished waiting for the calls of other threads.
std::atomic<bool> is_shutdown_wait_over = false;

void handle_interrupt(int signal_number) {
  is_interrupted = true;
  python_action.sa_handler(signal_number);
}

/// Chains handle_interrupt before Python's SIGINT handler. Returns false if Python has none.
bool install_signal_handler() {
  if (signal_listener_count == 0) {
    sigaction(SIGINT, nullptr, &python_action);
    if (python_action.sa_handler == SIG_DFL || python_action.sa_handler == SIG_IGN ||
        (python_action.sa_flags & SA_SIGINFO) != 0) {
      return false;
    }
    struct sigaction chained_action = python_action;
    chained_action.sa_handler = handle_interrupt;
    sigaction(SIGINT, &chained_action, nullptr);
  }
  ++signal_listener_count;
  return true;
}

[[noreturn]] void block_until_process_exit() {
  while (true) pause();
}

/// The atexit hook: interrupts the calls of other threads, and waits up to 5 seconds for them.
void interrupt_other_threads() {
  exiting_thread = std::this_thread::get_id();
  // Disable nanobind's leak warnings, which would report objects that daemon threads still hold.
  if (nb::cast<int>(nb::module_::import_("threading").attr("active_count")()) > 1) {
    nb::set_leak_warnings(false);
  }
  const nb::gil_scoped_release release;
  std::unique_lock lock(call_count_mutex);
  is_interrupted = true;
  call_ended.wait_for(lock, std::chrono::seconds(5), [] { return active_call_count == 0; });
  is_interrupted = false;
  is_shutdown_wait_over = true;
}

}  // namespace

bool is_python_exiting() {
  const std::thread::id exiting_thread_id = exiting_thread;
  return exiting_thread_id != std::thread::id() && exiting_thread_id != std::this_thread::get_id();
}

GilReleaseScope::GilReleaseScope() {
  preallocate_exception_state();
  if (is_python_exiting()) throw Interrupted();
  {
    const std::scoped_lock lock(call_count_mutex);
    ++active_call_count;
    is_signal_handler_installed_ = install_signal_handler();
  }
  thread_state_ = PyEval_SaveThread();
}

GilReleaseScope::~GilReleaseScope() {
  if (is_shutdown_wait_over && is_python_exiting()) block_until_process_exit();
  PyEval_RestoreThread(thread_state_);
  const std::scoped_lock lock(call_count_mutex);
  --active_call_count;
  call_ended.notify_all();
  if (!is_signal_handler_installed_ || --signal_listener_count > 0) return;
  sigaction(SIGINT, &python_action, nullptr);
  is_interrupted = false;
}

PythonCallScope::~PythonCallScope() {
  if (is_shutdown_wait_over && is_python_exiting() && Py_IsInitialized() == 0)
    block_until_process_exit();
}

void bind_threads(Module& module) {
  set_monitor({[] { return is_interrupted.load(std::memory_order_relaxed); }});
  module.def("set_threads", set_thread_count);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(interrupt_other_threads));
}

}  // namespace nashcert::python
