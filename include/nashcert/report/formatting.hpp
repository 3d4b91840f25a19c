/// @file
/// Formatting functions shared by the library's reports and by those of each paper.

#pragma once

#include "nashcert/number/format.hpp"
#include "nashcert/report/reports.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {

/// Creates a report that holds the input paths, notes and rounding summary of a game.
/// @param game The game that the report describes.
/// @param kind The value of Report::kind.
/// @param digits The number of decimal places in JSON output.
/// @param notes Notes to append after the game's.
/// @return A report whose `write_members` and `fill_page` the caller must set.
Report make_game_report(const Game& game, std::string kind, int digits,
                        std::vector<std::string> notes = {});

/// Appends the title of a game, if it has one, to the title of a page.
/// @param page The page to modify.
/// @param game The game that supplies the title.
void append_game_title(Page& page, const Game& game);

/// Appends a table with one row per state. After 1,000 rows it is truncated, with a note.
/// @param page The page to append to.
/// @param game The game that supplies the state names for the first column.
/// @param header The titles of the remaining columns.
/// @param make_row Returns the remaining cells for a state index.
void add_state_table(Page& page, const Game& game, std::vector<std::string> header,
                     const std::function<std::vector<std::string>(size_t)>& make_row);

/// Describes a game, so that a user can confirm that it was read as intended.
/// @param game The game to describe.
/// @return Sentences that give its dimensions, labels, objective and termination behaviour.
std::string describe_game(const Game& game);

/// Formats a number either exactly or to a number of certified decimal places.
/// @param x The number.
/// @param decimal_places The number of places, if `x` is rounded.
/// @param print_exact Whether to print an exact `x` without rounding, however long it is.
/// @return The formatted number.
std::string format_exact_or_rounded(const Real& x, int decimal_places, bool print_exact);

/// Tests whether two numbers that may differ could have the same short decimal form.
/// @param a The first number.
/// @param b The second number.
/// @return True if `a` is finite, `a == b` is not proved, and `|a - b| <= 1e-4 * max(|a|, |b|)` is
/// possible.
bool are_close_when_printed(const Real& a, const Real& b);

/// Formats the difference of two numbers.
/// @param a The minuend.
/// @param b The subtrahend.
/// @return a - b, to at most three certified significant digits.
std::string format_difference(const Real& a, const Real& b);

/// Formats numbers to a few significant digits each.
/// @param numbers The numbers.
/// @return The formatted numbers, separated by spaces.
std::string format_short_list(RealSpan numbers);

/// Appends an instance: a table of rewards and transitions per state, and its parameters,
/// variables, policies and values.
/// @param page The page to append to.
/// @param instance The instance, whose game should be small enough to print in full.
void add_instance(Page& page, const Instance& instance);

/// Writes a JSON member that is an array with one object for each item.
/// @param json A writer that is inside an object.
/// @param key The key of the member.
/// @param items A range, or a count whose indices are the items.
/// @param write_members Writes the members of the object of one item.
template <class Items, class WriteMembers>
void write_object_array(JsonWriter& json, std::string_view key, const Items& items,
                        const WriteMembers& write_members) {
  json.write_key(key).write_array(
      items, [&](const auto& item) { json.write_object([&] { write_members(item); }); });
}

/// Writes parameter values as a JSON object of strings.
/// @param json The destination.
/// @param parameters The parameter values.
void write_parameter_values(JsonWriter& json, const Choices& parameters);

/// Formats one command-line option, as in "--greedy-steps 100".
/// @param name The parameter name, whose underscores become hyphens.
/// @param value The value, or an empty string for a flag.
/// @return The formatted option.
std::string format_option(std::string name, const std::string& value);

/// Formats parameter values as command-line options, as in "--outer 5 --greedy-steps 100".
/// @param parameters The parameter values.
/// @return The options, separated by spaces.
std::string format_options(const Choices& parameters);

/// Formats the iteration counts that would make a vacuous bound non-vacuous.
/// @param required_parameters The counts by name. An entry "budget", if present, is the value of
/// the option `--budget` that permits them.
/// @return A clause that lists them as command-line options.
std::string format_required_parameters(const Choices& required_parameters);

/// Describes how a claim as its paper states it differs from the corrected claim.
/// @param claim A claim with a non-empty erratum.
/// @return A paragraph with the class and the text of the erratum.
Paragraph make_erratum_paragraph(const Claim& claim);

}  // namespace nashcert
