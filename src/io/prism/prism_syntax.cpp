#include "prism_syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "nashcert/support/error.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {

void parse_prism_lines(const char* extension, std::string text,
                       const PrismLineHandler& parse_header, const PrismLineHandler& parse_line) {
  std::ranges::replace(text, '\t', ' ');
  size_t line_number = 0;
  bool is_header_line = true;
  for (size_t line_begin = 0; line_begin < text.size();) {
    const size_t line_end = std::min(text.find_first_of("\r\n", line_begin), text.size());
    const PrismTokens tokens =
        split_text(std::string_view(text).substr(line_begin, line_end - line_begin), ' ');
    line_begin = line_end + (text.compare(line_end, 2, "\r\n") == 0 ? 2 : 1);
    ++line_number;
    if (tokens.empty() || tokens[0].starts_with('#')) continue;
    with_error_context(
        [&] { return fmt::format("line {} of the {} file", line_number, extension); },
        [&] { std::exchange(is_header_line, false) ? parse_header(tokens) : parse_line(tokens); });
  }
  if (is_header_line && !text.empty())
    throw InputError(
        fmt::format("the {} file is empty except for comments; expected a header line", extension));
}

std::string find_prism_comment(std::string_view text, std::string_view prefix,
                               std::string_view terminators) {
  const size_t offset = text.substr(0, 4096).find(prefix);
  if (offset == std::string_view::npos) return {};
  text.remove_prefix(offset + prefix.size());
  return std::string(text.substr(0, text.find_first_of(std::string(terminators) + "\r\n")));
}

PerPlayer<std::string> parse_joint_action(const std::string& label) {
  if (label.empty()) return {"-", "-"};
  std::string text = label;
  for (const char* idle_token : {"<0>", "<1>"}) boost::replace_all(text, idle_token, "[-]");
  boost::replace_all(text, "][", ",");
  const size_t comma_offset = text.find(',');
  if (!text.starts_with('[') || !text.ends_with(']') || std::ranges::count(text, ',') != 1) {
    throw InputError("the label must name two players' actions, as in [a,b]; got " +
                     quote_text(label));
  }
  return {text.substr(1, comma_offset - 1),
          text.substr(comma_offset + 1, text.size() - comma_offset - 2)};
}

}  // namespace nashcert
