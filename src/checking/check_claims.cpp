// The command `check`: selects the claims, creates their experiments and summarises the parameters.

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "nashcert/proofs_checks/check.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

/// Returns the claims that `request` selects by id, paper and algorithm.
Claims select_claims(const CheckRequest& request) {
  Claims claims = request.claims.empty() ? get_paper_claims(request.paper) : request.claims;
  if (request.algorithm.empty()) return claims;
  std::vector<std::string> algorithms;
  for (const Claim& claim : claims) {
    if (!std::ranges::contains(algorithms, claim.algorithm)) algorithms.push_back(claim.algorithm);
    if (request.claims.empty() || claim.algorithm == request.algorithm) continue;
    throw InputError(
        fmt::format("claim {} concerns the algorithm {}, but --algorithm is {}; omit --algorithm",
                    claim.id, quote_text(claim.algorithm), quote_text(request.algorithm)));
  }
  std::erase_if(claims, [&](const Claim& claim) { return claim.algorithm != request.algorithm; });
  if (!claims.empty()) return claims;
  std::erase(algorithms, "");
  throw InputError(fmt::format(
      "algorithm: no claim concerns {}; {}", quote_unknown_name(request.algorithm, algorithms),
      algorithms.empty() ? "the selected claims specify no algorithm, so omit --algorithm"
                         : fmt::format("choose from {}", fmt::join(algorithms, ", "))));
}

bool may_read_parameter(const Claim& claim, const std::string& name) {
  return std::ranges::any_of(get_paper(claim.paper).parameters, [&](const Parameter& parameter) {
    return parameter.name == name &&
           (parameter.algorithm.empty() || parameter.algorithm == claim.algorithm ||
            claim.paper.empty());
  });
}

ParameterSummary summarise_parameters(Experiment& experiment, const Claims& claims) {
  const Paper& paper = experiment.paper();
  if (paper.summarise_parameters) return paper.summarise_parameters(experiment, claims);
  Choices used_values;
  for (const Parameter& parameter : paper.parameters) {
    if (parameter.usual || experiment.instance().choices.find(parameter.name))
      used_values.set(parameter.name, experiment.parameter(parameter.name));
  }
  return {
      {{"parameters", used_values}},
      fmt::format(
          "The claims of {} use {}.", paper.id,
          fmt::join(map_elements(used_values.to_text_pairs(),
                                 [](const auto& pair) { return pair.first + " = " + pair.second; }),
                    ", "))};
}

void merge_summary(ParameterSummary& merged_summary, const ParameterSummary& summary) {
  for (const auto& [key, choices] : summary.groups) {
    const auto match =
        std::ranges::find(merged_summary.groups, key, &std::pair<std::string, Choices>::first);
    (match == merged_summary.groups.end() ? merged_summary.groups.emplace_back(key, Choices())
                                          : *match)
        .second.update(choices);
  }
  merged_summary.description +=
      (merged_summary.description.empty() ? "" : " ") + summary.description;
}

/// Updates each parameter in `used_values` that every result overrides. The parameter is set to the
/// override if that is exact and equal in all `results`, and is erased otherwise.
void apply_parameter_overrides(const std::vector<ClaimResult>& results, Choices& used_values) {
  for (const auto& [name, value] : results[0].parameter_overrides) {
    bool is_overridden = true;
    bool is_shared = value.is_exact();
    for (const ClaimResult& result : results) {
      const std::optional<Real> override_value = result.parameter_overrides.find(name);
      is_overridden = is_overridden && override_value;
      is_shared = is_shared && surely_equal(override_value.value_or(0), value);
    }
    if (is_overridden) is_shared ? used_values.set(name, value) : used_values.erase(name);
  }
}

/// Throws InputError if a name in `parameter_values` is that of a variable that a claim requested.
void reject_variables_as_parameters(const Choices& parameter_values, const CheckResult& result) {
  for (const ClaimResult& claim_result : result.claims) {
    for (const Variable& variable : claim_result.finding.variables) {
      if (!parameter_values.find(variable.name)) continue;
      throw InputError(fmt::format(
          "{} is a variable of the claim {}, but was passed as a parameter; pass it in `variables`",
          quote_text(variable.name), claim_result.claim.id));
    }
  }
}

/// Handles each variable of `result.instance` that no claim requested: throws InputError if it is
/// in `specified_variables`, and otherwise adds a note. Does nothing if a claim is not applicable,
/// since that claim may have returned before requesting the variable.
void report_unused_variables(const Variables& specified_variables, CheckResult& result) {
  for (const Variable& variable : result.instance.variables) {
    if (std::ranges::any_of(result.claims, [&](const ClaimResult& claim_result) {
          return claim_result.finding.verdict == Verdict::not_applicable ||
                 std::ranges::contains(claim_result.finding.variables, variable.name,
                                       &Variable::name);
        })) {
      continue;
    }
    if (std::ranges::contains(specified_variables, variable.name, &Variable::name)) {
      throw InputError(
          fmt::format("variables: no selected claim requests the variable {}; expected only names "
                      "that a claim requests",
                      quote_text(variable.name)));
    }
    result.notes.push_back("No selected claim uses the variable " + quote_text(variable.name) +
                           ".");
  }
}

}  // namespace

std::vector<std::string> get_printed_versions(const Claims& claims) {
  std::vector<std::string> versions;
  for (const Claim& claim : claims) {
    const std::string& version = get_paper(claim.paper).printed_version;
    if (!version.empty() && !std::ranges::contains(versions, version)) versions.push_back(version);
  }
  return versions;
}

CheckResult check_claims(const Replay& replay, const CheckRequest& request) {
  const DefaultFloatScope float_scope;
  const bool is_replay = request.claims.empty() && request.paper.empty() &&
                         request.algorithm.empty() && !replay.claim.empty();
  const Claims claims = is_replay ? Claims{claim_named(replay.claim)} : select_claims(request);
  CheckResult result{replay.instance, request.options};
  if (claims.empty())
    throw InputError("paper " + quote_text(request.paper) + " has no claim; expected at least one");
  result.collapses_details = !request.lists_details && !is_replay && request.claims.empty();
  result.options.as_printed |= is_replay && replay.as_printed;
  with_error_context("replay: parameters",
                     [&] { require_declared_parameters(replay.instance.choices); });
  require_declared_parameters(request.parameter_values);
  result.instance.choices.update(request.parameter_values);
  for (const Variable& variable : request.variables)
    set_variable(result.instance.variables, variable);

  const auto experiments = std::make_shared<std::deque<Experiment>>();
  const auto get_experiment = [&](const Claim& claim) -> Experiment& {
    const Paper& paper = get_paper(claim.paper);
    const auto match = std::ranges::find_if(*experiments, [&](const Experiment& candidate) {
      return &candidate.paper() == &paper &&
             candidate.expected_objective() == claim.space.objective;
    });
    if (match != experiments->end()) return *match;
    Experiment& experiment =
        experiments->emplace_back(paper, result.instance, result.options.as_printed,
                                  result.options.digits, claim.space.objective);
    if (experiment.game().is_discounted() || !paper.summarise_parameters)
      merge_summary(result.parameters, summarise_parameters(experiment, claims));
    return experiment;
  };
  result.claims = tabulate(claims.size(), [&](size_t i) {
    report_progress("checking " + claims[i].id, i, claims.size());
    Experiment& experiment = get_experiment(claims[i]);
    return ClaimResult{claims[i], check(claims[i], experiment, result.options.digits),
                       get_parameter_overrides(claims[i], experiment)};
  });

  report_unused_variables(request.variables, result);
  const auto is_input_used = [&](bool UsedInputs::* input_flag) {
    return std::ranges::any_of(result.claims, [&](const ClaimResult& claim_result) {
      return claim_result.finding.used_inputs.*input_flag;
    });
  };
  if (!is_input_used(&UsedInputs::parameters)) {
    reject_variables_as_parameters(request.parameter_values, result);
    if (!is_input_used(&UsedInputs::policies) && !is_input_used(&UsedInputs::value))
      result.parameters.description.clear();
  }
  for (const Experiment& experiment : *experiments) {
    const std::string prefix = experiments->size() > 1 ? "For " + experiment.paper().id + ": " : "";
    for (const std::string& note : experiment.notes()) result.notes.push_back(prefix + note);
  }
  if (result.options.as_printed) result.notes.append_range(get_printed_versions(claims));
  for (const auto& [name, value] : request.parameter_values) {
    if (std::ranges::none_of(claims,
                             [&](const Claim& claim) { return may_read_parameter(claim, name); }))
      result.notes.push_back("No selected claim uses the parameter " + name + ".");
  }
  if (!result.parameters.groups.empty())
    apply_parameter_overrides(result.claims, result.parameters.groups[0].second);
  result.make_figures = [experiments] {
    std::vector<Figures> figures;
    for (Experiment& experiment : *experiments) {
      if (experiment.paper().make_figures && experiment.game().is_discounted())
        figures.push_back(experiment.paper().make_figures(experiment));
    }
    return figures;
  };
  return result;
}

}  // namespace nashcert
