// Binds games: reading, writing, generation, and conversion from and to arrays.

#include <fmt/format.h>

#include <deque>

#include "bindings.hpp"
#include "nashcert/game/action_indices.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/game/families.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/io/state_index.hpp"

namespace nashcert::python {
namespace {

using CsrIndexArray = nb::ndarray<const std::int64_t, nb::ndim<1>, nb::c_contig>;

/// Builds a game with the discount 1. The caller sets the objective afterwards.
Replay build_game_from_arrays(
    const std::string& axes, const nb::dict& arrays,
    const std::optional<std::pair<CsrIndexArray, CsrIndexArray>>& csr_indices,
    bool deficit_terminates, StringList state_names) {
  std::deque<NumpyArrayView> array_views;
  const auto get_view = [&](const char* name) -> std::optional<NumberArray> {
    if (!arrays.contains(name)) return std::nullopt;
    return with_error_context(name, [&] { return array_views.emplace_back(arrays[name]).view(); });
  };
  ArrayGame game{axes,
                 get_view("reward").value_or(NumberArray()),
                 get_view("transition").value_or(NumberArray()),
                 std::nullopt,
                 {get_view("max_mask"), get_view("min_mask")},
                 get_view("ending"),
                 deficit_terminates,
                 std::move(state_names),
                 get_view("terminal"),
                 std::nullopt,
                 get_view("entry_reward")};
  if (csr_indices)
    game.sparse = {{csr_indices->first.data(), csr_indices->first.size()},
                   {csr_indices->second.data(), csr_indices->second.size()}};
  const GilReleaseScope gil_release;
  return {{from_arrays(game, {.discount = Real(1)})}};
}

/// Returns the rewards by (s, a, b), and the CSR offsets, next states and probabilities.
nb::tuple to_flat_arrays(const Game& game) {
  const GameData& data = game.data();
  std::vector<double> rewards;
  std::vector<double> probabilities(data.next_state.size());
  {
    const GilReleaseScope gil_release;
    rewards = parallel_tabulate(data.state_action_count(), 1024, [&](size_t state_action) {
      size_t i = data.transition_offsets[state_action];
      game.for_each_successor(
          state_action, [&](Index, const Real& p) { probabilities[i++] = to_nearest_double(p); });
      return to_nearest_double(game.reward(state_action));
    });
  }
  for (size_t state_action = 0;
       PythonClaimScope::is_active() && state_action < data.state_action_count(); ++state_action) {
    size_t i = data.transition_offsets[state_action];
    game.for_each_successor(state_action, [&](Index, const Real& p) {
      record_float_conversion(probabilities[i++], p);
    });
    record_float_conversion(rewards[state_action], game.reward(state_action));
  }
  return nb::make_tuple(
      to_numpy_array(std::move(rewards)),
      to_numpy_array({data.transition_offsets.begin(), data.transition_offsets.end()}),
      to_numpy_array({data.next_state.begin(), data.next_state.end()}),
      to_numpy_array(std::move(probabilities)));
}

/// Returns the start distribution that `text` describes, or the default one, in float64.
nb::object parse_start_array(const Game& game, const OptionalString& text) {
  RoundingSummary rounding;
  const std::optional<StartDistribution> start = parse_optional_start(game, text, rounding);
  return to_numpy_array(map_elements(
      (start ? *start : get_default_start_distribution(game)).probabilities, to_nearest_float));
}

Replay generate_instance(const std::string& family, const std::map<std::string, size_t>& sizes,
                         const std::optional<Real>& discount, std::uint64_t seed) {
  return {{generate(family, {sizes, discount, seed})}};
}

ReadOptions parse_read_options(const StringMap& option_texts) {
  ReadOptions options;
  for (const auto& [name, text] : option_texts)
    with_error_context(name, [&] { options.set_option(name, text); });
  return options;
}

Replay apply_instance_overrides(Replay replay, const StringMap& option_texts,
                                const OptionalString& rho, const OptionalString& sigma) {
  ReadOptions options = parse_read_options(option_texts);
  options.rho = rho;
  options.sigma = sigma;
  replay.instance.game = with_overrides(replay.instance.game, options);
  return replay;
}

/// Sets the objective of a game built in memory, without recording it as a reader option, and
/// appends `notes`.
Replay set_instance_objective(Replay replay, const StringMap& option_texts,
                              const StringList& notes) {
  GameSetting setting = replay.instance.game.setting();
  parse_read_options(option_texts).apply_objective(setting);
  setting.reader_options.clear();
  setting.notes.insert(setting.notes.end(), notes.begin(), notes.end());
  replay.instance.game = replay.instance.game.with_setting(std::move(setting));
  return replay;
}

/// Replaces one player's features. `features` has a table for each state, with a row for each
/// action, and an empty table selects one-hot features. _features.py validates the shapes.
Replay set_instance_features(Replay replay, bool is_max, const std::vector<Table>& features) {
  const Game& game = replay.instance.game;
  auto data = std::make_shared<GameData>(game.data());
  for (size_t s = 0; s < features.size(); ++s) {
    const Table& rows = features[s];
    if (rows.empty() && !data->details.contains(s)) continue;
    data->details[s][to_player(is_max)].features = {
        rows.size(), rows.empty() ? 0 : rows[0].size(),
        [&](size_t a, size_t i) { return rows[a].at(i); }};
  }
  replay.instance.game = Game(std::move(data), game.setting());
  return replay;
}

/// Returns one player's features at each state, as a flat float64 array in row-major order.
std::vector<nb::object> get_flat_features(const Game& game, bool is_max) {
  return tabulate(game.states(), [&](size_t s) {
    const Matrix<Real>& features = game.details(to_player(is_max), s).features;
    std::vector<double> entries;
    for (size_t a = 0; a < features.row_count(); ++a) {
      for (const Real& x : features.row(a)) entries.push_back(to_nearest_float(x));
    }
    return to_numpy_array(std::move(entries));
  });
}

/// The pickled data that the JSON text omits: notes, rounding summary, input files and options.
using ReaderMetadata =
    std::tuple<StringList, size_t, size_t, Real, std::vector<std::filesystem::path>, StringMap>;

void bind_instance(Module& module) {
  Class<Replay>(module, "Instance")
      .def("__init__", [](Replay* self, const Game& game) { new (self) Replay{{game}}; })
      .def_prop_ro("game", [](const Replay& replay) { return Game(replay.instance.game); })
      .def("to_json", to_json_text, GilReleaseGuard())
      .def(
          "save",
          [](const Replay& replay, const std::filesystem::path& path) {
            return write_game(path, replay);
          },
          GilReleaseGuard())
      .def("with_overrides", apply_instance_overrides)
      .def("with_objective", set_instance_objective)
      .def("with_features", set_instance_features)
      .def("__getstate__",
           [](const Replay& replay) {
             const GameSetting& setting = replay.instance.game.setting();
             const RoundingSummary rounding = replay.instance.game.rounding();
             return std::pair(to_json_text(replay),
                              ReaderMetadata(setting.notes, rounding.normalised_count,
                                             rounding.clipped_count, Real(rounding.max_sum_error),
                                             setting.input_files, setting.reader_options));
           })
      .def("__setstate__", [](Replay* self, const std::pair<std::string, ReaderMetadata>& state) {
        const auto& [notes, normalised_count, clipped_count, max_sum_error, input_files,
                     reader_options] = state.second;
        Replay replay = parse_json_game(state.first);
        GameSetting setting = replay.instance.game.setting();
        setting.notes = notes;
        setting.rounding = {normalised_count, max_sum_error.to_fraction(), clipped_count};
        setting.input_files = input_files;
        setting.reader_options = reader_options;
        replay.instance.game = replay.instance.game.with_setting(std::move(setting));
        new (self) Replay(std::move(replay));
      });
}

}  // namespace

void add_quantity_array(const Game& game, const nb::dict& arrays, const char* name,
                        Quantity quantity, Answer& answer) {
  if (!arrays.contains(name) || !answer.estimator.selects_quantity(quantity)) return;
  const NumpyArrayView array = with_error_context(
      name, [&] { return NumpyArrayView(arrays[name], may_be_infinite(game, quantity)); });
  const size_t array_size = array.view().shape.at(0);
  // For float16 entries, the row-sum tolerance is 1/256, four times their spacing at 1.
  const Real sum_tolerance = array.has_float16() ? ratio(1, 256) : 0;
  size_t entry_index = 0;
  // Read all rows of the first step, and then further whole steps until the array is exhausted.
  const size_t rows_per_step = has_single_row(quantity) ? 1 : game.states();
  for (size_t row = 0; row == 0 || row % rows_per_step > 0 || entry_index < array_size; ++row) {
    const size_t s = row % rows_per_step;
    with_error_context(
        [&] {
          return name +
                 (has_single_row(quantity) ? "" : ": " + format_state_location(game.state_name(s)));
        },
        [&] {
          const size_t entry_count =
              has_single_row(quantity) ? array_size : count_state_entries(game, quantity, s);
          if (entry_index + entry_count > array_size) {
            throw InputError(fmt::format("the array has {} entries; expected at least {}",
                                         array_size, entry_index + entry_count));
          }
          answer.add_row(
              game, quantity,
              tabulate(entry_count, [&](size_t) { return array.view().at(entry_index++); }),
              sum_tolerance);
        });
  }
}

Answer parse_quantity_arrays(const Game& game, const nb::dict& arrays, EstimatorInputs estimator) {
  Answer answer{.estimator = std::move(estimator)};
  for (const Quantity quantity : all_quantities)
    add_quantity_array(game, arrays, get_quantity_name(quantity), quantity, answer);
  return answer;
}

void bind_games(Module& module) {
  Class<Game>(module, "Game")
      .def_prop_ro("state_count", &Game::states)
      .def_prop_ro("transition_count", &Game::transition_count)
      .def_prop_ro("names", [](const Game& game) { return game.data().state_names; })
      .def_prop_ro("can_terminate", [](const Game& game) { return game.data().can_terminate; })
      .def_prop_ro("gamma", [](const Game& game) { return game.gamma(); })
      .def_prop_ro("objective", [](const Game& game) { return to_name(game.objective()); })
      .def_prop_ro("objective_text", [](const Game& game) { return describe_objective(game); })
      .def_prop_ro("horizon", [](const Game& game) { return game.setting().horizon; })
      .def_prop_ro("is_step_dependent", &Game::is_time_dependent)
      .def_prop_ro("terminal", &Game::terminal_values)
      .def("at_step", &Game::at_step)
      .def("get_effective_horizon", &Game::effective_horizon)
      .def("get_action_labels", [](const Game& game, bool is_max,
                                   size_t s) { return game.details(to_player(is_max), s).labels; })
      .def_prop_ro("rho", &Game::rho)
      .def_prop_ro("sigma", &Game::sigma)
      .def("get_start_array",
           [](const Game& game, bool is_rho) {
             return to_numpy_array(
                 map_elements(is_rho ? game.rho() : game.sigma(), to_nearest_float));
           })
      .def("parse_start_array", parse_start_array)
      .def("has_permuted_numbers", has_permuted_numeric_names)
      .def("resolve_action_indices",
           [](const Game& game, bool is_max,
              const std::vector<std::optional<std::int64_t>>& indices) {
             return resolve_action_indices(game, to_player(is_max), indices);
           })
      .def("get_action_offsets",
           [](const Game& game, bool is_max) {
             const std::vector<size_t>& offsets = game.data().action_offsets[to_player(is_max)];
             return to_numpy_array({offsets.begin(), offsets.end()});
           })
      .def_prop_ro("notes", [](const Game& game) { return game.setting().notes; })
      .def_prop_ro("rounding_notes",
                   [](const Game& game) { return game.rounding().format_notes(); })
      .def_prop_ro("max_rounding_error",
                   [](const Game& game) { return Real(game.setting().rounding.max_sum_error); })
      .def("get_flat_features", get_flat_features)
      .def("to_flat_arrays", to_flat_arrays);
  bind_instance(module);
  module.def(
      "parse_game", [](std::string text) { return parse_json_game(to_utf8_text(std::move(text))); },
      GilReleaseGuard());
  module.def(
      "read_game",
      [](const std::filesystem::path& path, const StringMap& option_texts) {
        return read_replay(path, parse_read_options(option_texts));
      },
      GilReleaseGuard());
  module.def("is_transition_header", is_transition_header);
  module.def(
      "build_game_from_transitions",
      [](const StringList& column_names, std::vector<StringList> columns,
         const StringMap& option_texts) {
        return Replay{{build_game_from_transitions(column_names, std::move(columns),
                                                   parse_read_options(option_texts))}};
      },
      GilReleaseGuard());
  module.def("make_time_dependent_game", [](const std::vector<Game>& step_games) {
    return Replay{{make_time_dependent_game(step_games)}};
  });
  module.def("build_game_from_arrays", build_game_from_arrays);
  module.def("generate_game", generate_instance, GilReleaseGuard());
}

}  // namespace nashcert::python
