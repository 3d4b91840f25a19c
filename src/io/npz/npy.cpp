#include "npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";

std::uint64_t decode_unsigned(std::string_view bytes, bool is_big_endian) {
  std::uint64_t value = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    value =
        (value << 8U) | static_cast<unsigned char>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
  }
  return value;
}

/// Returns the text between `opening_delimiter` and `closing_delimiter` after `key` in `header`, a
/// Python dict literal. Throws InputError if the key or a delimiter is missing.
std::string_view get_header_field(std::string_view header, std::string_view key,
                                  char opening_delimiter, char closing_delimiter) {
  const size_t opening_offset = header.find(opening_delimiter, header.find(':', header.find(key)));
  const size_t closing_offset = opening_offset == std::string_view::npos
                                    ? opening_offset
                                    : header.find(closing_delimiter, opening_offset + 1);
  if (closing_offset == std::string_view::npos) {
    throw InputError(
        fmt::format("the array's header {} lacks the required field {}", quote_text(header), key));
  }
  return header.substr(opening_offset + 1, closing_offset - opening_offset - 1);
}

size_t parse_header_count(std::string_view text) {
  size_t count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc()) {
    throw InputError("the array's dtype or shape has the size " + quote_text(text) +
                     "; expected a non-negative integer");
  }
  return count;
}

void append_utf8(std::string& text, std::uint64_t code_point) {
  if (code_point > 0x10FFFF || (code_point >= 0xD800 && code_point < 0xE000))
    throw InputError(
        fmt::format("a string contains U+{:X}; expected a Unicode scalar value", code_point));
  const unsigned continuation_count = (code_point >= 0x80 ? 1U : 0U) +
                                      (code_point >= 0x800 ? 1U : 0U) +
                                      (code_point >= 0x10000 ? 1U : 0U);
  text += static_cast<char>((continuation_count == 0 ? 0U : 0xFF80U >> continuation_count) |
                            (code_point >> (6 * continuation_count)));
  for (unsigned i = continuation_count; i-- > 0;)
    text += static_cast<char>(0x80U | ((code_point >> (6 * i)) & 0x3FU));
}

/// The undecoded data of an array, with the fields of its dtype, such as "<f8".
struct RawEntries {
  char kind;
  size_t width;
  bool is_big_endian;
  std::string_view data;

  auto decode_entries(const auto& decode_entry) const {
    return tabulate(data.size() / width,
                    [&](size_t i) { return decode_entry(data.substr(i * width, width)); });
  }

  std::uint64_t decode_bits(std::string_view entry) const {
    return decode_unsigned(entry, is_big_endian);
  }

  std::int64_t decode_integer(std::string_view entry) const {
    const auto unused_bit_count = static_cast<unsigned>(64 - 8 * width);
    const std::int64_t value =
        kind == 'i'
            ? static_cast<std::int64_t>(decode_bits(entry) << unused_bit_count) >> unused_bit_count
            : static_cast<std::int64_t>(decode_bits(entry));
    if (kind != 'i' && value < 0)
      throw InputError(
          fmt::format("the array contains {}; expected integers below 2^63", decode_bits(entry)));
    return value;
  }

  std::string decode_string(std::string_view entry) const {
    if (kind == 'S') return std::string(entry.substr(0, entry.find_last_not_of('\0') + 1));
    std::string text;
    for (; !entry.empty() && decode_bits(entry.substr(0, 4)) != 0; entry.remove_prefix(4))
      append_utf8(text, decode_bits(entry.substr(0, 4)));
    return text;
  }
};

}  // namespace

NpyArray::NpyArray(std::string_view bytes) {
  if (bytes.size() < 12) {
    throw InputError(fmt::format(
        "the member is not an .npy array: it has {} bytes; expected at least 12", bytes.size()));
  }
  if (!bytes.starts_with(npy_magic)) {
    throw InputError(fmt::format(
        "the member is not an .npy array: it starts with 0x{:012X}; expected the signature "
        "\\x93NUMPY",
        decode_unsigned(bytes.substr(0, npy_magic.size()), true)));
  }
  const size_t length_field_size = bytes[6] == 1 ? 2 : 4;
  const std::string_view header = bytes.substr(
      8 + length_field_size, decode_unsigned(bytes.substr(8, length_field_size), false));
  // A structured dtype is a list of fields, whose first name would be misread as the dtype.
  if (!trim_whitespace(get_header_field(header, "'descr'", ':', '\'')).empty()) {
    throw InputError(
        "the array has a structured dtype; expected float64, float32 or integers. Save each field "
        "as a separate array");
  }
  const std::string_view dtype = get_header_field(header, "'descr'", '\'', '\'');
  if (dtype.size() >= 2 && dtype[1] == 'O') {
    throw InputError("the array has the dtype " + quote_text(dtype) +
                     " of Python objects, which are never unpickled; expected float64, float32 "
                     "or integers");
  }
  const auto make_dtype_error = [&] {
    return InputError("the array's dtype is " + quote_text(dtype) +
                      "; expected float64, float32 or integers");
  };
  if (dtype.size() < 3) throw make_dtype_error();
  fortran_order_ = get_header_field(header, "'fortran_order'", ':', ',').contains("True");
  shape_ = map_elements(split_text(get_header_field(header, "'shape'", '(', ')'), ','),
                        parse_header_count);
  const RawEntries raw_entries{
      dtype[1],
      std::min<size_t>(parse_header_count(dtype.substr(2)), limits::file_bytes) *
          (dtype[1] == 'U' ? 4 : 1),
      dtype[0] == '>', bytes.substr(8 + length_field_size + header.size())};
  auto expected_byte_count = static_cast<double>(raw_entries.width);
  for (const size_t length : shape_) expected_byte_count *= static_cast<double>(length);
  if (raw_entries.width == 0) throw make_dtype_error();
  if (expected_byte_count != static_cast<double>(raw_entries.data.size())) {
    throw InputError(fmt::format(
        "the array's shape needs {} bytes, for shape ({}) and item size {}, but its data has {}",
        expected_byte_count, fmt::join(shape_, ", "), raw_entries.width, raw_entries.data.size()));
  }
  if (raw_entries.kind == 'f' && raw_entries.width == 8) {
    entries_ = raw_entries.decode_entries([&](std::string_view entry) {
      return std::bit_cast<double>(raw_entries.decode_bits(entry));
    });
  } else if (raw_entries.kind == 'f' && raw_entries.width == 4) {
    entries_ = raw_entries.decode_entries([&](std::string_view entry) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(raw_entries.decode_bits(entry)));
    });
  } else if ((raw_entries.kind == 'i' || raw_entries.kind == 'u' || raw_entries.kind == 'b') &&
             raw_entries.width <= 8) {
    entries_ = raw_entries.decode_entries(
        [&](std::string_view entry) { return raw_entries.decode_integer(entry); });
  } else if (raw_entries.kind == 'U' || raw_entries.kind == 'S') {
    entries_ = raw_entries.decode_entries(
        [&](std::string_view entry) { return raw_entries.decode_string(entry); });
  } else {
    throw make_dtype_error();
  }
}

NumberArray NpyArray::as_numbers() const {
  if (std::holds_alternative<std::vector<std::string>>(entries_))
    throw InputError("the array contains strings; expected numbers");
  NumberArray view{
      static_cast<NumberArray::Type>(entries_.index()),
      std::visit([](const auto& entries) -> const void* { return entries.data(); }, entries_),
      shape_, shape_};
  size_t stride = 1;
  for (size_t i = 0; i < shape_.size(); ++i) {
    const size_t axis = fortran_order_ ? i : shape_.size() - 1 - i;
    view.strides[axis] = stride;
    stride *= shape_[axis];
  }
  return view;
}

const std::vector<std::string>& NpyArray::as_strings() const {
  const auto* strings = std::get_if<std::vector<std::string>>(&entries_);
  if (strings == nullptr) throw InputError("the array contains numbers; expected strings");
  if (strings->empty()) {
    throw InputError(fmt::format("the array has the empty shape ({}); expected at least one string",
                                 fmt::join(shape_, ", ")));
  }
  return *strings;
}

std::string serialise_npy(const char* dtype, const std::vector<size_t>& shape,
                          std::span<const std::byte> data) {
  static_assert(std::endian::native == std::endian::little);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (", dtype);
  for (const size_t length : shape) header += fmt::format("{}, ", length);
  header += "), }";
  header.resize((header.size() + 10) / 64 * 64 + 64 - 11, ' ');
  header += '\n';
  std::string bytes = std::string(npy_magic) +
                      std::string{1, 0, static_cast<char>(header.size() % 256),
                                  static_cast<char>(header.size() / 256)} +
                      header;
  return bytes.append(reinterpret_cast<const char*>(data.data()), data.size());
}

}  // namespace nashcert
