#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <thread>

/// The progress line, which a timer thread draws on standard error if that is a terminal.
namespace nashcert::cli {

/// While an instance exists, draws the elapsed time and the last reported task, starting after
/// 0.7 s. If standard error is not a terminal, no thread is started. At most one instance may
/// exist.
class ProgressDisplay {
 public:
  /// `default_task` is displayed until another task is reported, and after each FileAccessScope.
  explicit ProgressDisplay(std::string_view default_task);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  /// Erases the line and joins the timer thread.
  ~ProgressDisplay();

 private:
  std::thread timer_thread_;
};

/// Sets the displayed task. It is the callback Monitor::show_progress, and may run on any thread.
/// A `total_count` of 0 omits the counts.
void set_progress_task(std::string_view task, std::size_t completed_count, std::size_t total_count);

/// Erases the progress line, and suppresses it while an instance exists. It does not allocate.
class ProgressPause {
 public:
  ProgressPause();
  ProgressPause(const ProgressPause&) = delete;
  ProgressPause& operator=(const ProgressPause&) = delete;
  ~ProgressPause();
};

/// Displays "reading PATH" or "writing PATH" while an instance exists. If the file is a terminal,
/// the line is suppressed instead. Writing to a pipe suppresses the line permanently, because the
/// pipe's reader may print to the terminal at any later time.
class FileAccessScope {
 public:
  enum class Mode { read, write };

  /// An empty `path` denotes standard output.
  FileAccessScope(Mode mode, const std::filesystem::path& path);
  FileAccessScope(const FileAccessScope&) = delete;
  FileAccessScope& operator=(const FileAccessScope&) = delete;
  ~FileAccessScope();

 private:
  bool is_terminal_ = false;
};

/// Erases the progress line before an immediate exit. It is async-signal-safe.
void erase_progress_line();

}  // namespace nashcert::cli
