/// @file
/// Declarations of a paper's numeric parameters, with validation, sampling and shrinking.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/instance.hpp"
#include "nashcert/proofs_checks/search_space.hpp"
#include "nashcert/support/random.hpp"

namespace nashcert {

/// The declaration of a number that a paper's claims or algorithms depend on. It defines the
/// command-line option, the Python keyword, the replay key, and how the search samples the number.
struct Parameter {
  /// The type of the values. A count is an integer.
  enum class Kind { count, count_or_infinity, number, positive_number };

  /// The name under which the value is specified and read, such as "eta".
  std::string name;
  /// The text of `--help`.
  std::string help;
  /// The type of the values.
  Kind kind = Kind::count;
  /// The inclusive lower bound. For a count, it defaults to 1.
  std::optional<Real> min_value;
  /// The inclusive upper bound. For a finite count, it defaults to 2^64 - 1.
  std::optional<Real> max_value;
  /// The default value. It is unset if the default depends on the game or on other parameters.
  std::optional<Real> usual;
  /// The only algorithm that reads the parameter, or empty if any may.
  std::string algorithm;
  /// The largest count that the search samples. A non-count is sampled between 1/4 and 4 times its
  /// default.
  size_t max_search_value = 16;
  /// If set, it replaces the built-in sampling. It returns nullopt to leave the parameter unset.
  std::function<std::optional<Real>(Random&, const SearchSpace&)> sampler;
  /// The values that the shrinker tries, simplest first. If empty, the shrinker bisects a `count`,
  /// leaves a `count_or_infinity` unchanged, and unsets a parameter of any other kind.
  Vector shrink_targets;
  /// Whether claims request the parameter as a variable, with a range that their hypotheses
  /// determine. A specified parameter value overrides that variable.
  bool is_variable = false;

  /// Tests a value without throwing a validation error.
  /// @param value The candidate value of this parameter.
  /// @return Whether `value` has the parameter's kind and lies within its bounds.
  bool is_in_range(const Real& value) const;
  /// Validates a value.
  /// @param value The value to validate.
  /// @throws InputError If `value` is not in range.
  void validate_value(const Real& value) const;
};

/// A list of parameter declarations.
using ParameterList = std::vector<Parameter>;

/// Returns the declaration of `seed`, which every paper has and which seeds an Experiment.
Parameter make_seed_parameter();

/// Returns the declaration of the step size `eta`, with Parameter::is_variable set.
Parameter make_step_size_parameter();
/// Returns the declaration of the entropy weight `tau`, with Parameter::is_variable set.
Parameter make_entropy_parameter();
/// Returns the declaration of the count `iterations`, with Parameter::is_variable set.
Parameter make_iterations_parameter();

/// Returns the declaration of `budget`, which multiplies the work limit of a paper that selects
/// unspecified iteration counts itself.
Parameter make_budget_parameter();

/// Validates parameter values. Undeclared names are ignored.
/// @param parameters The declarations.
/// @param choices The values to validate.
/// @throws InputError If a value is out of range.
void require_in_range(const ParameterList& parameters, const Choices& choices);

/// Converts the value of a count parameter to an integer.
/// @param value An exact integer in [0, 2^64).
/// @return The same number.
std::uint64_t to_count(const Real& value);

/// Samples parameter values for a random case.
/// @param random The random number generator.
/// @param space Supplies the limits of counts and the parameters to leave unset.
/// @param parameters The declarations.
/// @return The sampled values.
/// @throws InputError If `space.count_limits` has a zero limit or names no sampled count.
Choices generate_parameter_values(Random& random, const SearchSpace& space,
                                  const ParameterList& parameters);

/// Lists the shrink candidates of parameter values.
/// @param choices The current values.
/// @param parameters The declarations.
/// @return Copies of `choices` in which one parameter has a shrunk value or is unset.
std::vector<Choices> shrink_parameter_values(const Choices& choices,
                                             const ParameterList& parameters);

}  // namespace nashcert
