#include "nashcert/io/json_writer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "nashcert/number/format.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {

void JsonWriter::begin_value() {
  if (std::exchange(is_after_key_, false) || depth_ == 0) return;
  const bool is_first = std::exchange(is_first_, false);
  if (depth_ <= multiline_depth_) {
    out_ << (is_first ? "\n" : ",\n") << std::string(2 * depth_, ' ');
  } else if (!is_first) {
    out_ << ", ";
  }
}

void JsonWriter::begin_container(std::string_view bracket) {
  write_raw(bracket);
  ++depth_;
  is_first_ = true;
}

void JsonWriter::end_container(std::string_view bracket) {
  if (depth_-- <= multiline_depth_ && !is_first_) out_ << "\n" << std::string(2 * depth_, ' ');
  out_ << bracket;
  is_first_ = false;
  if (depth_ == 0) out_ << "\n";
}

void JsonWriter::write_raw(std::string_view json) {
  begin_value();
  out_ << json;
}

JsonWriter& JsonWriter::write_key(std::string_view name) {
  write_value(name);
  out_ << ": ";
  is_after_key_ = true;
  return *this;
}

void JsonWriter::write_value(std::string_view text) {
  write_raw("\"");
  out_ << escape_text(text, "\"\\", [](char32_t code_point) {
    return code_point == '"' || code_point == '\\'
               ? std::string{'\\', static_cast<char>(code_point)}
               : fmt::format("\\u{:04x}", static_cast<unsigned>(code_point));
  }) << "\"";
}

void JsonWriter::write_value(double estimate) {
  std::isfinite(estimate) ? write_raw(fmt::format("{}", estimate)) : write_null();
}

void JsonWriter::write_value(const Real& x) {
  const EnclosureText bounds = format_enclosure(x, digits_);
  write_bounds(bounds.lower, bounds.upper);
}

void JsonWriter::write_value(const Fraction& lower, const Fraction& upper) {
  write_bounds(format_exact_fraction(lower), format_exact_fraction(upper));
}

void JsonWriter::write_bounds(std::string_view lower, std::string_view upper) {
  write_raw(R"({"lower": ")");
  out_ << lower << R"(", "upper": ")" << upper << "\"}";
}

void JsonWriter::write_value(const Fraction& x) {
  write_raw("\"");
  out_ << format_exact_fraction(x) << "\"";
}

}  // namespace nashcert
