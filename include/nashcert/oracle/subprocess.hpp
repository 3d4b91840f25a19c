/// @file
/// Runs the program under test as a subprocess.

#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace nashcert {

/// A program that reads request lines from standard input and writes response lines to standard
/// output.
///
/// It runs in its own process group, which is killed on failure and on destruction. After a
/// failure, the next request restarts it.
class Subprocess {
 public:
  /// Stores the command. The first request starts the program.
  /// @param argv The executable, which is looked up in PATH, and its arguments.
  /// @param timeout The time limit of each request.
  Subprocess(std::vector<std::string> argv, std::chrono::duration<double> timeout)
      : argv_(std::move(argv)), timeout_(timeout) {}
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  /// Kills the program's process group, if the program was started.
  ~Subprocess() { stop_process(); }

  /// Sends one request and waits for the response.
  /// @param request The request, including its newline.
  /// @return The first non-empty output line, without its newline.
  /// @throws ProgramFailure If the program exits, times out or writes an overlong line.
  /// @throws InputError If the program cannot be started.
  std::string send_request(const std::string& request);

 private:
  void start_process();
  /// Kills the process group, and returns a description of the program's exit status.
  std::string stop_process();
  /// Stops the program and throws ProgramFailure. An empty `description` reports the exit status.
  [[noreturn]] void throw_failure(const std::string& description, bool is_timeout);
  /// Polls for up to 50 ms, writes a prefix of `unsent_bytes` and reads the available output.
  /// Returns false if standard output is closed, or if the program has exited and has no unread
  /// output.
  bool poll_pipes(std::string_view& unsent_bytes);
  bool has_exited() const;

  std::vector<std::string> argv_;
  std::chrono::duration<double> timeout_;
  int pid_ = -1;
  // The parent's ends of the program's standard input, output and error.
  int stdin_fd_ = -1;
  int stdout_fd_ = -1;
  int stderr_fd_ = -1;
  std::string stdout_buffer_;
  std::string stderr_tail_;
};

}  // namespace nashcert
