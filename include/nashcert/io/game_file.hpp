/// @file
/// Reads and writes games in the file formats that docs/formats.md specifies.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/instance.hpp"
#include "nashcert/game/start_distribution.hpp"
#include "nashcert/io/files.hpp"
#include "nashcert/io/json.hpp"
#include "nashcert/io/json_writer.hpp"

namespace nashcert {

/// The axes of a CSV payoff matrix that have labels.
enum class LabelledAxes { none, rows, columns, both };

/// Options that supply or override parts of a game file. read_replay rejects a format-specific
/// option, such as `axes`, if the file has a different format.
struct ReadOptions {
  /// The discount factor.
  std::optional<Real> discount;
  /// The start distribution GameSetting::rho: "uniform", a state name, "name=p,name=p", or a
  /// comma-separated probability for each state.
  std::optional<std::string> rho;
  /// The start distribution GameSetting::sigma, in the syntax of `rho`.
  std::optional<std::string> sigma;
  /// The axis order of the transition array in a NumPy archive, such as "sabt"; see
  /// ArrayGame::axes.
  std::optional<std::string> axes;
  /// The labelled axes of a CSV payoff matrix. By default they are detected.
  std::optional<LabelledAxes> labels;
  /// The cell separator of a CSV file. By default it is detected.
  std::optional<char> separator;
  /// The decimal mark of a CSV file. By default it is detected.
  std::optional<char> decimal_mark;
  /// If true, 1 minus the sum of a row in a table or archive is the termination probability.
  bool missing_mass_terminates = false;
  /// The name or number of a PRISM export's reward structure.
  std::optional<std::string> rewards;
  /// A label of a PRISM export. If it is set, the objective is the probability of reaching it.
  std::optional<std::string> reach;
  /// The number of steps, or `no_horizon`.
  std::optional<size_t> horizon;
  /// The value of `horizon` that removes a game's finite horizon.
  static constexpr size_t no_horizon = 0;
  /// If true, the objective is the long-run average reward.
  bool average = false;
  /// The text of each option that was passed to set_option, keyed by option name, except discount,
  /// horizon, average, rho and sigma.
  std::map<std::string, std::string> format_options;
  /// The axis order of an archive's reward array, if it differs from that of `axes`.
  std::optional<std::string> reward_axes;
  /// The role of the file's first player. By default that player maximises.
  std::optional<Player> row_player;
  /// The options that Provenance::add_recorded_options copied from a solution file.
  std::map<std::string, std::string> solution_options;

  /// Sets one option from its command-line text.
  /// @param name One of discount, horizon, average, rho, sigma, axes, reward_axes, labels,
  /// separator, decimal, ending, rewards, reach and row_player.
  /// @param text The value of the option.
  /// @throws InputError If `name` is unknown or `text` is invalid.
  void set_option(std::string_view name, std::string_view text);
  /// Applies `discount`, `horizon` and `average`.
  /// @param[in,out] setting Receives the objective, and a record of the options that were applied.
  void apply_objective(GameSetting& setting) const;
};

/// A game, with the data that a counterexample file adds so that the check can be repeated.
struct Replay {
  /// The game, with any parameter values, policies and variables.
  Instance instance;
  /// The claim's id, or empty for a plain game.
  std::string claim;
  /// True if the claim is checked as the paper states it, without the corrections of its errata.
  bool as_printed = false;

  /// Returns true if `claim` or `as_printed` is set, or `instance` has any data besides the game.
  bool is_counterexample() const;
};

/// Reads a game file or a counterexample file.
/// @param path The path of the file. Its extension selects the format.
/// @param options The options to apply.
/// @return The game, with any counterexample data.
/// @throws InputError If the file is unreadable or malformed, or an option is invalid. The message
/// for an error in the file starts with `path`.
Replay read_replay(const std::filesystem::path& path, const ReadOptions& options = {});

/// Reads a game file, ignoring any counterexample data.
/// @param path The path of the file. Its extension selects the format.
/// @param options The options to apply.
/// @return The game.
/// @throws InputError If the file is unreadable or malformed, or an option is invalid.
inline Game read_game(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return read_replay(path, options).instance.game;
}

/// Overrides the objective and the start distributions of a game.
/// @param game The original game.
/// @param options The source of `discount`, `horizon`, `average`, `rho` and `sigma`.
/// @return The modified copy of `game`.
/// @throws InputError If one of those options is invalid for `game`.
Game with_overrides(const Game& game, const ReadOptions& options);

/// Parses a start distribution.
/// @param game The game that defines the state names.
/// @param text "rho", "sigma", or a distribution in the syntax of ReadOptions::rho.
/// @param[in,out] rounding Records any normalisation of the probabilities.
/// @return The distribution and its name.
/// @throws InputError If `text` is not a distribution over the states of `game`.
StartDistribution parse_start(const Game& game, std::string_view text, RoundingSummary& rounding);
/// Parses a start distribution, if one was specified.
/// @param game The game that defines the state names.
/// @param text The input of parse_start, or std::nullopt.
/// @param[in,out] rounding Records any normalisation of the probabilities.
/// @return The distribution and its name, or std::nullopt if `text` is unset.
/// @throws InputError If `text` is not a distribution over the states of `game`.
std::optional<StartDistribution> parse_optional_start(const Game& game,
                                                      const std::optional<std::string>& text,
                                                      RoundingSummary& rounding);

/// Writes a game file or a counterexample file.
/// @param path The output path. Its extension selects the format.
/// @param replay The game, with any counterexample data.
/// @return A note that lists the data that the format cannot store, if there is any.
/// @throws InputError If the format cannot represent the game, or if `path` is an input file of the
/// game and overwriting it could lose data.
/// @throws OutputError If the write fails.
std::vector<std::string> write_game(const std::filesystem::path& path, const Replay& replay);
/// Writes a game file.
/// @param path The output path. Its extension selects the format.
/// @param game The game to write.
/// @return A note that lists the data that the format cannot store, if there is any.
/// @throws InputError In the same cases as the overload for a Replay.
/// @throws OutputError If the write fails.
inline std::vector<std::string> write_game(const std::filesystem::path& path, const Game& game) {
  return write_game(path, Replay{{game}});
}

/// Parses the JSON game format, or a payoff matrix as a JSON list of rows.
/// @param text The contents of the file.
/// @param options The options to apply.
/// @return The game, with any counterexample data.
/// @throws InputError If `text` is malformed.
Replay parse_json_game(std::string text, const ReadOptions& options = {});
/// Writes the JSON game format, with every number exact.
/// @param json The destination.
/// @param replay The game, with any counterexample data.
void write_json_game(JsonWriter& json, const Replay& replay);
/// Writes the JSON game format for a game that has no counterexample data.
/// @param json The destination.
/// @param game The game to write.
void write_json_game(JsonWriter& json, const Game& game);
/// Serialises a game in the JSON game format.
/// @param replay The game, with any counterexample data.
/// @return The text that write_json_game writes.
std::string to_json_text(const Replay& replay);
/// Writes an object that maps each variable's name to a number, a list or a list of lists.
/// @param json The destination.
/// @param variables The variables of a claim.
void write_variables(JsonWriter& json, const Variables& variables);
/// Reads the output of write_variables.
/// @param object The JSON object.
/// @return The variables, in the order of the keys.
/// @throws InputError If `object` is malformed.
Variables read_variables(const Json& object);

/// Parses Gambit's strategic-form (.nfg) format.
/// @param text The contents of the file.
/// @param options The options to apply.
/// @return A game with one state that terminates after one step.
/// @throws InputError If `text` is malformed, or is not a two-player constant-sum game.
Game parse_nfg(std::string_view text, const ReadOptions& options = {});
/// Writes Gambit's strategic-form (.nfg) format.
/// @param out The destination.
/// @param game The game to write.
/// @throws InputError Unless `game` has one state, and has discount 0 or no transitions.
void write_nfg(Output& out, const Game& game);

/// Parses a CSV transition table, sGameSolver table or payoff matrix.
/// @param text The contents of the file. Its header determines the layout.
/// @param options The options to apply.
/// @return The game.
/// @throws InputError If `text` is malformed or ambiguous.
Game parse_csv_game(std::string_view text, const ReadOptions& options = {});
/// Writes a CSV table in sGameSolver's layout.
/// @param out The destination.
/// @param game The game to write.
/// @throws InputError If a state name is empty, or a number is outside the float64 range.
void write_csv_table(Output& out, const Game& game);

/// Recognises the header of a transition table.
/// @param column_names The cells of the candidate header row.
/// @return True if `column_names` identify a transition table, even if a required column is
/// missing.
bool is_transition_header(const std::vector<std::string>& column_names);
/// Builds a game from a transition table in memory.
/// @param column_names The name of each element of `columns`.
/// @param columns The text of each cell, indexed as `columns[column][row]`.
/// @param options The options to apply.
/// @return The game.
/// @throws InputError If the table is malformed. Row numbers in the message start at 0.
Game build_game_from_transitions(const std::vector<std::string>& column_names,
                                 std::vector<std::vector<std::string>> columns,
                                 const ReadOptions& options);

/// The contents of an explicit export of PRISM or PRISM-games. Only `transitions` is required.
struct PrismExport {
  std::string transitions;         ///< The .tra file.
  std::string transition_rewards;  ///< The .trew file.
  std::string state_rewards;       ///< The .srew file.
  std::string states;              ///< The .sta file.
  std::string labels;              ///< The .lab file.
};
/// Reads a .tra file and the files of the same export in its directory.
/// @param path The path of the .tra file.
/// @param options The reader options. `rewards` selects the reward structure. If `reach` is set, no
/// reward structure is selected.
/// @param[in,out] paths The list to which the paths of the export's other files are appended.
/// @return The contents of the files.
/// @throws InputError If a file is unreadable or empty, or the reward structure is ambiguous.
PrismExport read_prism_files(const std::filesystem::path& path, const ReadOptions& options,
                             std::vector<std::filesystem::path>& paths);
/// Parses an explicit export of a Markov chain, an MDP or a two-player game.
/// @param files The contents of the files.
/// @param options The options to apply. They must specify the objective.
/// @return The game.
/// @throws InputError If a file is malformed, or the model type is not supported.
Game parse_prism(const PrismExport& files, const ReadOptions& options);

/// Parses a NumPy .npz archive.
/// @param bytes The contents of the file.
/// @param options The options to apply.
/// @return The game, with any counterexample data.
/// @throws InputError If the archive is corrupt, or an array is missing or malformed.
Replay parse_npz_replay(std::string_view bytes, const ReadOptions& options = {});
/// Parses a NumPy .npz archive, ignoring any counterexample data.
/// @param bytes The contents of the file.
/// @param options The options to apply.
/// @return The game.
/// @throws InputError If the archive is corrupt, or an array is missing or malformed.
inline Game parse_npz(std::string_view bytes, const ReadOptions& options = {}) {
  return parse_npz_replay(bytes, options).instance.game;
}
/// Writes a NumPy .npz archive with float64 arrays and an exact JSON copy of the game.
/// @param out The destination.
/// @param replay The game, with any counterexample data.
/// @throws InputError If the game's rewards or transitions depend on the step.
/// @throws OutputError If the archive would be larger than limits::file_bytes.
void write_npz_replay(Output& out, const Replay& replay);
/// Writes a NumPy .npz archive for a game that has no counterexample data.
/// @param out The destination.
/// @param game The game to write.
/// @throws InputError If the game's rewards or transitions depend on the step.
/// @throws OutputError If the archive would be larger than limits::file_bytes.
inline void write_npz(Output& out, const Game& game) { write_npz_replay(out, {{game}}); }

}  // namespace nashcert
