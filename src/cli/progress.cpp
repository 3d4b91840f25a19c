// Nothing here allocates while it holds ProgressState::mutex, so the out-of-memory handler can
// always acquire that mutex.

#include "progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>

#include "nashcert/support/text.hpp"

namespace nashcert::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds first_draw_delay{700};
constexpr std::chrono::milliseconds redraw_interval{100};
constexpr std::string_view erase_sequence = "\r\x1b[K";

struct ProgressState {
  std::mutex mutex;
  std::condition_variable stop_condition;
  bool is_stopped = false;
  int pause_count = 0;
  std::array<char, 256> task{};
  std::size_t task_length = 0;
  std::size_t completed_count = 0;
  std::size_t total_count = 0;
  /// Only the main thread accesses it.
  std::string default_task;
};

ProgressState progress_state;
std::atomic<bool> is_progress_line_drawn = false;

/// Writes to standard error in one system call. A failure only loses the progress line.
void write_progress_bytes(std::string_view bytes) {
  [[maybe_unused]] const ssize_t byte_count = write(STDERR_FILENO, bytes.data(), bytes.size());
}

std::size_t get_terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool is_background_job() {
  const pid_t foreground_group = tcgetpgrp(STDERR_FILENO);
  return foreground_group > 0 && foreground_group != getpgrp();
}

/// Draws the line, truncated so that it cannot wrap. The caller must hold the mutex.
void draw_progress_line(Clock::duration elapsed_time) {
  const ProgressState& state = progress_state;
  // The buffer has room for the longest task and three 64-bit integers.
  std::array<char, 384> line{};
  char* end = fmt::format_to(line.data(), "{}[{} s] {}", erase_sequence,
                             elapsed_time / std::chrono::seconds(1),
                             std::string_view(state.task.data(), state.task_length));
  if (state.total_count > 0) {
    end = fmt::format_to(end, " ({} of {})", std::min(state.completed_count + 1, state.total_count),
                         state.total_count);
  }
  std::size_t length = std::min(static_cast<std::size_t>(end - line.data()),
                                erase_sequence.size() + get_terminal_width() - 1);
  // A UTF-8 continuation byte at `length` means that the truncation would split a character.
  while ((static_cast<unsigned char>(line[length]) & 0xC0U) == 0x80U) --length;
  is_progress_line_drawn = true;
  write_progress_bytes({line.data(), length});
}

void run_progress_timer(Clock::time_point start_time) {
  ProgressState& state = progress_state;
  std::unique_lock lock(state.mutex);
  for (auto delay = first_draw_delay;
       !state.stop_condition.wait_for(lock, delay, [&] { return state.is_stopped; });
       delay = redraw_interval) {
    if (state.pause_count == 0 && !is_background_job())
      draw_progress_line(Clock::now() - start_time);
  }
}

void pause_progress() {
  const std::scoped_lock lock(progress_state.mutex);
  ++progress_state.pause_count;
  erase_progress_line();
}

void resume_progress() {
  const std::scoped_lock lock(progress_state.mutex);
  --progress_state.pause_count;
}

/// Returns true for every character device except /dev/null. Unlike isatty, it needs no open file.
bool may_be_terminal(const struct stat& file_status) {
  struct stat null_status{};
  return S_ISCHR(file_status.st_mode) &&
         (stat("/dev/null", &null_status) != 0 || null_status.st_rdev != file_status.st_rdev);
}

}  // namespace

ProgressDisplay::ProgressDisplay(std::string_view default_task) {
  if (isatty(STDERR_FILENO) == 0) return;
  progress_state.default_task = default_task;
  set_progress_task(default_task, 0, 0);
  // The timer thread inherits a full signal mask, so Ctrl-C still interrupts a system call that
  // blocks the main thread.
  sigset_t all_signals;
  sigset_t original_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_BLOCK, &all_signals, &original_mask);
  try {
    timer_thread_ = std::thread(run_progress_timer, Clock::now());
  } catch (const std::system_error&) {
    // At the limit on threads or memory, the command runs without a progress line.
    pause_progress();
  }
  pthread_sigmask(SIG_SETMASK, &original_mask, nullptr);
}

ProgressDisplay::~ProgressDisplay() {
  if (!timer_thread_.joinable()) return;
  {
    const std::scoped_lock lock(progress_state.mutex);
    progress_state.is_stopped = true;
  }
  progress_state.stop_condition.notify_one();
  timer_thread_.join();
  erase_progress_line();
}

void set_progress_task(std::string_view task, std::size_t completed_count,
                       std::size_t total_count) {
  ProgressState& state = progress_state;
  const std::scoped_lock lock(state.mutex);
  state.task_length = task.copy(state.task.data(), state.task.size());
  state.completed_count = completed_count;
  state.total_count = total_count;
}

ProgressPause::ProgressPause() { pause_progress(); }

ProgressPause::~ProgressPause() { resume_progress(); }

FileAccessScope::FileAccessScope(Mode mode, const std::filesystem::path& path) {
  const std::string file_name = path.empty() ? "the output" : escape_controls(path.string());
  struct stat file_status{};
  // If the file does not exist, file_status stays zero, which matches no file type.
  static_cast<void>(path.empty() ? fstat(STDOUT_FILENO, &file_status)
                                 : stat(path.c_str(), &file_status));
  is_terminal_ = may_be_terminal(file_status);
  const bool is_pipe = S_ISFIFO(file_status.st_mode) || S_ISSOCK(file_status.st_mode);
  if (is_terminal_ || (is_pipe && mode == Mode::write)) pause_progress();
  set_progress_task((mode == Mode::read ? "reading " : "writing ") + file_name, 0, 0);
}

FileAccessScope::~FileAccessScope() {
  set_progress_task(progress_state.default_task, 0, 0);
  if (is_terminal_) resume_progress();
}

void erase_progress_line() {
  if (is_progress_line_drawn.exchange(false)) write_progress_bytes(erase_sequence);
}

}  // namespace nashcert::cli
