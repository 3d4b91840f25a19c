#pragma once

#include <filesystem>

namespace nashcert {

/// A temporary file TARGET.N.part, which replace_target() atomically renames to TARGET.
///
/// The writer holds a lock on the file. An unlocked file with such a name is stale, because its
/// process was killed, and the next writer of the target removes it. Failures throw
/// std::system_error.
class PartialFile {
 public:
  explicit PartialFile(std::filesystem::path target_path);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  /// Closes the temporary file, and removes it unless replace_target() succeeded.
  ~PartialFile();

  int get_descriptor() const { return descriptor_; }
  /// Renames the temporary file to the target path. If the target is an existing regular file, its
  /// permissions are copied first.
  void replace_target();

 private:
  std::filesystem::path target_path_;
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace nashcert
