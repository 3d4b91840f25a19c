/// @file
/// Reads files with a size limit, and writes files atomically.

#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nashcert {

/// Thrown when a write fails, for example on a full disk, a closed pipe or a missing directory.
struct OutputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads a whole file.
/// @param path The path of the file.
/// @return The bytes of the file.
/// @throws InputError If the file cannot be read, or is larger than limits::file_bytes.
std::string read_bytes(const std::filesystem::path& path);

/// Validates UTF-8 text.
/// @param bytes The contents of a file.
/// @return `bytes` without a leading byte-order mark.
/// @throws InputError If `bytes` is not valid UTF-8.
std::string to_utf8_text(std::string bytes);

/// A buffered text sink that writes to a stream or accumulates in memory.
class Output {
 public:
  /// Creates a sink with an empty buffer.
  /// @param stream An open stream that the caller owns, or null to accumulate the text in memory.
  /// The caller must call flush() after the last write.
  explicit Output(std::FILE* stream = nullptr) : stream_(stream) {}

  /// Appends text, and calls flush() if the buffer exceeds 64 KiB.
  /// @param text The bytes to append, which are not escaped.
  /// @return This object.
  /// @throws OutputError If the buffer is flushed and the write fails.
  Output& operator<<(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() > 1U << 16U) flush();
    return *this;
  }

  /// Writes the buffer to the stream, if there is one.
  /// @throws OutputError If the write fails.
  void flush();
  /// Moves the buffered text out of this object.
  std::string take_buffer() { return std::move(buffer_); }

 private:
  std::FILE* stream_;
  std::string buffer_;
};

/// A function that writes content to an Output.
using WriteCallback = std::function<void(Output&)>;

/// Captures output in memory.
/// @param write_content Writes the content.
/// @return The text that `write_content` wrote.
std::string write_to_string(const WriteCallback& write_content);

/// Returns a file's extension in lower case, including the dot, or an empty string if it has none.
/// @param path The path of the file, which need not exist.
std::string get_extension(const std::filesystem::path& path);

/// Compares files by identity, so that links and alternative paths match.
/// @param path The path to test.
/// @param files The paths to compare with.
/// @return True if `path` is a regular file that is equivalent to an element of `files`.
bool is_same_file_as_any(const std::filesystem::path& path,
                         const std::vector<std::filesystem::path>& files);

/// Checks that an output would not overwrite an input.
/// @param path The output path.
/// @param inputs The input paths.
/// @throws InputError If `path` is the same file as an element of `inputs`.
void require_not_input_file(const std::filesystem::path& path,
                            const std::vector<std::filesystem::path>& inputs);

/// Checks that the extension of an output path does not denote a different file format.
/// @param path The output path.
/// @param expected_extensions The extensions of the format that will be written.
/// @throws InputError If `path` has a well-known extension that is not in `expected_extensions`.
void require_extension(const std::filesystem::path& path,
                       const std::vector<std::string>& expected_extensions);

/// Writes a file. A regular file is replaced atomically, so a failure leaves it unchanged.
/// @param path The output path. A device, a pipe, or an open descriptor such as /dev/stdout, is
/// written directly and not atomically.
/// @param write_content Writes the content.
/// @throws OutputError If the file cannot be created or written.
void write_file(const std::filesystem::path& path, const WriteCallback& write_content);

}  // namespace nashcert
