/// @file
/// Progress reporting and cancellation for long computations.

#pragma once

#include <cstddef>
#include <string_view>

namespace nashcert {

/// A front end's callbacks for long computations. Either may be null, and may run on any thread.
struct Monitor {
  /// Returns true to request cancellation.
  bool (*should_stop)() = nullptr;
  /// Receives a task's name, its number of completed items and its total number of items.
  void (*show_progress)(std::string_view task, std::size_t completed_count,
                        std::size_t total_count) = nullptr;
};

/// Installs the process-wide monitor. Call it before any computation starts.
/// @param monitor The callbacks that replace the installed ones.
void set_monitor(Monitor monitor);

/// Polls the monitor for a cancellation request.
/// @throws Interrupted if Monitor::should_stop returns true and no UninterruptibleScope is
///   active.
void check_interrupt();

/// Suppresses cancellation in the whole process while an instance exists. An interrupted
/// counterexample search uses it to finish checking the best instance found before the interrupt.
class UninterruptibleScope {
 public:
  /// Starts suppressing cancellation. Scopes may be nested.
  UninterruptibleScope();
  UninterruptibleScope(const UninterruptibleScope&) = delete;
  UninterruptibleScope& operator=(const UninterruptibleScope&) = delete;
  /// Enables cancellation again if no other instance exists.
  ~UninterruptibleScope();

  /// Returns true if an instance exists on any thread.
  static bool is_active();
};

/// Polls for cancellation, then reports a task's progress to the monitor.
/// @param task The name of the task.
/// @param completed_count The number of completed items.
/// @param total_count The total number of items.
/// @throws Interrupted as check_interrupt() does.
void report_progress(std::string_view task, std::size_t completed_count, std::size_t total_count);

}  // namespace nashcert
