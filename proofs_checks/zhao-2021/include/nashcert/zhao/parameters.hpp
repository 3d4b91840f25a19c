#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "nashcert/proofs_checks/parameter.hpp"
#include "nashcert/support/limits.hpp"
#include "nashcert/zhao/errata.hpp"

/// @file
/// The parameters of Algorithms 1 to 4. To add one, add a member to Parameters and an entry to
/// get_parameter_fields.

namespace nashcert {

/// A sample count. An empty value denotes the limit of infinitely many samples.
using Samples = std::optional<std::uint64_t>;

/// The parameters of a run of Algorithm 1 or 3.
struct Parameters {
  size_t outer = 5;            ///< K, the number of outer steps.
  size_t steps = 50;           ///< T, the number of natural gradient steps per outer step.
  size_t greedy_steps = 1000;  ///< T', the number of rounds per greedy step.
  /// The step size of natural gradient. If it is empty, step_size, get_entropy_step_size or
  /// OnlineConstants supplies the algorithm's default.
  std::optional<Real> eta;
  Real tau = ratio(1, 10);        ///< The entropy weight.
  Real radius = 1;                ///< W, the bound on `||w||` in the online algorithms.
  Samples samples = 1000;         ///< N, the number of samples per step of Algorithm 3.
  Samples greedy_samples = 1000;  ///< N', the number of samples per step of Algorithm 4.
  size_t seed = 0;                ///< The seed of the random samples.
  std::optional<Real> budget;     ///< A multiplier of the work budget; 1 if empty.

  /// Returns the default parameters, with smaller counts if `game` has over 4,000 nonzero entries
  /// or L > 1e6.
  /// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
  /// @param algorithm For Algorithm::online, T' defaults to T.
  /// @return Parameters with K <= 5, T <= 50 and T' <= 1000.
  static Parameters make_defaults(const Game& game, Algorithm algorithm);

  /// Returns a copy with some parameters replaced. If `values` has N but not N', then N' = N. If N'
  /// is infinite and `values` lacks N, then N is infinite too.
  /// @param values Parameter values by name.
  /// @return The modified copy.
  /// @throws InputError If a value is out of range, or exactly one of N and N' is infinite.
  Parameters with_values(const Choices& values) const;

  /// Converts the members to a list by name, omitting `eta` and `budget` if they are empty.
  /// @param algorithm If set, only the parameters that this algorithm uses are listed.
  /// @return Parameter values by name.
  Choices to_values(std::optional<Algorithm> algorithm = {}) const;
};

/// The binding of a declared parameter to a member of Parameters.
struct ParameterField {
  /// The member that stores the value.
  std::variant<size_t Parameters::*, Real Parameters::*, std::optional<Real> Parameters::*,
               Samples Parameters::*>
      member;
  /// The name, range, help text and sampler.
  Parameter declaration;
};

/// Returns the table of all members of Parameters with their declarations.
inline const std::vector<ParameterField>& get_parameter_fields() {
  using enum Parameter::Kind;
  using OptionalReal = std::optional<Real>;
  static const std::vector<ParameterField> fields{
      {&Parameters::outer,
       {.name = "outer",
        .help = "The number K of outer iterations (in zhao-2021's algorithms)",
        .max_value = limits::steps,
        .max_search_value = 4}},
      {&Parameters::steps,
       {.name = "steps",
        .help = "The number T of natural policy gradient steps per outer iteration",
        .max_value = limits::steps}},
      {&Parameters::greedy_steps,
       {.name = "greedy_steps",
        .help = "The number T' of self-play steps per outer iteration. These steps compute the max "
                "policy",
        .max_value = limits::rounds}},
      {&Parameters::eta,
       {.name = "eta",
        .help = "The step size eta of the policy updates (the default depends on the algorithm and "
                "the game)",
        .kind = positive_number,
        .sampler =
            [](Random& random, const SearchSpace&) {
              return random.draw_one_in(2) ? ratio(random.draw_element({1, 10, 100, 400}), 100)
                                           : OptionalReal();
            }}},
      {&Parameters::tau,
       {.name = "tau",
        .help = "The weight tau of the entropy term in a regularised algorithm",
        .kind = positive_number,
        .usual = Parameters().tau,
        .algorithm = "entropy",
        .sampler =
            [](Random& random, const SearchSpace&) {
              return ratio(1, random.draw_element({1, 4, 10, 100}));
            },
        .shrink_targets = {1, ratio(1, 4)}}},
      {&Parameters::radius,
       {.name = "radius",
        .help = "The bound W on the norm of an update direction of the online algorithm",
        .kind = number,
        .min_value = 0,
        .usual = Parameters().radius,
        .algorithm = "online",
        .sampler =
            [](Random& random, const SearchSpace& space) {
              return space.has_features ? ratio(random.draw_element({1, 2, 4, 4, 16}), 4)
                                        : OptionalReal();
            },
        .shrink_targets = {1, ratio(1, 4)}}},
      {&Parameters::samples,
       {.name = "samples",
        .help = "The number N of samples per NPG step of the online algorithm (inf uses exact "
                "expectations)",
        .kind = count_or_infinity,
        .algorithm = "online",
        .sampler = [](Random& random, const SearchSpace& space) -> OptionalReal {
          if (!space.has_features) return {};
          return random.draw_one_in(3) ? random.draw_element({1, 4, 32}) : Real::infinity();
        }}},
      {&Parameters::greedy_samples,
       {.name = "greedy_samples",
        .help = "The number N' of samples per self-play step of the online algorithm (the default "
                "is the value of --samples)",
        .kind = count_or_infinity,
        .algorithm = "online",
        .sampler = [](Random&, const SearchSpace&) { return OptionalReal(); }}},
      {&Parameters::seed, make_seed_parameter()},
      {&Parameters::budget, make_budget_parameter()}};
  return fields;
}

/// Returns the `declaration` of each entry of get_parameter_fields.
const ParameterList& get_declared_parameters();

/// Checks that an algorithm uses every parameter in a list.
/// @param algorithm The algorithm that will run.
/// @param values Parameter values by name.
/// @throws InputError If a name is unknown or belongs to a different algorithm.
void require_algorithm_parameters(Algorithm algorithm, const Choices& values);

/// Returns the step size eta of Algorithm 1.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param parameters The source of an explicit eta.
/// @return `parameters.eta`, or else the smallest positive multiple of 1 - gamma that Theorem 1
/// allows.
Real step_size(const Game& game, const Parameters& parameters);

/// Returns the step size eta of Algorithm 1 with entropy regularisation.
/// @param game A non-terminating game with rewards in [0, 1] (see PaperForm).
/// @param parameters The source of tau and of an explicit eta.
/// @return `parameters.eta`, or else (1 - gamma) / tau, which Lemma 12 requires.
Real get_entropy_step_size(const Game& game, const Parameters& parameters);

}  // namespace nashcert
