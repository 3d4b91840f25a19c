#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace nashcert {

/// Reads a zip archive in memory.
class ZipReader {
 public:
  /// Opens the archive in `bytes`, which must outlive this object. Throws InputError if `bytes` is
  /// not a zip archive.
  explicit ZipReader(std::string_view bytes);
  ZipReader(const ZipReader&) = delete;
  ZipReader& operator=(const ZipReader&) = delete;
  ~ZipReader();

  /// Returns the member names in archive order.
  std::vector<std::string> list_members() const;
  /// Returns the decompressed contents of the member at `member_index`. Throws InputError if it is
  /// corrupt, encrypted, or larger than limits::file_bytes.
  std::string read_member(std::size_t member_index) const;

 private:
  zip* archive_;
};

/// Returns a zip archive of `members`, which maps names to contents. The output is deterministic.
std::string serialise_zip(const std::map<std::string, std::string>& members);

}  // namespace nashcert
