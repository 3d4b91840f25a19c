/// @file
/// Reads, writes and verifies solutions in the JSON format that docs/formats.md specifies.

#pragma once

#include "nashcert/equilibrium/verify.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/io/json.hpp"

namespace nashcert {

/// Computes a checksum of a game's rewards, transitions and terminal values.
/// @param game The game.
/// @return 16 hexadecimal digits. They depend on the exact values, not on their notation.
std::string compute_digest(const Game& game);

/// Writes the member `objective`.
/// @param json The writer, inside an open object.
/// @param game The game whose objective is written.
void write_objective(JsonWriter& json, const Game& game);

/// Writes every member of a solution document except `format` and `notes`.
/// @param json The writer, inside an open object.
/// @param game The game that was solved.
/// @param solution The solution.
void write_solution(JsonWriter& json, const Game& game, const SolutionData& solution);

/// Reads a solution without verifying, normalising or rounding it.
/// @param game The game that defines the states, the actions and the objective.
/// @param document The parsed file.
/// @return The solution.
/// @throws InputError If `document` is malformed, or has keys of a different objective.
SolutionData read_solution(const Game& game, const Json& document);

/// Identifies the game for which a solution was computed. A field is empty if the file omits it.
struct Provenance {
  /// Records the objective, the digest and the reader options of a game.
  /// @param game The game for which the solution is computed.
  explicit Provenance(const Game& game);
  /// Reads the keys objective, digest and options.
  /// @param document The parsed solution file.
  /// @throws InputError If one of those members is malformed.
  explicit Provenance(const Json& document);

  /// Adds each element of `options` that `read_options` neither sets nor conflicts with. The option
  /// `average` conflicts with `discount` and `horizon`.
  /// @param[in,out] read_options Receives the options, which are also listed in its
  /// `solution_options`.
  /// @param extension The extension of the game file. Format-specific options are added only if it
  /// equals the recorded extension.
  /// @throws InputError If an option would be added and `digest` is empty.
  void add_recorded_options(ReadOptions& read_options, const std::string& extension) const;
  /// Selects the recorded objective options for a game that is already in memory.
  /// @param game The game. Objective options with which it was read take precedence.
  /// @return The `horizon` and `average` options to pass to with_overrides.
  /// @throws InputError If an option would be added and `digest` is empty.
  ReadOptions get_objective_options(const Game& game) const;
  /// Compares the recorded objective and digest with those of a game.
  /// @param game The game.
  /// @return The first difference, or std::nullopt if there is none.
  std::optional<Violation> find_mismatch(const Game& game) const;

  /// The result of describe_objective for the game.
  std::string objective;
  /// The result of compute_digest for the game.
  std::string digest;
  /// The options with which the game was read, by name.
  std::map<std::string, std::string> options;
};

/// Compares the objective recorded in `document` with that of `game`. The commands that do not
/// apply a document's recorded options use this to warn of a difference.
/// @param game The game as the user specified it.
/// @param document The parsed answer or solution file.
/// @return One note if `document` records a different objective, otherwise no notes.
/// @throws InputError If the provenance in `document` is malformed.
std::vector<std::string> make_objective_notes(const Game& game, const Json& document);

/// Verifies a solution document.
/// @param game The game.
/// @param document The parsed solution file.
/// @return A provenance mismatch, or else the first violated constraint of the certificate, or
/// std::nullopt if the certificate is valid.
/// @throws InputError If `document` is malformed.
std::optional<Violation> verify(const Game& game, const Json& document);

}  // namespace nashcert
