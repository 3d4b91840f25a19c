// Binds the commands compare, conform and vectors.

#include "bindings.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/oracle/subprocess.hpp"

namespace nashcert::python {
namespace {

/// The absolute and the relative tolerance.
using Tolerances = std::pair<std::optional<Real>, std::optional<Real>>;
/// The limits of the test games: reward range, state count, action count, discounts and MDP player.
using RangesTuple = std::tuple<std::optional<std::pair<Real, Real>>, std::optional<size_t>,
                               std::optional<size_t>, Vector, OptionalString>;

/// The scalar inputs of the estimators: player, gae_lambda, clip, td_lambda, and state_weights as
/// text.
using EstimatorTuple = std::tuple<OptionalString, std::optional<Real>, std::optional<Real>,
                                  std::optional<Real>, OptionalString>;

/// Combines `scalars` with the flat critic, new_policy and features in `arrays`.
EstimatorInputs parse_estimator_inputs(const Game& game, const nb::dict& arrays,
                                       const EstimatorTuple& scalars, RoundingSummary& rounding) {
  const auto& [player_name, gae_lambda, clip, td_lambda, weights_text] = scalars;
  EstimatorInputs inputs{.player = player_name.transform(parse_player),
                         .gae_lambda = gae_lambda,
                         .clip = clip,
                         .td_lambda = td_lambda};
  const auto read_table = [&](const char* name, Quantity format) {
    Answer input;
    add_quantity_array(game, arrays, name, format, input);
    rounding.merge(input.rounding);
    return std::move(input.tables[format]);
  };
  inputs.critic = flatten_table(read_table("critic", Quantity::value));
  if (arrays.contains("new_policy"))
    inputs.new_policy =
        read_table("new_policy", get_policy_quantity(inputs.get_player("new_policy")));
  if (arrays.contains("features")) {
    with_error_context("features", [&] {
      const NumpyArrayView array(arrays["features"]);
      const size_t column_count = array.view().shape.at(0) / game.states();
      inputs.features = {game.states(), column_count, [&](size_t s, size_t k) {
                           return Real(array.view().at(s * column_count + k).value);
                         }};
    });
  }
  const auto weights = with_error_context(
      "state_weights", [&] { return parse_optional_start(game, weights_text, rounding); });
  if (weights) inputs.state_weights = weights->probabilities;
  return inputs;
}

Report run_compare_command(Oracle& oracle, const nb::dict& arrays, const std::string& answer_json,
                           const Tolerances& tolerances, const std::string& target,
                           const TemperatureOptions& entropy_weights, bool diagnoses_failure,
                           const OptionalString& start_text,
                           const EstimatorTuple& estimator_scalars) {
  RoundingSummary input_rounding;
  const Answer answer = parse_quantity_arrays(
      oracle.game(), arrays,
      parse_estimator_inputs(oracle.game(), arrays, estimator_scalars, input_rounding));
  const CompareOptions options{
      tolerances.first,        parse_target(target),
      entropy_weights.tau,     diagnoses_failure,
      entropy_weights.max_tau, entropy_weights.temperature,
      tolerances.second,       parse_optional_start(oracle.game(), start_text, input_rounding)};
  ComparisonResult comparison = [&] {
    const GilReleaseScope gil_release;
    return answer_json.empty() ? oracle.compare(answer, options)
                               : oracle.compare(Json::parse(answer_json), options);
  }();
  comparison.rounding.merge(input_rounding);
  return make_compare_report(oracle.game(), comparison, oracle.digits());
}

nb::tuple run_conform_command(const nb::object& program, const StringList& tasks,
                              const Real& tolerance, std::uint64_t seed, size_t case_count,
                              double timeout_seconds, const RangesTuple& ranges,
                              const std::vector<Game>& games, size_t max_shrink_calls,
                              const nb::callable& on_progress) {
  const auto& [reward_range, max_state_count, max_action_count, discounts, mdp_player] = ranges;
  const ConformOptions options{
      map_elements(tasks, parse_task),
      tolerance,
      seed,
      case_count,
      {reward_range, max_state_count, max_action_count, discounts,
       mdp_player.transform(parse_player)},
      games,
      max_shrink_calls,
      [&](const std::string& status) { call_with_gil([&] { on_progress(status); }); }};
  std::optional<Subprocess> subprocess;
  if (nb::isinstance<nb::list>(program))
    subprocess.emplace(nb::cast<StringList>(program),
                       std::chrono::duration<double>(timeout_seconds));
  const RequestHandler handle_request = [&](const std::string& request) {
    if (subprocess) return subprocess->send_request(request);
    return call_with_gil([&] { return nb::cast<std::string>(program(request)); });
  };
  const std::vector<TaskResult> results = [&] {
    const GilReleaseScope gil_release;
    return run_conformance_tests(handle_request, options);
  }();
  return nb::make_tuple(make_conform_report(results, options),
                        write_to_string([&](Output& out) { write_junit(out, results); }));
}

}  // namespace

void bind_oracle(Module& module) {
  Class<Oracle>(module, "Oracle").def(nb::init<Game, int>()).def("compare", run_compare_command);
  module.def("run_conformance_tests", run_conform_command);
  module.def("make_adversarial_games", [] {
    return map_elements(make_adversarial_games(),
                        [](const GameDraft& draft) { return Replay{{build_game(draft)}}; });
  });
  module.def(
      "make_test_vectors",
      [](const StringList& tasks, std::uint64_t seed, size_t case_count, int digits) {
        return write_to_string([&](Output& out) {
          write_test_vectors(out, get_tasks_or_default(map_elements(tasks, parse_task)), seed,
                             case_count, digits);
        });
      },
      GilReleaseGuard());
}

}  // namespace nashcert::python
