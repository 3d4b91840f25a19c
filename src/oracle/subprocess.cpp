#include "nashcert/oracle/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "nashcert/oracle/conform.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

constexpr size_t max_response_bytes = 1U << 24U;

/// Appends the result of one read to `text`. Returns false at the end of the stream or on an error.
bool read_available_bytes(int descriptor, std::string& text) {
  std::array<char, 1U << 16U> buffer{};
  const ssize_t byte_count = read(descriptor, buffer.data(), buffer.size());
  if (byte_count > 0) text.append(buffer.data(), static_cast<size_t>(byte_count));
  return byte_count > 0 || (byte_count < 0 && (errno == EINTR || errno == EAGAIN));
}

void close_descriptor(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

}  // namespace

void Subprocess::start_process() {
  // Standard input is a socket, so that send() with MSG_NOSIGNAL raises no SIGPIPE in this process.
  std::array<int, 2> stdin_fds{};
  std::array<int, 2> stdout_fds{};
  std::array<int, 2> stderr_fds{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stdin_fds.data()) != 0 ||
      pipe2(stdout_fds.data(), O_CLOEXEC) != 0 || pipe2(stderr_fds.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot create the pipes of the subprocess");
  }
  stdin_fd_ = stdin_fds[0];
  stdout_fd_ = stdout_fds[0];
  stderr_fd_ = stderr_fds[0];
  posix_spawn_file_actions_t file_actions;
  posix_spawn_file_actions_init(&file_actions);
  const std::array child_fds{stdin_fds[1], stdout_fds[1], stderr_fds[1]};
  for (int stream_fd = 0; stream_fd < 3; ++stream_fd)
    posix_spawn_file_actions_adddup2(&file_actions, child_fds[static_cast<size_t>(stream_fd)],
                                     stream_fd);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  std::vector<char*> argv = tabulate(argv_.size(), [&](size_t i) { return argv_[i].data(); });
  argv.push_back(nullptr);
  const int spawn_error = argv_.empty() ? ENOENT
                                        : posix_spawnp(&pid_, argv[0], &file_actions, &attributes,
                                                       argv.data(), environ);
  posix_spawn_file_actions_destroy(&file_actions);
  posix_spawnattr_destroy(&attributes);
  for (const int descriptor : child_fds) close(descriptor);
  if (spawn_error == 0) return;
  pid_ = -1;
  stop_process();
  throw InputError(fmt::format(
      "cannot start the program {}: {}; expected the path of an executable file, or its name in "
      "PATH",
      quote_text(argv_.empty() ? "" : argv_[0]), std::generic_category().message(spawn_error)));
}

bool Subprocess::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

std::string Subprocess::stop_process() {
  close_descriptor(stdin_fd_);
  std::string exit_description = "closed its standard output";
  if (pid_ > 0) {
    // The program gets 100 ms to exit after its standard input is closed.
    for (int poll_index = 0; poll_index < 50 && !has_exited(); ++poll_index) poll(nullptr, 0, 2);
    const bool has_exited_unprompted = has_exited();
    kill(-pid_, SIGKILL);
    kill(pid_, SIGKILL);
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    if (has_exited_unprompted) {
      exit_description = WIFSIGNALED(status)
                             ? fmt::format("was killed by signal {}", WTERMSIG(status))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
    }
    pid_ = -1;
  }
  pollfd stderr_poll{stderr_fd_, POLLIN, 0};
  if (poll(&stderr_poll, 1, 0) > 0) read_available_bytes(stderr_fd_, stderr_tail_);
  close_descriptor(stdout_fd_);
  close_descriptor(stderr_fd_);
  stdout_buffer_.clear();
  return exit_description;
}

void Subprocess::throw_failure(const std::string& description, bool is_timeout) {
  const std::string exit_description = stop_process();
  const std::string_view stderr_text = trim_whitespace(stderr_tail_);
  const std::string last_stderr_line(
      stderr_text.substr(stderr_text.rfind('\n') + 1).substr(0, 300));
  stderr_tail_.clear();
  throw ProgramFailure(
      fmt::format(
          "the program {}{}{}",
          description.empty() ? exit_description + " before writing a response" : description,
          last_stderr_line.empty() ? "" : "; its last line on standard error: ", last_stderr_line),
      is_timeout);
}

bool Subprocess::poll_pipes(std::string_view& unsent_bytes) {
  std::array<pollfd, 3> poll_fds{{{unsent_bytes.empty() ? -1 : stdin_fd_, POLLOUT, 0},
                                  {stdout_fd_, POLLIN, 0},
                                  {stderr_fd_, POLLIN, 0}}};
  const bool had_exited = has_exited();
  poll(poll_fds.data(), poll_fds.size(), 50);
  if (poll_fds[0].revents != 0) {
    const ssize_t sent_count =
        send(stdin_fd_, unsent_bytes.data(), unsent_bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent_count >= 0) unsent_bytes.remove_prefix(static_cast<size_t>(sent_count));
    if (sent_count < 0 && errno != EAGAIN && errno != EINTR) unsent_bytes = {};
  }
  if (poll_fds[2].revents != 0 && !read_available_bytes(stderr_fd_, stderr_tail_))
    close_descriptor(stderr_fd_);
  if (stderr_tail_.size() > 8192) stderr_tail_.erase(0, stderr_tail_.size() - 4096);
  return poll_fds[1].revents != 0 ? read_available_bytes(stdout_fd_, stdout_buffer_) : !had_exited;
}

std::string Subprocess::send_request(const std::string& request) {
  if (pid_ < 0) start_process();
  const auto deadline = std::chrono::steady_clock::now() + timeout_;
  std::string_view unsent_bytes = request;
  // Output that followed the previous response must not be read as the response to this request.
  stdout_buffer_.clear();
  for (size_t search_offset = 0;;) {
    check_interrupt();
    const bool is_open = poll_pipes(unsent_bytes);
    stdout_buffer_.erase(0, stdout_buffer_.find_first_not_of("\r\n"));
    if (const size_t newline_index = stdout_buffer_.find('\n', search_offset);
        newline_index != std::string::npos)
      return stdout_buffer_.substr(0, newline_index);
    search_offset = stdout_buffer_.size();
    if (!is_open) throw_failure("", false);
    if (stdout_buffer_.size() > max_response_bytes)
      throw_failure(
          fmt::format("wrote over {} bytes without a newline; expected one line for each response",
                      max_response_bytes),
          false);
    if (std::chrono::steady_clock::now() > deadline) {
      throw_failure(fmt::format("wrote no response within the timeout of {} s; expected one "
                                "flushed line for each request",
                                timeout_.count()),
                    true);
    }
  }
}

}  // namespace nashcert
