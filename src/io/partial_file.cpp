#include "partial_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace nashcert {
namespace {

[[noreturn]] void throw_system_error() { throw std::system_error(errno, std::generic_category()); }

/// Returns true if `descriptor` and `path` have the same device and inode. The result is false if
/// another process removed or replaced `path` after `descriptor` was opened.
bool is_descriptor_for_path(int descriptor, const std::filesystem::path& path) {
  struct stat descriptor_status{};
  struct stat path_status{};
  return fstat(descriptor, &descriptor_status) == 0 && lstat(path.c_str(), &path_status) == 0 &&
         descriptor_status.st_dev == path_status.st_dev &&
         descriptor_status.st_ino == path_status.st_ino;
}

void remove_unlocked_file(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && is_descriptor_for_path(descriptor, path))
    unlink(path.c_str());
  close(descriptor);
}

/// Removes the unlocked files TARGET.N.part of `target_path`. The PartialFile constructor removes
/// only those up to the first free N, and killed concurrent writers can leave files with a higher
/// N. At most `entry_limit` directory entries are scanned, to bound the cost in a large directory.
void remove_stale_partial_files(const std::filesystem::path& target_path) {
  constexpr std::size_t entry_limit = 200;
  constexpr std::string_view suffix = ".part";
  const std::string prefix = target_path.filename().string() + ".";
  std::error_code error;
  std::filesystem::directory_iterator entry(absolute(target_path).parent_path(), error);
  for (std::size_t i = 0; i < entry_limit && !error && entry != std::default_sentinel;
       ++i, entry.increment(error)) {
    const std::string name = entry->path().filename();
    const std::size_t digits_end = name.find_first_not_of("0123456789", prefix.size());
    if (name.starts_with(prefix) && digits_end > prefix.size() && digits_end < name.size() &&
        name.substr(digits_end) == suffix)
      remove_unlocked_file(entry->path());
  }
}

}  // namespace

PartialFile::PartialFile(std::filesystem::path target_path) : target_path_(std::move(target_path)) {
  if (access(target_path_.c_str(), W_OK) != 0 && errno == EACCES) throw_system_error();
  remove_stale_partial_files(target_path_);
  for (std::size_t suffix_number = 0;; ++suffix_number) {
    path_ = fmt::format("{}.{}.part", target_path_.string(), suffix_number);
    remove_unlocked_file(path_);
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) throw_system_error();
    if (descriptor_ < 0) continue;
    // Only EWOULDBLOCK means that another process holds the lock. If the file system does not
    // support flock, the file is used without a lock.
    const bool is_locked_elsewhere =
        flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_locked_elsewhere && is_descriptor_for_path(descriptor_, path_)) return;
    close(descriptor_);
  }
}

PartialFile::~PartialFile() {
  if (!path_.empty()) unlink(path_.c_str());
  close(descriptor_);
}

void PartialFile::replace_target() {
  std::error_code ignored_error;
  if (const auto target_status = status(target_path_, ignored_error);
      is_regular_file(target_status))
    permissions(path_, target_status.permissions(), ignored_error);
  if (std::rename(path_.c_str(), target_path_.c_str()) != 0) throw_system_error();
  path_.clear();
}

}  // namespace nashcert
