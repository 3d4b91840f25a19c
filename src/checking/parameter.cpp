#include "nashcert/proofs_checks/parameter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "nashcert/number/format.hpp"
#include "nashcert/proofs_checks/shrinking.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

using Kind = Parameter::Kind;

bool is_count(const Parameter& parameter) { return parameter.kind <= Kind::count_or_infinity; }

std::optional<Real> get_min_value(const Parameter& parameter) {
  return is_count(parameter) ? parameter.min_value.value_or(1) : parameter.min_value;
}

/// Returns the constraint that `value` violates, such as "positive", or nullopt if there is none.
std::optional<std::string> find_violated_constraint(const Parameter& parameter, const Real& value) {
  if (value.is_infinite()) {
    return parameter.kind == Kind::count_or_infinity ? std::nullopt
                                                     : std::optional<std::string>("finite");
  }
  if (parameter.kind == Kind::positive_number && !surely_less(0, value)) return "positive";
  if (is_count(parameter) && value.to_fraction().denominator != 1) return "an integer";
  const std::optional<Real> min_value = get_min_value(parameter);
  const std::optional<Real> max_value =
      is_count(parameter) ? parameter.max_value.value_or(UINT64_MAX) : parameter.max_value;
  const bool is_too_small = min_value && surely_less(value, *min_value);
  const bool is_too_large = max_value && surely_less(*max_value, value);
  const auto format_bound = [](const Real& bound) {
    return format_exact_fraction(bound.to_fraction());
  };
  if (min_value && parameter.max_value && (is_too_small || is_too_large))
    return "between " + format_bound(*min_value) + " and " + format_bound(*parameter.max_value);
  if (min_value && is_too_small) return "at least " + format_bound(*min_value);
  if (max_value && is_too_large) return "at most " + format_bound(*max_value);
  return std::nullopt;
}

/// Samples a count in [1, max_count], roughly log-uniformly with extra weight at both bounds.
size_t sample_count_value(Random& random, size_t max_count) {
  if (random.draw_one_in(4)) return 1;
  if (random.draw_one_in(3))
    return max_count / 2 + 1 + random.draw_index(max_count - max_count / 2);
  return 1 + random.draw_index(
                 std::min(max_count, size_t{2} << random.draw_index(std::bit_width(max_count))));
}

std::optional<Real> sample_parameter(const Parameter& parameter, Random& random,
                                     const SearchSpace& space) {
  if (parameter.is_variable) return std::nullopt;
  if (parameter.sampler) return parameter.sampler(random, space);
  if (!is_count(parameter))
    return parameter.usual.value_or(1) * ratio(random.draw_element({1, 2, 4, 8, 16}), 4);
  const auto count_limit = space.count_limits.find(parameter.name);
  return sample_count_value(random, count_limit == space.count_limits.end()
                                        ? parameter.max_search_value
                                        : count_limit->second);
}

/// Lists the shrink candidates of `value`. The candidate nullopt means that the parameter is unset.
std::vector<std::optional<Real>> shrink_parameter_value(const Parameter& parameter,
                                                        const Real& value) {
  if (!parameter.shrink_targets.empty()) {
    const Vector targets = get_preceding_targets(value, parameter.shrink_targets);
    return {targets.begin(), targets.end()};
  }
  if (!is_count(parameter)) return {std::nullopt};
  std::vector<std::optional<Real>> candidates;
  if (parameter.kind == Kind::count_or_infinity) return candidates;
  // For a count above 1000, the decrement must exceed 1/32 of the count, since each candidate
  // requires a long run.
  const std::uint64_t min_decrement = to_count(value) > 1000 ? to_count(value) / 32 : 0;
  for (auto decrement = to_count(value - get_min_value(parameter).value_or(1));
       decrement > min_decrement; decrement /= 2)
    candidates.emplace_back(value - decrement);
  return candidates;
}

}  // namespace

bool Parameter::is_in_range(const Real& value) const {
  return !find_violated_constraint(*this, value);
}

void Parameter::validate_value(const Real& value) const {
  if (const auto constraint = find_violated_constraint(*this, value)) {
    throw InputError(name + " must be " + *constraint + ", not " + format_lossless_number(value));
  }
}

Parameter make_seed_parameter() {
  return {
      .name = "seed",
      .help = "The seed of the random number generator",
      .min_value = 0,
      .usual = 0,
      .sampler = [](Random& random, const SearchSpace&) { return Real(random.draw_index(1000)); },
      .shrink_targets = {0}};
}

Parameter make_step_size_parameter() {
  return {.name = "eta",
          .help = "The step size eta of the algorithm",
          .kind = Kind::positive_number,
          .is_variable = true};
}

Parameter make_entropy_parameter() {
  return {.name = "tau",
          .help = "The weight tau of the entropy regulariser",
          .kind = Kind::positive_number,
          .is_variable = true};
}

Parameter make_iterations_parameter() {
  return {
      .name = "iterations",
      .help = "The number of iterations of a paper's algorithm (the command run defaults to 100)",
      .max_value = limits::steps,
      .is_variable = true};
}

Parameter make_budget_parameter() {
  return {.name = "budget",
          .help = "The factor that multiplies the work limit, to allow longer runs (default 1)",
          .kind = Kind::positive_number,
          .max_value = 1'000'000,
          .sampler = [](Random&, const SearchSpace& space) {
            return space.unset_parameters.empty() ? std::nullopt
                                                  : std::optional(ratio(1, space.cases_per_budget));
          }};
}

void require_in_range(const ParameterList& parameters, const Choices& choices) {
  for (const Parameter& parameter : parameters) {
    if (const std::optional<Real> value = choices.find(parameter.name))
      parameter.validate_value(*value);
  }
}

std::uint64_t to_count(const Real& value) {
  return fmpz_get_ui(value.to_fraction().numerator.raw());
}

Choices generate_parameter_values(Random& random, const SearchSpace& space,
                                  const ParameterList& parameters) {
  for (const auto& [name, max_count] : space.count_limits) {
    const auto declaration = std::ranges::find(parameters, name, &Parameter::name);
    if (declaration == parameters.end() || !is_count(*declaration) || declaration->sampler) {
      throw InputError(
          fmt::format("count_limits: the parameter {} {}; expected a declared count parameter "
                      "without a sampler",
                      quote_text(name),
                      declaration == parameters.end() ? "is not declared"
                      : declaration->sampler          ? "has a sampler"
                                                      : "is not a count"));
    }
    if (max_count == 0)
      throw InputError("count_limits: the limit of " + quote_text(name) +
                       " must be positive, not 0");
  }
  Choices choices;
  for (const Parameter& parameter : parameters) {
    const std::optional<Real> value = sample_parameter(parameter, random, space);
    if (value && parameter.is_in_range(*value)) choices.set(parameter.name, *value);
  }
  // One case in 8 keeps its sampled counts, since bounds are often tightest on short runs.
  if (space.unset_parameters.empty() || random.draw_one_in(8)) return choices;
  for (const std::string& name : space.unset_parameters) choices.erase(name);
  return choices;
}

std::vector<Choices> shrink_parameter_values(const Choices& choices,
                                             const ParameterList& parameters) {
  std::vector<Choices> candidates;
  for (const Parameter& parameter : parameters) {
    const std::optional<Real> value = choices.find(parameter.name);
    if (!value) continue;
    for (const std::optional<Real>& simpler_value : shrink_parameter_value(parameter, *value)) {
      Choices& candidate = candidates.emplace_back(choices);
      simpler_value ? candidate.set(parameter.name, *simpler_value)
                    : candidate.erase(parameter.name);
    }
  }
  return candidates;
}

}  // namespace nashcert
