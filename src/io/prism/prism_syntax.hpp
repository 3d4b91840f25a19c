#pragma once

#include <functional>

#include "nashcert/game/game.hpp"

/// Parsers for the lines, comments and action labels of PRISM's explicit files.
namespace nashcert {

using PrismTokens = std::vector<std::string_view>;
using PrismLineHandler = std::function<void(const PrismTokens&)>;

/// Calls `parse_header` on the first non-comment line of `text`, and `parse_line` on each later
/// one. Error messages contain the line number and `extension`.
void parse_prism_lines(const char* extension, std::string text,
                       const PrismLineHandler& parse_header, const PrismLineHandler& parse_line);

/// Returns the text that follows `prefix` in the first 4096 bytes of `text`, up to a character of
/// `terminators` or the end of the line. Returns an empty string if `prefix` is absent.
std::string find_prism_comment(std::string_view text, std::string_view prefix,
                               std::string_view terminators);

/// Parses a joint action of a concurrent game: `[a,b]`, or `[a][b]` up to PRISM-games 3.2.1. An
/// idle player (`-`, `<0>` or `<1>`) has the action "-", as both do if `label` is empty. Throws
/// InputError if `label` has any other form.
PerPlayer<std::string> parse_joint_action(const std::string& label);

}  // namespace nashcert
