#include "nashcert/zhao/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "nashcert/algorithms/bounds.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/zhao/work.hpp"

namespace nashcert {
namespace {

void assign_field(auto& field, const Real& value) { field = value; }
void assign_field(size_t& field, const Real& value) { field = to_count(value); }
void assign_field(Samples& field, const Real& value) {
  field = value.is_infinite() ? Samples() : to_count(value);
}

std::optional<Real> get_field_value(const auto& field) { return field; }
std::optional<Real> get_field_value(const Samples& field) {
  return field ? Real(*field) : Real::infinity();
}

bool is_used_by_algorithm(const Parameter& declaration, Algorithm algorithm) {
  return declaration.algorithm.empty() || declaration.algorithm == get_name(algorithm);
}

std::string format_sample_count(const Samples& samples) {
  return samples ? std::to_string(*samples) : "inf";
}

}  // namespace

const ParameterList& get_declared_parameters() {
  static const ParameterList declarations =
      map_elements(get_parameter_fields(), std::mem_fn(&ParameterField::declaration));
  return declarations;
}

Parameters Parameters::make_defaults(const Game& game, Algorithm algorithm) {
  constexpr size_t large_game_nonzero_count = 4'000;
  Parameters defaults;
  // The enclosures lose about log10(L) digits per natural gradient step, so a large L reduces T.
  if (game.nonzero_count() > large_game_nonzero_count ||
      surely_less(1'000'000, game.effective_horizon())) {
    defaults = {.outer = 3, .steps = 20, .greedy_steps = 100};
  }
  if (!is_float64_sufficient(game)) defaults = {.outer = 2, .steps = 2, .greedy_steps = 20};
  if (algorithm == Algorithm::online) defaults.greedy_steps = defaults.steps;
  return defaults;
}

Parameters Parameters::with_values(const Choices& values) const {
  require_in_range(get_declared_parameters(), values);
  Parameters result = *this;
  for (const ParameterField& field : get_parameter_fields()) {
    const std::optional<Real> value = values.find(field.declaration.name);
    if (value) std::visit([&](auto member) { assign_field(result.*member, *value); }, field.member);
  }
  // N' defaults to a specified N, and an unspecified N is infinite if N' is.
  if (!values.find("greedy_samples") && values.find("samples"))
    result.greedy_samples = result.samples;
  if (!values.find("samples") && !result.greedy_samples) result.samples.reset();
  if (result.samples.has_value() != result.greedy_samples.has_value()) {
    throw InputError(fmt::format(
        "samples ({}) and greedy-samples ({}) must both be finite, or both be inf",
        format_sample_count(result.samples), format_sample_count(result.greedy_samples)));
  }
  return result;
}

Choices Parameters::to_values(std::optional<Algorithm> algorithm) const {
  Choices values;
  for (const auto& [member, declaration] : get_parameter_fields()) {
    const std::optional<Real> value = std::visit(
        [&](auto member_pointer) { return get_field_value(this->*member_pointer); }, member);
    if (value && (!algorithm || is_used_by_algorithm(declaration, *algorithm)))
      values.set(declaration.name, *value);
  }
  return values;
}

void require_algorithm_parameters(Algorithm algorithm, const Choices& values) {
  const ParameterList& declarations = get_declared_parameters();
  for (const auto& [name, value] : values) {
    const auto declaration = std::ranges::find(declarations, name, &Parameter::name);
    if (declaration == declarations.end()) {
      throw InputError(
          fmt::format("unknown parameter {}; expected one of {}", quote_text(name),
                      fmt::join(map_elements(declarations, std::mem_fn(&Parameter::name)), ", ")));
    }
    if (is_used_by_algorithm(*declaration, algorithm)) continue;
    throw InputError(fmt::format(
        "the {} algorithm has no parameter {} (got {}); omit it, or choose --algorithm {}",
        get_name(algorithm), name, format_certified_digits(value), declaration->algorithm));
  }
}

Real step_size(const Game& game, const Parameters& parameters) {
  if (parameters.eta) return *parameters.eta;
  const Integer multiple =
      (compute_theorem_1_min_step_size(game) * game.effective_horizon()).ceil_scaled(1);
  return (1 - game.gamma()) * std::max<Integer>(multiple, 1);
}

Real get_entropy_step_size(const Game& game, const Parameters& parameters) {
  return parameters.eta.value_or((1 - game.gamma()) / parameters.tau);
}

}  // namespace nashcert
