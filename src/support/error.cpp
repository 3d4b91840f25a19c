#include <fmt/format.h>

#include "nashcert/support/error.hpp"

namespace nashcert {

std::string quote_text(std::string_view text) {
  std::size_t length = 60;
  if (text.size() <= length) return fmt::format("\"{}\"", text);
  const auto is_continuation_byte = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
  };
  while (length > 0 && is_continuation_byte(text[length])) --length;
  return fmt::format("\"{}...\"", text.substr(0, length));
}

}  // namespace nashcert
