#include "nashcert/io/files.hpp"

#include <fmt/ranges.h>
#include <simdjson.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <optional>
#include <ranges>
#include <system_error>

#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/text.hpp"
#include "partial_file.hpp"

namespace nashcert {
namespace {

struct FileCloser {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

std::string get_errno_message() {
  if (errno == ENOMEM) throw std::bad_alloc();
  if (errno == EINTR) check_interrupt();
  return std::generic_category().message(errno);
}

void write_stream(File file, const WriteCallback& write_content) {
  if (!file) throw OutputError(get_errno_message());
  Output out(file.get());
  write_content(out);
  out.flush();
  if (std::fclose(file.release()) != 0) throw OutputError(get_errno_message());
}

/// Returns the file descriptor to which `path` refers if it is a symbolic link into /proc/self/fd,
/// as /dev/stdout and /dev/fd/3 are, and std::nullopt otherwise.
std::optional<int> find_open_descriptor(std::filesystem::path path) {
  std::error_code error;
  constexpr int max_link_count = 40;
  for (int link_count = 0; link_count < max_link_count && is_symlink(path, error); ++link_count) {
    const std::filesystem::path directory = absolute(path).parent_path();
    if (equivalent(directory, "/proc/self/fd", error)) return std::stoi(path.filename());
    path = directory / read_symlink(path, error);
  }
  return std::nullopt;
}

}  // namespace

std::string read_bytes(const std::filesystem::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw InputError("cannot open the file: " + get_errno_message());
  const auto require_size_limit = [](std::uintmax_t byte_count) {
    if (byte_count <= limits::file_bytes) return;
    throw InputError(
        fmt::format("the file has at least {} bytes, which is larger than the limit of {} bytes",
                    byte_count, limits::file_bytes));
  };
  std::error_code size_error;
  const std::uintmax_t known_size = file_size(path, size_error);
  if (!size_error) require_size_limit(known_size);
  // The extra 4096 bytes provide the padding that simdjson requires, so it need not reallocate.
  std::string bytes((size_error ? 0 : known_size) + 4096, '\0');
  std::size_t byte_count = 0;
  while ((byte_count += std::fread(bytes.data() + byte_count, 1, bytes.size() - byte_count,
                                   file.get())) == bytes.size()) {
    check_interrupt();
    require_size_limit(byte_count);
    bytes.resize(std::min<std::size_t>(2 * byte_count, limits::file_bytes + 1));
  }
  if (std::ferror(file.get()) != 0)
    throw InputError("cannot read the file: " + get_errno_message());
  bytes.resize(byte_count);
  return bytes;
}

std::string to_utf8_text(std::string bytes) {
  if (!simdjson::validate_utf8(bytes)) {
    auto lines = std::views::split(bytes, '\n');
    const auto invalid_line = std::ranges::find_if_not(
        lines, [](const auto& line) { return simdjson::validate_utf8(std::string_view(line)); });
    throw InputError(fmt::format(
        "the file is not UTF-8 text: line {} has an invalid byte sequence; save it as UTF-8",
        std::ranges::distance(lines.begin(), invalid_line) + 1));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

void Output::flush() {
  if (stream_ == nullptr) return;
  check_interrupt();
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), stream_) != buffer_.size() ||
      std::fflush(stream_) != 0) {
    throw OutputError(get_errno_message());
  }
  buffer_.clear();
}

std::string write_to_string(const WriteCallback& write_content) {
  Output out;
  write_content(out);
  return out.take_buffer();
}

std::string get_extension(const std::filesystem::path& path) {
  return to_lower_case(path.extension().string());
}

bool is_same_file_as_any(const std::filesystem::path& path,
                         const std::vector<std::filesystem::path>& files) {
  std::error_code status_error;
  return is_regular_file(path, status_error) && std::ranges::any_of(files, [&](const auto& file) {
           return equivalent(path, file, status_error);
         });
}

void require_not_input_file(const std::filesystem::path& path,
                            const std::vector<std::filesystem::path>& input_paths) {
  if (!is_same_file_as_any(path, input_paths)) return;
  throw InputError("the output path " + path.string() +
                   " is an input file, which would be overwritten; expected a different path");
}

void require_extension(const std::filesystem::path& path,
                       const std::vector<std::string>& expected_extensions) {
  constexpr std::string_view known_extensions =
      " .csv .docx .htm .html .ipynb .jpeg .jpg .json .md .nfg .npy .npz .pdf .pickle .pkl .png "
      ".svg .tex .toml .tra .tsv .xls .xlsx .xml .yaml .yml .zip ";
  const std::string extension = get_extension(path);
  if (std::ranges::contains(expected_extensions, extension) ||
      !known_extensions.contains(" " + extension + " ")) {
    return;
  }
  throw InputError(
      fmt::format("the output path {} has the extension {}; expected {}, which is the format of "
                  "the output",
                  path.string(), extension, fmt::join(expected_extensions, " or ")));
}

void write_file(const std::filesystem::path& path, const WriteCallback& write_content) {
  std::error_code status_error;
  try {
    if (const std::optional<int> descriptor = find_open_descriptor(path))
      return write_stream(File(fdopen(dup(*descriptor), "wb")), write_content);
    if (is_other(status(path, status_error)))
      return write_stream(File(std::fopen(path.c_str(), "wb")), write_content);
    const std::filesystem::path resolved_path = canonical(path, status_error);
    PartialFile partial_file(status_error ? path : resolved_path);
    write_stream(File(fdopen(dup(partial_file.get_descriptor()), "wb")), write_content);
    partial_file.replace_target();
  } catch (const std::system_error& error) {
    throw OutputError(fmt::format("{}: {}", path.string(), error.code().message()));
  } catch (const OutputError& error) {
    throw OutputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace nashcert
