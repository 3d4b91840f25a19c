#include "nashcert/io/game_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/game/objective.hpp"
#include "nashcert/io/state_index.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/suggestion.hpp"
#include "nashcert/support/text.hpp"

namespace nashcert {
namespace {

namespace fs = std::filesystem;

bool is_csv_extension(const std::string& extension) {
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

void require_applicable_options(const std::string& extension, const ReadOptions& options) {
  const auto require_applicable_option = [&](const auto& value, const char* name,
                                             bool is_applicable, const char* expected_format) {
    if (!value || is_applicable) return;
    throw InputError(fmt::format("{} is only for {}; got the extension {}", name, expected_format,
                                 quote_text(extension)));
  };
  const bool is_npz = extension == ".npz";
  const bool is_csv = is_csv_extension(extension);
  require_applicable_option(options.axes, "--axes", is_npz, "an .npz file");
  require_applicable_option(options.reward_axes, "--reward-axes", is_npz, "an .npz file");
  require_applicable_option(options.rewards, "--rewards", extension == ".tra", "a PRISM export");
  require_applicable_option(options.reach, "--reach", extension == ".tra", "a PRISM export");
  require_applicable_option(options.labels, "--labels", is_csv, "a CSV file");
  require_applicable_option(options.separator, "--separator", is_csv, "a CSV file");
  require_applicable_option(options.decimal_mark, "--decimal", is_csv, "a CSV file");
  require_applicable_option(options.missing_mass_terminates, "--ending", is_csv || is_npz,
                            "a table or an .npz file");
}

Replay read_replay_by_extension(const fs::path& path, const ReadOptions& options,
                                std::vector<fs::path>& input_paths) {
  const std::string extension = get_extension(path);
  require_applicable_options(extension, options);
  if (extension == ".npz") return parse_npz_replay(read_bytes(path), options);
  if (extension == ".tra")
    return {{parse_prism(read_prism_files(path, options, input_paths), options)}};
  const auto read_text = [&] { return to_utf8_text(read_bytes(path)); };
  if (extension == ".nfg") return {{parse_nfg(read_text(), options)}};
  if (is_csv_extension(extension)) return {{parse_csv_game(read_text(), options)}};
  if (extension == ".json" || extension.empty()) return parse_json_game(read_text(), options);
  throw InputError("the extension " + quote_text(extension) +
                   " is not supported; games are read from .json, .nfg, .csv, .tsv, .txt, .tra "
                   "and .npz files");
}

template <class T>
T parse_choice(std::string_view text, std::initializer_list<std::pair<const char*, T>> choices) {
  std::vector<std::string_view> choice_names;
  for (const auto& [name, value] : choices) {
    if (text == name) return value;
    choice_names.emplace_back(name);
  }
  throw InputError(fmt::format("{} is not one of {}", quote_unknown_name(text, choice_names),
                               fmt::join(choice_names, ", ")));
}

/// Converts text of the form NAME=P,... to a JSON object, or of the form P,... to a JSON array.
Json parse_probability_list(std::string_view text) {
  Json table{.kind = !text.contains('=') ? Json::Kind::array : Json::Kind::object};
  for (const std::string_view item : split_text(text, ',')) {
    const size_t equals_offset = item.rfind('=');
    if (table.is_object()) table.keys.emplace_back(trim_whitespace(item.substr(0, equals_offset)));
    table.items.push_back({Json::Kind::string, std::string(item.substr(equals_offset + 1))});
  }
  return table;
}

Vector parse_distribution_option(const Game& game, std::string_view text,
                                 RoundingSummary& rounding) {
  const StateIndex state_index(game.data().state_names);
  if (std::ranges::contains(game.data().state_names, text))
    return make_unit_vector(game.states(), state_index.get_index(text));
  if (text == "uniform") return make_uniform_distribution(game.states());
  const bool is_json = text.starts_with('{') || text.starts_with('[');
  const Json table = is_json ? Json::parse(text) : parse_probability_list(text);
  // In a game with several states, a single item must be a state name. It matched none above, so
  // get_index throws the InputError for an unknown state.
  if (!is_json && table.is_array() && table.items.size() == 1 && game.states() > 1)
    state_index.get_index(text);
  require_unambiguous_order(game, table);
  return state_index.read_distribution(table, rounding);
}

/// Returns one note that lists the data of `replay` that the format cannot store, or no notes if it
/// stores everything. The format is a CSV table if `is_table` is true, and .nfg otherwise.
std::vector<std::string> make_omission_notes(const Replay& replay, bool is_table) {
  const Game& game = replay.instance.game;
  const GameSetting& setting = game.setting();
  std::vector<std::string_view> omitted_parts;
  const auto record_omitted_part = [&](bool is_omitted, std::string_view part) {
    if (is_omitted) omitted_parts.push_back(part);
  };
  record_omitted_part(replay.is_counterexample(), "the settings that replay the counterexample");
  record_omitted_part(!game.data().terminal_values.empty(), "the terminal values");
  record_omitted_part(!setting.rho.empty(), "rho");
  record_omitted_part(!setting.sigma.empty(), "sigma");
  const auto has_features = [](const auto& entry) {
    return entry.second.max.features.row_count() > 0 || entry.second.min.features.row_count() > 0;
  };
  record_omitted_part(std::ranges::any_of(game.data().details, has_features), "the features");
  record_omitted_part(is_table && !setting.title.empty(), "the title");
  record_omitted_part(!setting.source.empty(), "the source");
  record_omitted_part(!is_table && game.state_name(0) != "s0", "the state's name");
  record_omitted_part(!is_table && !game.gamma().is_zero(), "the discount");
  record_omitted_part(!is_table && game.transition_count() > 0, "the transitions");
  if (omitted_parts.empty()) return {};
  return {fmt::format("{} cannot store the following data, so the output omits it: {}.",
                      is_table ? "A CSV table" : "An .nfg file", fmt::join(omitted_parts, ", "))};
}

/// Returns true if `path` is a JSON file with the same content as `replay`, and reading it requires
/// no normalisation.
bool is_lossless_overwrite(const fs::path& path, const Replay& replay) {
  const std::string extension = get_extension(path);
  if (extension != ".json" && !extension.empty()) return false;
  try {
    const Replay existing_replay = read_replay(path);
    return existing_replay.instance.game.rounding().format_notes().empty() &&
           to_json_text(existing_replay) == to_json_text(replay);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void ReadOptions::set_option(std::string_view name, std::string_view text) {
  using enum LabelledAxes;
  if (name == "discount") {
    discount = parse_real(text);
    return;
  }
  if (name == "horizon") {
    horizon = text == "inf" ? no_horizon : parse_count(text, 1);
    return;
  }
  if (name == "average") {
    average = parse_choice<bool>(text, {{"true", true}, {"false", false}});
    return;
  }
  if (name == "rho" || name == "sigma") {
    (name == "rho" ? rho : sigma) = text;
    return;
  }
  format_options[std::string(name)] = text;
  if (name == "row_player") {
    row_player = parse_player(text);
  } else if (name == "reward_axes") {
    reward_axes = text;
  } else if (name == "reach") {
    reach = text;
  } else if (name == "axes") {
    axes = text;
  } else if (name == "rewards") {
    rewards = text;
  } else if (name == "labels") {
    labels = parse_choice<LabelledAxes>(
        text, {{"none", none}, {"rows", rows}, {"columns", columns}, {"both", both}});
  } else if (name == "separator") {
    separator =
        parse_choice<char>(text, {{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'}, {"bar", '|'}});
  } else if (name == "decimal") {
    decimal_mark = parse_choice<char>(text, {{"point", '.'}, {"comma", ','}});
  } else if (name == "ending") {
    missing_mass_terminates = parse_choice<bool>(text, {{"missing", true}});
  } else {
    throw InputError("unknown reader option " + quote_text(name) +
                     "; expected discount, horizon, average, rho, sigma, axes, reward_axes, "
                     "labels, separator, decimal, ending, rewards, reach or row_player");
  }
}

void ReadOptions::apply_objective(GameSetting& setting) const {
  if (discount || horizon) setting.average = false;
  if (average) {
    setting.average = true;
    setting.discount = 1;
    setting.reader_options["average"] = "true";
  }
  if (discount) {
    setting.discount = *discount;
    setting.reader_options["discount"] = format_exact_fraction(discount->to_fraction());
  }
  if (horizon) {
    setting.horizon = horizon == no_horizon ? std::nullopt : horizon;
    setting.reader_options["horizon"] = setting.horizon ? std::to_string(*horizon) : "inf";
  }
  if (!setting.average) setting.reader_options.erase("average");
}

bool Replay::is_counterexample() const {
  return !claim.empty() || as_printed || !instance.choices.empty() || !instance.variables.empty() ||
         !instance.policies.max.empty() || !instance.policies.min.empty() ||
         !instance.value.empty();
}

Game with_overrides(const Game& game, const ReadOptions& options) {
  GameSetting setting = game.setting();
  const auto parse_distribution = [&](const char* name, const std::string& text) {
    return with_error_context(
        name, [&] { return parse_distribution_option(game, text, setting.rounding); });
  };
  if (options.rho) setting.rho = parse_distribution("rho", *options.rho);
  if (options.sigma) setting.sigma = parse_distribution("sigma", *options.sigma);
  // A uniform rho is the default and is not stored. A uniform sigma is stored, because it takes
  // precedence over rho as the start distribution.
  if (options.rho == "uniform" && !std::ranges::contains(game.data().state_names, "uniform"))
    setting.rho.clear();
  options.apply_objective(setting);
  return game.with_setting(std::move(setting));
}

StartDistribution parse_start(const Game& game, std::string_view text, RoundingSummary& rounding) {
  if ((text == "rho" || text == "sigma") && !std::ranges::contains(game.data().state_names, text))
    return {std::string(text), text == "rho" ? game.rho() : game.sigma()};
  return make_start_distribution(game, with_error_context("start", [&] {
                                   return parse_distribution_option(game, text, rounding);
                                 }));
}

std::optional<StartDistribution> parse_optional_start(const Game& game,
                                                      const std::optional<std::string>& text,
                                                      RoundingSummary& rounding) {
  if (!text) return std::nullopt;
  return parse_start(game, *text, rounding);
}

Replay read_replay(const fs::path& path, const ReadOptions& options) {
  const DefaultFloatScope float_scope;
  std::vector<fs::path> input_paths{path};
  Replay replay = with_error_context(
      path.string(), [&] { return read_replay_by_extension(path, options, input_paths); });
  GameSetting setting = replay.instance.game.setting();
  setting.input_files =
      map_elements(input_paths, [](const fs::path& file) { return absolute(file); });
  setting.reader_options.insert_range(options.format_options);
  if (!options.format_options.empty()) setting.reader_options["extension"] = get_extension(path);
  replay.instance.game =
      with_overrides(replay.instance.game.with_setting(std::move(setting)), options);
  return replay;
}

std::vector<std::string> write_game(const fs::path& path, const Replay& replay) {
  const DefaultFloatScope float_scope;
  const Game& game = replay.instance.game;
  const GameSetting& setting = game.setting();
  if (!is_same_file_as_any(path, setting.input_files) || !is_lossless_overwrite(path, replay))
    require_not_input_file(path, setting.input_files);
  const std::string extension = get_extension(path);
  if (const bool is_table = extension == ".csv"; is_table || extension == ".nfg") {
    if (setting.horizon || setting.average) {
      throw InputError(fmt::format("a {} file cannot represent {}; write .json or .npz", extension,
                                   describe_objective(game)));
    }
    write_file(path, [&](Output& out) { (is_table ? write_csv_table : write_nfg)(out, game); });
    return make_omission_notes(replay, is_table);
  }
  if (extension == ".npz") {
    write_file(path, [&](Output& out) { write_npz_replay(out, replay); });
  } else if (extension == ".json" || extension.empty()) {
    write_file(path, [&](Output& out) {
      JsonWriter json(out);
      write_json_game(json, replay);
    });
  } else {
    throw InputError("the extension " + quote_text(extension) +
                     " is not supported; games are written as .json, .csv, .npz or .nfg");
  }
  return {};
}

}  // namespace nashcert
