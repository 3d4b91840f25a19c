/// @file
/// Suggestions for misspelt names in error messages.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nashcert {

/// Finds the known name that a misspelt name most probably stands for.
///
/// The distance between two names is the number of insertions, deletions, substitutions and
/// transpositions of adjacent bytes that turn one into the other. It ignores ASCII case and the
/// difference between "-" and "_". A known name PREFIX/NAME is also compared without PREFIX/.
/// @param name The unknown name. A name of more than 64 bytes gets no suggestion.
/// @param known_names The valid names. The earliest one wins a tie.
/// @return The nearest known name whose distance is at most a third of the longer name's length.
/// If there is none, the first known name that starts with `name`, provided that `name` has at
/// least 3 bytes. Otherwise std::nullopt.
std::optional<std::string_view> find_nearest_name(std::string_view name,
                                                  const std::vector<std::string_view>& known_names);

/// Quotes an unknown name for an error message, and suggests the result of find_nearest_name.
/// @param name The unknown name.
/// @param known_names The valid names.
/// @return Text such as `"slove" (did you mean "solve"?)`, or only the quoted `name` if no known
/// name is near.
std::string quote_unknown_name(std::string_view name,
                               const std::vector<std::string_view>& known_names);

/// Calls quote_unknown_name with the names in any container.
/// @param name The unknown name.
/// @param known_names A container of the valid names, as strings or C strings.
/// @return The quoted `name`, followed by a suggestion if a known name is near.
template <class Names>
std::string quote_unknown_name(std::string_view name, const Names& known_names) {
  return quote_unknown_name(name,
                            std::vector<std::string_view>(known_names.begin(), known_names.end()));
}

}  // namespace nashcert
