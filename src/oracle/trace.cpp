#include "nashcert/oracle/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/io/state_index.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/oracle/protocol.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/proofs_checks/race.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

Vector read_trace_values(const Game& game, const Json& table) {
  Answer answer;
  read_quantity(game, table, Quantity::value, answer);
  return flatten_table(answer.tables[Quantity::value]);
}

/// A policy of a trace after normalisation and clipping, with the magnitude of that change.
struct TracePolicy {
  TracePolicy(const Game& game, const Json& table, Player player, RoundingSummary& rounding) {
    Answer answer;
    read_quantity(game, table, get_policy_quantity(player), answer);
    policy = answer.get_policy(game, player);
    repair = answer.get_max_repair(get_policy_quantity(player));
    rounding.merge(answer.rounding);
  }

  Policy policy;
  Answer::MaxRepair repair;
};

template <class IterateReader>
auto read_iterates(const Json& iterates_json, const IterateReader& read_iterate) {
  if (iterates_json.as_array().empty())
    throw InputError("iterates is empty; expected at least one iterate");
  return tabulate(iterates_json.items.size(), [&](size_t i) {
    return with_error_context([&] { return fmt::format("entry {}", i); },
                              [&] { return read_iterate(iterates_json.items[i]); });
  });
}

/// Records the `error` of `step` in `result`, and returns whether it exceeds `tolerance`. Throws
/// TooWide if the enclosure of `error` cannot decide that.
bool record_step_error(TraceResult& result, size_t step, const Real& error, size_t state,
                       const Real& tolerance) {
  if (!surely_at_most(error, result.error)) result.worst_state = state;
  result.error = max(result.error, error);
  if (surely_at_most(error, tolerance)) return false;
  if (!surely_less(tolerance, error)) {
    throw TooWide(
        fmt::format("step {}: the error enclosure {:g} +/- {:g} at {} bits overlaps the tolerance "
                    "{}; expected an enclosure entirely above or below the tolerance",
                    step, error.estimate(), error.width().estimate() / 2, working_bits(),
                    format_certified_digits(tolerance)));
  }
  result.first_mismatch_index = step;
  return true;
}

/// One step of an "outer" trace: a max policy, a value function and any reported measurements.
struct OuterTraceStep {
  OuterTraceStep(const Game& game, const Json& step, TraceResult& result)
      : x(game, step.at("max_policy"), Player::max, result.rounding),
        value(read_trace_values(game, step.at("value"))) {
    step.require_known_keys({"max_policy", "value", "k", "gap", "greedy_error", "iteration_error",
                             "bound", "theorem_bound", "approximation_error",
                             "greedy_approximation_error"});
    for (size_t i = 0; i < step.keys.size(); ++i) {
      const std::string& key = step.keys[i];
      if (key == "max_policy" || key == "value" || step.items[i].kind == Json::Kind::null) continue;
      if (key == "theorem_bound" || key.ends_with("approximation_error")) {
        result.unchecked_keys.insert(key);
      } else {
        reported_values[key] = with_error_context(key, [&] { return read_number(step.items[i]); });
      }
    }
  }

  Real compute_error(size_t k, const OuterLoopMeasurement::Step& measurement) const {
    const std::map<std::string, Real> expected_values{
        {"k", k},
        {"gap", measurement.gap},
        {"greedy_error", measurement.greedy_error},
        {"iteration_error", measurement.iteration_error},
        {"bound", measurement.bound}};
    Real error;
    for (const auto& [key, reported_value] : reported_values)
      error = max(error, abs(reported_value - expected_values.at(key)));
    return error + x.repair.magnitude;
  }

  TracePolicy x;
  Vector value;
  std::map<std::string, Real> reported_values;
};

/// Checks an outer trace with the first paper that has Paper::measure_outer_loop.
TraceResult check_outer_trace(const Game& game, const Json& iterates, const Real& tolerance,
                              int digits) {
  const auto paper = std::ranges::find_if(
      get_papers(), [](const Paper& candidate) { return candidate.measure_outer_loop != nullptr; });
  if (paper == get_papers().end())
    throw InputError(
        "algorithm \"outer\" requires a registered paper with measure_outer_loop; got none");
  TraceResult initial_result{"outer", iterates.as_array().size()};
  const std::vector<OuterTraceStep> trace_steps = read_iterates(
      iterates, [&](const Json& step) { return OuterTraceStep(game, step, initial_result); });
  const auto policies =
      map_elements(trace_steps, [](const OuterTraceStep& step) { return step.x.policy; });
  const Table values = map_elements(trace_steps, std::mem_fn(&OuterTraceStep::value));
  const long initial_bits = compute_initial_precision(digits);
  return with_rising_precision(digits, [&] {
    TraceResult result = initial_result;
    result.outer_loop = paper->measure_outer_loop(
        game, policies, values, digits + static_cast<int>((working_bits() - initial_bits) / 4));
    for (size_t k = 1; k <= trace_steps.size() && result.has_passed(); ++k) {
      record_step_error(result, k,
                        trace_steps[k - 1].compute_error(k, result.outer_loop.steps[k - 1]), 0,
                        tolerance);
      if (result.outer_loop.first_violation_index == k) result.first_mismatch_index = k;
    }
    return result;
  });
}

/// Checks each step from the preceding iterate of the trace, so rounding errors do not accumulate.
TraceResult check_npg_trace(const Game& game, const Json& trace, const Real& tolerance,
                            int digits) {
  trace.require_known_keys({"algorithm", "max_policy", "eta", "tau", "iterates"});
  const Json* max_policy_member = trace.find("max_policy");
  const Json* tau_member = trace.find("tau");
  OracleRequest request{.task = Task::npg_step,
                        .policies = {make_uniform_policy(game, Player::max), {}},
                        .eta = trace.at("eta").as_real(),
                        .tau = tau_member != nullptr ? tau_member->as_real() : 0};
  if (surely_less(request.tau, 0))
    throw InputError("tau must not be negative; got " + format_lossless_number(request.tau));
  TraceResult result{"npg"};
  const std::vector<TracePolicy> iterates = read_iterates(trace.at("iterates"), [&](const Json& f) {
    return TracePolicy(game, f, Player::min, result.rounding);
  });
  result.step_count = iterates.size() - 1;
  const auto has_initial_mismatch = [&](const TracePolicy& trace_policy) {
    return record_step_error(result, 0, trace_policy.repair.magnitude, trace_policy.repair.state,
                             tolerance);
  };
  if (max_policy_member != nullptr) {
    const TracePolicy trace_policy(game, *max_policy_member, Player::max, result.rounding);
    if (has_initial_mismatch(trace_policy)) return result;
    request.policies.max = trace_policy.policy;
  }
  if (has_initial_mismatch(iterates[0])) return result;

  for (size_t t = 1; t < iterates.size(); ++t) {
    report_progress("checking the trace", t, iterates.size());
    // A probability that underflowed to 0 is replaced by 1e-324, the underflow level of float64.
    request.policies.min = map_elements(iterates[t - 1].policy, [](const Vector& f) {
      const Vector positive_row = map_elements(
          f, [](const Real& p) { return p.is_zero() ? negative_power_of_ten(324) : p; });
      return (1 / sum(positive_row)) * positive_row;
    });
    const Answer next_iterate{.tables = {{Quantity::min_policy, iterates[t].policy}},
                              .max_repairs = {{Quantity::min_policy, iterates[t].repair}}};
    const Discrepancy discrepancy =
        ReferenceSolution(game, request, digits).compute_discrepancies(next_iterate)[0];
    if (!record_step_error(result, t, discrepancy.error, discrepancy.worst_state, tolerance))
      continue;
    result.mismatch = discrepancy;
    result.likely_cause =
        Diagnosis(game, request).find_likely_cause(next_iterate, discrepancy.error, tolerance);
    break;
  }
  return result;
}

/// Compares `iterates` with optimistic self-play at state `s`. If `cause_id` is not empty, the
/// reference run has that bug injected.
TraceResult compare_self_play_rounds(const Game& game, size_t s, const Vector& V,
                                     size_t round_count, std::string_view cause_id,
                                     const std::vector<PerPlayer<Vector>>& iterates,
                                     const Real& tolerance, int digits) {
  return with_rising_precision(digits, [&] {
    TraceResult result{"omd", iterates.size()};
    size_t t = 0;
    const auto compare_round = [&](const PerPlayer<OptimisticLearner>& learners) {
      const PerPlayer<Vector>& actual_strategies = iterates[t++];
      const auto compare_strategy = [&](Player player) {
        Discrepancy discrepancy =
            compute_max_difference(get_policy_quantity(player), Table(1, actual_strategies[player]),
                                   Table(1, learners[player].strategy()));
        for (ComparedEntry& entry : discrepancy.entries) entry.row = s;
        return discrepancy;
      };
      const std::array discrepancies{compare_strategy(Player::max), compare_strategy(Player::min)};
      const Vector errors{discrepancies[0].error, discrepancies[1].error};
      if (!record_step_error(result, t, max_of(errors), s, tolerance)) return t < iterates.size();
      result.mismatch = discrepancies.at(argmax(errors));
      return false;
    };
    observe_self_play(q_matrix(game, s, V, cause_id == "missing-discount" ? 1 : game.gamma()),
                      round_count, game.effective_horizon(),
                      {.max_player_descends = cause_id == "max-player-descends"}, compare_round);
    require_digits(result.error, digits);
    return result;
  });
}

TraceResult check_omd_trace(const Game& game, const Json& trace, const Real& tolerance,
                            int digits) {
  trace.require_known_keys({"algorithm", "state", "value", "rounds", "iterates"});
  const Json* state_member = trace.find("state");
  const size_t s = state_member != nullptr
                       ? StateIndex(game.data().state_names).get_index(state_member->as_string())
                       : 0;
  const Json* value_member = trace.find("value");
  const Vector V =
      value_member != nullptr ? read_trace_values(game, *value_member) : Vector(game.states());
  const auto iterates = read_iterates(trace.at("iterates"), [&](const Json& round_json) {
    round_json.require_known_keys({"max_policy", "min_policy"});
    PerPlayer<Vector> strategies;
    for (const Player player : both_players) {
      const char* key = get_quantity_name(get_policy_quantity(player));
      strategies[player] =
          map_elements(round_json.at(key).as_array(), [](const Json& p) { return p.as_real(); });
      if (strategies[player].size() != game.action_count(player, s))
        throw InputError(fmt::format("{} has {} entries; expected {}, one for each action", key,
                                     strategies[player].size(), game.action_count(player, s)));
    }
    return strategies;
  });
  const Json* rounds_member = trace.find("rounds");
  const Real rounds_value = rounds_member != nullptr ? rounds_member->as_real() : iterates.size();
  require_in_range(get_task_parameters(), {{"rounds", rounds_value}});
  const size_t round_count = to_count(rounds_value);
  if (round_count + 1 < iterates.size()) {
    throw InputError(fmt::format("iterates has {} entries; expected at most rounds + 1 = {}",
                                 iterates.size(), round_count + 1));
  }
  TraceResult result =
      compare_self_play_rounds(game, s, V, round_count, {}, iterates, tolerance, digits);
  for (const Cause& cause : get_causes()) {
    const std::string_view id = cause.id;
    if (!result.has_passed() && (id == "missing-discount" || id == "max-player-descends") &&
        compare_self_play_rounds(game, s, V, round_count, id, iterates, tolerance, digits)
            .has_passed()) {
      result.likely_cause = &cause;
    }
  }
  return result;
}

/// Compares a trace with enclosures of a paper's algorithm, run from its initial iterate.
TraceResult check_method_trace(const Game& game, const Json& trace, const Real& tolerance,
                               int digits) {
  const NamedMethod named_method = get_method(trace.at("algorithm").as_string());
  TraceResult initial_result{named_method.id};
  Instance instance{game};
  for (size_t i = 0; i < trace.keys.size(); ++i) {
    const std::string& key = trace.keys[i];
    if (key == "max_policy" || key == "min_policy") {
      const Player player = key == "max_policy" ? Player::max : Player::min;
      instance.policies[player] =
          TracePolicy(game, trace.items[i], player, initial_result.rounding).policy;
    } else if (key != "algorithm" && key != "iterates") {
      instance.choices.set_from_text(key, trace.items[i].text);
    }
  }
  const std::vector<Answer> answers = read_iterates(trace.at("iterates"), [&](const Json& iterate) {
    iterate.require_known_keys({"max_policy", "min_policy", "value", "steps"});
    Answer answer = read_answer(game, iterate);
    initial_result.rounding.merge(answer.rounding);
    const bool is_rounded = named_method.method->is_rounded;
    const auto holds_policy = [](const auto& entry) { return is_policy(entry.first); };
    if (is_rounded && std::erase_if(answer.tables, holds_policy) > 0)
      initial_result.unchecked_keys.insert("policies");
    if (answer.tables.empty())
      throw InputError(fmt::format(
          "the iterate has no quantity that can be checked for the algorithm {}; expected {}",
          named_method.id, is_rounded ? "a value" : "a policy or value"));
    return answer;
  });
  initial_result.step_count = answers.size() - 1;
  return with_rising_precision(digits, [&] {
    TraceResult result = initial_result;
    const auto compare_iterate = [&](size_t t, const Iterate& iterate) {
      if (t == answers.size()) return false;
      for (const auto& [quantity, table] : answers[t].tables) {
        Table expected_table =
            is_policy(quantity)
                ? iterate.policies[get_quantity_player(quantity)]
                : map_elements(iterate.value, [](const Real& v) { return Vector{v}; });
        if (expected_table.size() < table.size())
          throw InputError(fmt::format(
              "iterate {}: {} has {} rows; expected at most {} for the algorithm {}", t,
              get_quantity_name(quantity), table.size(), expected_table.size(), named_method.id));
        expected_table.resize(table.size());
        const Discrepancy discrepancy = compute_max_difference(quantity, table, expected_table);
        const Real error = discrepancy.error + answers[t].get_max_repair(quantity).magnitude;
        if (!record_step_error(result, t, error, discrepancy.worst_state % game.states(),
                               tolerance))
          continue;
        result.mismatch = discrepancy;
        return false;
      }
      return true;
    };
    const Choices used_parameters =
        run_method(named_method, instance, std::max<size_t>(result.step_count, 1), compare_iterate);
    require_parameters_used(instance.choices, used_parameters);
    return result;
  });
}

}  // namespace

TraceResult check_trace(const Game& game, const Json& trace, const Real& tolerance, int digits) {
  if (trace.is_object() && trace.at("algorithm").as_string().contains('/'))
    return check_method_trace(game, trace, tolerance, digits);
  game.require_discount();
  if (trace.is_array()) return check_outer_trace(game, trace, tolerance, digits);
  const std::string& algorithm = trace.at("algorithm").as_string();
  if (algorithm == "npg") return check_npg_trace(game, trace, tolerance, digits);
  if (algorithm == "omd") return check_omd_trace(game, trace, tolerance, digits);
  if (algorithm != "outer")
    throw InputError("algorithm must be outer, npg, omd or an id of the form PAPER/NAME, not " +
                     quote_text(algorithm));
  trace.require_known_keys({"algorithm", "iterates"});
  return check_outer_trace(game, trace.at("iterates"), tolerance, digits);
}

}  // namespace nashcert
