// The variables and assumptions of Experiment.

#include <fmt/format.h>

#include <algorithm>

#include "nashcert/number/format.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/proofs_checks/paper.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

using VariableKind = Variable::Kind;

std::uint64_t derive_variable_seed(std::uint64_t seed, std::string_view name) {
  for (const char character : name)
    seed = Random::derive_seed(seed, static_cast<unsigned char>(character));
  return seed;
}

/// Returns `bound` if it is exact, and otherwise a rational that is rounded into the range. `sign`
/// is 1 for a lower bound and -1 for an upper bound.
Real round_bound_inward(const Real& bound, int sign) {
  if (bound.is_infinite())
    throw InputError(fmt::format("the {} bound of a variable must be finite; got {}",
                                 sign > 0 ? "lower" : "upper", format_certified_digits(bound)));
  if (bound.is_exact()) return bound;
  const Integer scale = Integer::power_of_ten(12 + estimate_integer_digits(1 / abs(bound).upper()));
  return sign * ratio((sign * bound).ceil_scaled(scale), scale);
}

/// Samples normalised coordinates in [0, 1] with the shape of `variable`. Policies and vectors
/// favour the bounds, and reals favour the bounds and coordinates near 0.
Table sample_coordinates(Random& random, const Variable& variable) {
  const bool is_extreme = random.draw_one_in(2);
  return map_elements(variable.rows, [&](const Vector& row) {
    if (variable.kind == VariableKind::policy) {
      return is_extreme ? make_unit_vector(row.size(), random.draw_index(row.size()))
                        : generate_distribution(random, row.size(), false);
    }
    return map_elements(row, [&](const Real&) -> Real {
      if (variable.kind == VariableKind::vector && is_extreme) return random.draw_index(2);
      if (variable.kind != VariableKind::real || random.draw_one_in(2))
        return ratio(random.draw_integer(1, 99), 100);
      if (random.draw_one_in(2)) return variable.low.is_zero() ? 1 : random.draw_index(2);
      return random.draw_integer(1, 9) *
             negative_power_of_ten(static_cast<int>(random.draw_integer(1, 4)));
    });
  });
}

/// Maps normalised `coordinates` to the range and shape of `variable`. Missing rows and vector
/// entries repeat cyclically, and a policy's missing entries get the minimum probability.
Table map_coordinates_to_range(const Table& coordinates, const Variable& variable) {
  return tabulate(variable.rows.size(), [&](size_t s) {
    const Vector& row = coordinates[s % coordinates.size()];
    const size_t size = variable.rows[s].size();
    if (variable.kind == VariableKind::policy) {
      const Real min_probability = variable.is_positive ? negative_power_of_ten(4) : 0;
      const Vector p = tabulate(size, [&](size_t i) {
        return i < row.size() && !row[i].is_zero() ? row[i] : min_probability;
      });
      return sum(p).is_zero() ? make_uniform_distribution(size) : (1 / sum(p)) * p;
    }
    return tabulate(size, [&](size_t i) {
      const Real coordinate = row.empty() ? 0 : row[i % row.size()];
      const Real range_width = variable.high - variable.low;
      if (variable.kind != VariableKind::integer) return variable.low + coordinate * range_width;
      return min(variable.low + (coordinate * (range_width + 1)).floor_scaled(1), variable.high);
    });
  });
}

/// Throws InputError if `rows` has the wrong kind for `variable`, and AssumptionViolated if it has
/// the wrong shape or range. The latter's text states the assumption and omits the values, since it
/// is a key of SearchStatistics::discard_counts.
void validate_variable_rows(const Table& rows, const Variable& variable) {
  const std::string variable_label = "the variable " + quote_text(variable.name);
  if (!std::ranges::equal(rows, variable.rows, {}, &Vector::size, &Vector::size))
    throw AssumptionViolated(variable_label + " has the shape that the claim requests");
  for (const Vector& row : rows) {
    if (variable.kind == VariableKind::policy &&
        (!surely_equal(sum(row), 1) || surely_less(min_of(row), 0)))
      throw InputError(
          fmt::format("each row of {} must be non-negative and sum to 1; got minimum {} and sum {}",
                      variable_label, format_certified_digits(min_of(row)),
                      format_certified_digits(sum(row), 20)));
    for (const Real& x : row) {
      if (variable.kind == VariableKind::integer && x.to_fraction().denominator != 1)
        throw InputError(variable_label + " must be an integer, not " + format_certified_digits(x));
      if (variable.is_positive && x.is_zero())
        throw AssumptionViolated(variable_label + " is positive");
      if (surely_less(x, variable.low) || surely_less(variable.high, x))
        throw AssumptionViolated(variable_label + " is in its range");
    }
  }
}

}  // namespace

const Table& Experiment::request_variable(Variable variable) {
  const auto declaration = std::ranges::find(paper_.parameters, variable.name, &Parameter::name);
  if (const std::optional<Real> specified_value = instance_.choices.find(variable.name);
      specified_value && declaration != paper_.parameters.end() && declaration->is_variable) {
    variable.rows = {{variable.low = variable.high = *specified_value}};
    set_variable(requested_variables_, variable);
    return std::ranges::find(requested_variables_, variable.name, &Variable::name)->rows;
  }
  if (surely_less(variable.high, variable.low))
    throw AssumptionViolated("the range of " + quote_text(variable.name) + " is not empty");
  auto match = std::ranges::find(requested_variables_, variable.name, &Variable::name);
  const bool is_new = match == requested_variables_.end();
  if (is_new) match = std::ranges::find(instance_.variables, variable.name, &Variable::name);
  const bool has_value = !is_new || match != instance_.variables.end();
  if (has_value && !match->is_normalised) {
    validate_variable_rows(match->rows, variable);
    variable.rows = match->rows;
  } else {
    Random random(derive_variable_seed(get_count_parameter("seed"), variable.name));
    variable.rows = map_coordinates_to_range(
        has_value ? match->rows : sample_coordinates(random, variable), variable);
  }
  return (is_new ? requested_variables_.emplace_back(std::move(variable)) : *match).rows;
}

Real Experiment::real(const std::string& name, const Real& low, const Real& high) {
  return request_variable({name,
                           VariableKind::real,
                           {Vector(1)},
                           round_bound_inward(low, 1),
                           round_bound_inward(high, -1)})[0][0];
}

long Experiment::integer(const std::string& name, long low, long high) {
  const Real value = request_variable({name, VariableKind::integer, {Vector(1)}, low, high})[0][0];
  return fmpz_get_si(value.to_fraction().numerator.raw());
}

Vector Experiment::vector(const std::string& name, size_t size, const Real& low, const Real& high) {
  if (size > limits::states) {
    throw InputError(fmt::format("the variable {} may have at most {} entries, not {}",
                                 quote_text(name), limits::states, size));
  }
  return request_variable({name,
                           VariableKind::vector,
                           {Vector(size)},
                           round_bound_inward(low, 1),
                           round_bound_inward(high, -1)})[0];
}

Policy Experiment::policy(const std::string& name, Player player, bool is_positive) {
  return request_variable(
      {name, VariableKind::policy, make_uniform_policy(game(), player), 0, 1, player, is_positive});
}

void Experiment::discard_if_on_boundary() const {
  if (game().gamma().is_zero()) throw AssumptionViolated("the claim is defined at discount 0");
  for (const Variable& variable : requested_variables_) {
    if (variable.kind == VariableKind::integer) continue;
    const bool is_policy = variable.kind == VariableKind::policy;
    if (std::ranges::any_of(flatten_table(variable.rows), [&](const Real& x) {
          return surely_equal(x, variable.low) || (!is_policy && surely_equal(x, variable.high));
        })) {
      throw AssumptionViolated("the claim is defined where a variable equals a bound of its range");
    }
  }
}

void Experiment::assume(Truth condition, const std::string& description) {
  if (condition == Truth::unknown)
    throw TooWide(
        fmt::format("the enclosures at {} bits are too wide to decide the assumption that {}",
                    working_bits(), description));
  if (condition == Truth::no) throw AssumptionViolated(description);
}

}  // namespace nashcert
