#include "zip_archive.hpp"

#include <fmt/format.h>

#include <zip.h>

#include <array>
#include <memory>
#include <utility>

#include "nashcert/io/files.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/tabulate.hpp"

namespace nashcert {
namespace {

/// Concatenates the output of read_chunk(buffer, size) until it returns 0. Returns std::nullopt if
/// it returns a negative count, or if data remains after more than limits::file_bytes bytes. Memory
/// is allocated for the bytes read, so a false size in the archive causes no large allocation.
std::optional<std::string> read_all_chunks(const auto& read_chunk) {
  std::string bytes;
  std::array<char, 1U << 16U> buffer{};
  for (zip_int64_t byte_count = 0; (byte_count = read_chunk(buffer.data(), buffer.size())) != 0;) {
    check_interrupt();
    if (byte_count < 0 || bytes.size() > limits::file_bytes) return std::nullopt;
    bytes.append(buffer.data(), static_cast<std::size_t>(byte_count));
  }
  return bytes;
}

void throw_if_out_of_memory(zip_error_t* error) {
  constexpr int zlib_memory_error = -4;
  const int code = zip_error_code_zip(error);
  if (code == ZIP_ER_MEMORY ||
      (code == ZIP_ER_ZLIB && zip_error_code_system(error) == zlib_memory_error)) {
    throw std::bad_alloc();
  }
}

}  // namespace

ZipReader::ZipReader(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  zip_error_t error;
  zip_error_init(&error);
  archive_ = zip_open_from_source(source, ZIP_RDONLY, &error);
  if (archive_ != nullptr) return;
  zip_source_free(source);
  throw_if_out_of_memory(&error);
  throw InputError(fmt::format(
      "the file is not a zip archive ({} bytes, libzip error code {}); expected the output of "
      "numpy.savez",
      bytes.size(), zip_error_code_zip(&error)));
}

ZipReader::~ZipReader() { zip_discard(archive_); }

std::vector<std::string> ZipReader::list_members() const {
  return tabulate(static_cast<std::size_t>(zip_get_num_entries(archive_, 0)), [&](std::size_t i) {
    const char* name = zip_get_name(archive_, i, 0);
    return std::string(name == nullptr ? "" : name);
  });
}

std::string ZipReader::read_member(std::size_t member_index) const {
  zip_stat_t member_stat;
  if (zip_stat_index(archive_, member_index, 0, &member_stat) != 0)
    throw InputError(
        fmt::format("the archive is damaged: cannot read the metadata of member {} (libzip: {})",
                    member_index, zip_strerror(archive_)));
  if (member_stat.size > limits::file_bytes) {
    throw InputError(fmt::format("the member has {} bytes, which is larger than the limit of {}",
                                 member_stat.size, limits::file_bytes));
  }
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_, member_stat.index, 0), zip_fclose);
  std::optional<std::string> bytes;
  if (file)
    bytes = read_all_chunks(
        [&](char* buffer, std::size_t size) { return zip_fread(file.get(), buffer, size); });
  if (bytes) return std::move(*bytes);
  throw_if_out_of_memory(file ? zip_file_get_error(file.get()) : zip_get_error(archive_));
  throw InputError(
      fmt::format("the archive is damaged or encrypted: cannot decompress member {} (libzip: {})",
                  member_index, file ? zip_file_strerror(file.get()) : zip_strerror(archive_)));
}

std::string serialise_zip(const std::map<std::string, std::string>& members) {
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> output_buffer(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  if (!output_buffer) throw std::bad_alloc();
  zip_source_keep(output_buffer.get());
  zip_t* archive = zip_open_from_source(output_buffer.get(), ZIP_TRUNCATE, nullptr);
  if (archive == nullptr) throw std::bad_alloc();
  for (const auto& [name, bytes] : members) {
    const auto member_index = static_cast<zip_uint64_t>(zip_file_add(
        archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0));
    constexpr zip_uint16_t dos_date_1980_01_01 = 33;
    zip_file_set_dostime(archive, member_index, 0, dos_date_1980_01_01, 0);
    zip_set_file_compression(archive, member_index, ZIP_CM_DEFLATE, 1);
  }
  const bool has_all_members = std::cmp_equal(zip_get_num_entries(archive, 0), members.size());
  const bool is_closed = has_all_members && zip_close(archive) == 0;
  if (!is_closed) zip_discard(archive);
  // Writing an in-memory archive can fail only if an allocation fails.
  if (!is_closed || zip_source_open(output_buffer.get()) != 0) throw std::bad_alloc();
  std::optional<std::string> bytes = read_all_chunks([&](char* buffer, std::size_t size) {
    return zip_source_read(output_buffer.get(), buffer, size);
  });
  if (bytes) return std::move(*bytes);
  throw OutputError(
      fmt::format("the archive would be larger than the limit of {} bytes", limits::file_bytes));
}

}  // namespace nashcert
