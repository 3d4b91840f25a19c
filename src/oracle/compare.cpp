#include "nashcert/oracle/compare.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "nashcert/io/solution_file.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

TemperatureOptions resolve_temperature_options(const Answer& answer,
                                               const CompareOptions& options) {
  return answer.resolve_temperatures({options.temperature, options.tau, options.max_tau});
}

bool has_start_dependent_quantity(const Answer& answer) {
  return answer.has(Quantity::visitation) || answer.has(Quantity::surrogate) ||
         answer.has(Quantity::kl) ||
         (answer.has(Quantity::td_fixed_point) && answer.estimator.state_weights.empty()) ||
         std::ranges::any_of(std::views::keys(answer.tables), is_gradient);
}

std::optional<StartDistribution> resolve_start_distribution(const Game& game, const Answer& answer,
                                                            const CompareOptions& options) {
  if (!has_start_dependent_quantity(answer)) {
    if (options.start)
      throw InputError(
          fmt::format("start has no effect, since the answer has no visitation or gradient; got "
                      "the {} distribution, so omit start",
                      options.start->name));
    return std::nullopt;
  }
  if (!options.start) return answer.start ? *answer.start : get_default_start_distribution(game);
  require_state_distribution("start", options.start->probabilities, game.states());
  if (answer.start) require_state_distribution("start", answer.start->probabilities, game.states());
  for (size_t s = 0; answer.start && s < game.states(); ++s) {
    const Real& answer_probability = answer.start->probabilities[s];
    const Real& option_probability = options.start->probabilities[s];
    if (surely_equal(answer_probability, option_probability)) continue;
    throw InputError(fmt::format(
        "start[{}] is {} in the answer, but {} in the options; expected equal distributions", s,
        format_certified_digits(answer_probability, 20),
        format_certified_digits(option_probability, 20)));
  }
  return options.start;
}

bool is_policy_target(const Game& game, const Answer& answer, Target target,
                      const TemperatureOptions& temperature_options) {
  if (target != Target::automatic) return target == Target::policies;
  const auto requires_policies = [&](Quantity quantity) {
    return is_estimator_target(quantity) || quantity == Quantity::differential_value ||
           (game.setting().average && (quantity == Quantity::q || quantity == Quantity::advantage));
  };
  return answer.is_evaluation ||
         std::ranges::any_of(std::views::keys(answer.tables), requires_policies) ||
         (is_regularised(temperature_options.to_temperatures()) &&
          !temperature_options.specifies_both_players()) ||
         has_start_dependent_quantity(answer);
}

/// Returns the policy of `player` in the shape of its gradient in `answer`. The shape determines
/// whether the steps of a finite horizon share their logits.
Policy get_policy_for_gradient(const Game& game, const Answer& answer, Player player) {
  Policy policy = answer.get_policy(game, player);
  for (const auto& [quantity, table] : answer.tables) {
    if (!is_gradient(quantity) || get_quantity_player(quantity) != player ||
        table.size() == policy.size())
      continue;
    for (size_t row = game.states(); row < policy.size(); ++row) {
      if (std::ranges::equal(policy[row], policy[row % game.states()], surely_equal)) continue;
      throw InputError(
          fmt::format("{} has one table for all steps, but {} differs between steps 0 and {}; "
                      "expected a gradient for each step",
                      get_quantity_name(quantity), get_quantity_name(get_policy_quantity(player)),
                      row / game.states()));
    }
    return tabulate(table.size(), [&](size_t row) { return policy[row % game.states()]; });
  }
  return policy;
}

/// Returns whether the fault models predict `quantity`.
bool is_diagnosable(Quantity quantity, const OracleRequest& request) {
  return (quantity < Quantity::advantage || is_estimator_target(quantity)) &&
         (is_optimisation_task(request.task) || !is_policy(quantity));
}

/// Returns the absolute tolerance if `discrepancy` is within it, and otherwise the larger of the
/// absolute and the scaled relative tolerance. The scale is rounded down to 6 digits to make it
/// exact.
Real compute_allowed_error(const Discrepancy& discrepancy, ReferenceSolution& reference,
                           const CompareOptions& options) {
  Real tolerance = options.get_absolute_tolerance();
  if (options.get_relative_tolerance().is_zero() || surely_at_most(discrepancy.error, tolerance))
    return tolerance;
  const Real scale = reference.compute_scale(discrepancy.quantity);
  const Real rounding_unit =
      Real(Integer::power_of_ten(estimate_integer_digits(scale))) * negative_power_of_ten(6);
  return max(tolerance, options.get_relative_tolerance() * rounding_unit *
                            (scale / rounding_unit).floor_scaled(1));
}

ComparisonResult compare_answer_with_reference(ReferenceSolution& reference, const Answer& answer,
                                               const CompareOptions& options) {
  ComparisonResult result{.discrepancies = reference.compute_discrepancies(answer),
                          .rounding = answer.rounding};
  const auto get_severity = [](Truth is_within_tolerance) {
    return is_within_tolerance == Truth::yes ? 0 : is_within_tolerance == Truth::no ? 2 : 1;
  };
  const Discrepancy* worst_discrepancy = nullptr;
  for (Discrepancy& discrepancy : result.discrepancies) {
    const Real allowed_error = compute_allowed_error(discrepancy, reference, options);
    const Truth is_within_tolerance = is_at_most(discrepancy.error, allowed_error);
    if (is_within_tolerance == Truth::yes) discrepancy.entries.clear();
    if (get_severity(is_within_tolerance) < get_severity(result.passed)) continue;
    if (get_severity(is_within_tolerance) > get_severity(result.passed))
      worst_discrepancy = nullptr;
    result.error =
        worst_discrepancy == nullptr ? discrepancy.error : max(result.error, discrepancy.error);
    if (worst_discrepancy != nullptr &&
        argmax(Vector{worst_discrepancy->error, discrepancy.error}) == 0)
      continue;
    worst_discrepancy = &discrepancy;
    result.passed = is_within_tolerance;
    result.tolerance = allowed_error;
    result.worst_state = discrepancy.worst_state;
    result.has_worst_state = !has_single_row(discrepancy.quantity);
  }
  return result;
}

void validate_tolerances(const CompareOptions& options) {
  for (const auto& [name, tolerance] :
       {std::pair("tolerance", options.get_absolute_tolerance()),
        std::pair("relative_tolerance", options.get_relative_tolerance())}) {
    if (surely_less(tolerance, 0))
      throw InputError(
          fmt::format("{} must not be negative; got {}", name, format_certified_digits(tolerance)));
  }
}

ComparisonResult compare_and_diagnose_answer(const Game& game, const OracleRequest& request,
                                             ReferenceSolution& reference, Diagnosis& diagnosis,
                                             Answer answer, const CompareOptions& options,
                                             int digits) {
  const PrecisionScope scope(compute_comparison_bits(game, digits));
  ComparisonResult result = compare_answer_with_reference(reference, answer, options);
  constexpr int max_digits = 1000;
  while (result.passed == Truth::unknown && reference.termination_message().empty() &&
         (digits = 4 * digits + 8) <= max_digits) {
    const PrecisionScope refined_scope(compute_initial_precision(digits));
    ReferenceSolution refined_reference(game, request, digits);
    result = compare_answer_with_reference(refined_reference, answer, options);
  }
  if (!reference.termination_message().empty())
    result.notes.push_back("The enclosure of the optimal value V* is wider than requested. " +
                           reference.termination_message());
  for (const Player player : both_players) {
    const Quantity policy_quantity = get_policy_quantity(player);
    if (game.steps() == 1 || !answer.has(policy_quantity) ||
        answer.tables[policy_quantity].size() > game.states())
      continue;
    result.notes.push_back(
        fmt::format("The answer has only one {}, so that policy was used at every time step.",
                    get_quantity_name(policy_quantity)));
  }
  if (result.passed != Truth::no || !options.diagnose) return result;
  std::erase_if(answer.tables,
                [&](const auto& entry) { return !is_diagnosable(entry.first, request); });
  std::vector<Discrepancy> discrepancies = result.discrepancies;
  std::erase_if(discrepancies,
                [&](const Discrepancy& discrepancy) { return !answer.has(discrepancy.quantity); });
  const Real error = compute_max_error(discrepancies);
  const Real tolerance = result.tolerance;
  if (!surely_less(tolerance, error)) return result;
  std::vector<const Cause*> causes = diagnosis.find_best_causes(answer, error, tolerance);
  // A bug may affect only some outputs, so the diagnosis is repeated without the correct ones.
  for (const Discrepancy& discrepancy : discrepancies) {
    if (surely_at_most(discrepancy.error, tolerance)) answer.tables.erase(discrepancy.quantity);
  }
  if (causes.empty() && answer.tables.size() < discrepancies.size())
    causes = diagnosis.find_best_causes(answer, error, tolerance);
  if (causes.size() == 1) result.likely_cause = causes[0];
  if (causes.size() > 1) result.tied_causes = std::move(causes);
  return result;
}

void merge_trace_result(TraceResult trace, const Real& tolerance, ComparisonResult& result) {
  if (!trace.has_passed() && result.passed == Truth::yes) {
    result.tolerance = tolerance;
    result.error = min(result.error, tolerance);
  }
  if (!surely_at_most(trace.error, result.error)) {
    result.worst_state = trace.worst_state;
    result.has_worst_state = trace.outer_loop.steps.empty();
  }
  result.error = max(result.error, trace.error);
  result.rounding.merge(trace.rounding);
  if (!trace.has_passed()) result.passed = Truth::no;
  if (result.likely_cause == nullptr) result.likely_cause = trace.likely_cause;
  if (!trace.unchecked_keys.empty()) {
    result.notes.push_back(
        fmt::format("These parts of the trace were not checked, because they have no unique "
                    "reference value: {}.",
                    fmt::join(trace.unchecked_keys, ", ")));
  }
  result.trace = std::move(trace);
}

}  // namespace

Target parse_target(std::string_view name) {
  if (name == "auto") return Target::automatic;
  if (name == "equilibrium") return Target::equilibrium;
  if (name == "policies") return Target::policies;
  throw InputError("target must be auto, equilibrium or policies, not " +
                   quote_unknown_name(name, {"auto", "equilibrium", "policies"}));
}

ComparisonResult Oracle::compare(const Answer& answer, const CompareOptions& options) {
  const DefaultFloatScope float_scope;
  validate_tolerances(options);
  answer.validate_estimator_inputs();
  if (answer.tables.empty()) {
    throw InputError(
        "the answer is empty; expected at least one of value, q, max_policy, min_policy, "
        "visitation, gradient and trace");
  }
  const TemperatureOptions temperature_options = resolve_temperature_options(answer, options);
  const Temperatures tau = temperature_options.to_temperatures();
  if (is_regularised(tau)) require_regularisable_objective(game_);
  const std::optional<StartDistribution> start = resolve_start_distribution(game_, answer, options);
  if (!is_policy_target(game_, answer, options.target, temperature_options)) {
    const std::scoped_lock lock(mutex_);
    const Temperatures cached_tau = request_.get_temperatures();
    if (!equilibrium_ || !surely_equal(tau.max, cached_tau.max) ||
        !surely_equal(tau.min, cached_tau.min)) {
      request_ = {.tau = tau.min, .max_tau = tau.max};
      equilibrium_.emplace(game_, request_, digits_);
      equilibrium_diagnosis_.emplace(game_, request_);
    }
    ComparisonResult result = compare_and_diagnose_answer(
        game_, request_, *equilibrium_, *equilibrium_diagnosis_, answer, options, digits_);
    if (is_regularised(tau))
      result.notes.push_back(
          "The answer was compared with the entropy-regularised equilibrium for " +
          describe_temperatures(tau) + ".");
    return result;
  }
  const OracleRequest request{.task = Task::policy_evaluation,
                              .policies = {get_policy_for_gradient(game_, answer, Player::max),
                                           get_policy_for_gradient(game_, answer, Player::min)},
                              .tau = tau.min,
                              .max_tau = temperature_options.max_tau,
                              .start = start ? start->probabilities : Vector(),
                              .estimator = answer.estimator};
  if (std::ranges::all_of(answer.tables, [](const auto& entry) { return is_policy(entry.first); }))
    throw InputError(
        "target is \"policies\", but the answer contains only policies; expected also a value, q, "
        "visitation or gradient");
  ReferenceSolution reference(game_, request, digits_);
  Diagnosis diagnosis(game_, request);
  ComparisonResult result =
      compare_and_diagnose_answer(game_, request, reference, diagnosis, answer, options, digits_);
  result.target = Target::policies;
  result.start = start;
  std::erase_if(result.discrepancies, [](const Discrepancy& discrepancy) {
    return is_policy(discrepancy.quantity) && discrepancy.error.is_zero();
  });
  for (const Player player : both_players) {
    if (const Quantity policy_quantity = get_policy_quantity(player); !answer.has(policy_quantity))
      result.notes.push_back(
          fmt::format("The answer has no {}, so the uniform policy was used for that player.",
                      get_quantity_name(policy_quantity)));
  }
  return result;
}

ComparisonResult Oracle::compare(const Json& document, const CompareOptions& options) {
  const DefaultFloatScope float_scope;
  const Answer answer = read_answer(game_, document);
  const Json* trace = document.find("trace");
  if (trace == nullptr) {
    ComparisonResult result = compare(answer, options);
    std::ranges::move(make_objective_notes(game_, document), std::back_inserter(result.notes));
    if (result.passed != Truth::yes && is_eval_without_policies(document)) {
      throw InputError(
          "the answer is an output of `eval` without max_policy and min_policy, and does not match "
          "the uniform policies; add the evaluated max_policy and min_policy, and any tau");
    }
    return result;
  }
  validate_tolerances(options);
  answer.validate_estimator_inputs();
  if (answer.tables.empty()) {
    if (options.start) {
      throw InputError(
          fmt::format("start has no effect on a trace, which always starts from sigma; got the {} "
                      "distribution, so omit start",
                      options.start->name));
    }
    if (options.relative_tolerance) {
      throw InputError(
          fmt::format("relative_tolerance is {}, but a trace supports only an absolute tolerance; "
                      "use tolerance instead",
                      format_certified_digits(*options.relative_tolerance)));
    }
    if (const Temperatures tau = resolve_temperature_options(answer, options).to_temperatures();
        is_regularised(tau)) {
      throw InputError(
          fmt::format("entropy weights outside a trace have no effect on it; got {}, so set the "
                      "trace's key tau instead",
                      describe_temperatures(tau)));
    }
  }
  const Real tolerance = options.get_absolute_tolerance();
  ComparisonResult result =
      answer.tables.empty() ? ComparisonResult{.tolerance = tolerance} : compare(answer, options);
  merge_trace_result(
      with_error_context("trace", [&] { return check_trace(game_, *trace, tolerance, digits_); }),
      tolerance, result);
  return result;
}

}  // namespace nashcert
