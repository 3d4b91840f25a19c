// Binds the commands claims and check, for the papers' claims and for user-defined claims.

#include <fmt/ranges.h>

#include "bindings.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/number/format.hpp"

namespace nashcert::python {
namespace {

Claim make_python_claim(const std::string& id, const std::string& statement, nb::object function,
                        size_t max_state_count, std::pair<size_t, size_t> max_action_counts,
                        const std::map<std::string, size_t>& count_limits, long effective_horizon,
                        const Vector& discounts, const std::string& objective,
                        bool needs_positive_sigma) {
  if (max_state_count == 0 || max_action_counts.first == 0 || max_action_counts.second == 0 ||
      effective_horizon < 1) {
    throw InputError(
        fmt::format("claim: states, actions and horizon must be positive; got states={}, "
                    "actions={}, horizon={}",
                    max_state_count, max_action_counts, effective_horizon));
  }
  SearchSpace space{.max_state_count = max_state_count,
                    .max_action_count = max_action_counts.first,
                    .count_limits = count_limits,
                    .effective_horizon = effective_horizon,
                    .objective = parse_objective(objective),
                    .min_player_action_limit = max_action_counts.second};
  if (!discounts.empty()) {
    const Real& low = discounts.front();
    const Real& high = discounts.back();
    space.discount_bounds = {low, high};
    space.is_episodic = space.objective == Objective::finite && surely_equal(low, 1);
    if (!space.is_episodic && (space.objective != Objective::discounted || surely_less(low, 0) ||
                               surely_less(high, low) || !surely_less(high, 1))) {
      throw InputError(fmt::format(
          "claim: discount must be (low, high) with 0 <= low <= high < 1 for a discounted "
          "objective, or 1 for a finite horizon; got ({}, {}) with objective=\"{}\"",
          format_certified_digits(low), format_certified_digits(high), objective));
    }
  }
  return {.id = id,
          .reference = "your own claim",
          .statement = statement,
          .needs_positive_sigma = needs_positive_sigma,
          .space = space,
          .check = wrap_python_claim(std::move(function))};
}

Report run_check_command(const Claims& claims, Replay replay, const nb::dict& policies,
                         const StringMap& parameter_texts, const std::string& variables_json,
                         const std::string& paper, const std::string& algorithm, bool as_printed,
                         int digits, bool lists_proof_equations) {
  const RoundingSummary rounding = set_instance_policies(replay.instance, policies);
  const GilReleaseScope gil_release;
  Report report =
      make_check_report(check_claims(replay, {claims,
                                              paper,
                                              algorithm,
                                              parse_parameter_values(parameter_texts),
                                              {as_printed, digits},
                                              lists_proof_equations,
                                              read_variables(Json::parse(variables_json))}));
  report.rounding.merge(rounding);
  return report;
}

}  // namespace

RoundingSummary set_instance_policies(Instance& instance, const nb::dict& arrays) {
  const Answer answer = parse_quantity_arrays(instance.game, arrays);
  for (const Player player : both_players) {
    if (answer.has(get_policy_quantity(player)))
      instance.policies[player] = answer.tables.at(get_policy_quantity(player));
  }
  return answer.rounding;
}

Choices parse_parameter_values(const StringMap& parameter_texts) {
  Choices parameter_values;
  for (const auto& [name, text] : parameter_texts) parameter_values.set_from_text(name, text);
  return parameter_values;
}

void bind_claims(Module& module) {
  Class<Claim>(module, "Claim")
      .def("__init__", [](Claim* self, const std::string& id,
                          const std::string& paper) { new (self) Claim(claim_named(id, paper)); })
      .def_static("from_function", make_python_claim);
  module.def("list_claims", [](const StringList& ids, const std::string& paper) {
    return make_claims_report(get_claims(ids, paper), !ids.empty());
  });

  module.def("get_parameter_names",
             [] { return map_elements(get_all_parameters(), std::mem_fn(&Parameter::name)); });
  module.def("check_claims", run_check_command);
}

}  // namespace nashcert::python
