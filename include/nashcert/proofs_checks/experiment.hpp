/// @file
/// The input of a claim's check: an instance in the paper's form, its variables and a cache.

#pragma once

#include <any>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <typeindex>
#include <vector>

#include "nashcert/game/instance.hpp"
#include "nashcert/population/concentrability.hpp"
#include "nashcert/proofs_checks/probe.hpp"
#include "nashcert/support/random.hpp"

namespace nashcert {

struct Paper;

/// An instance transformed by Paper::recast, with a cache of the quantities that the paper's claims
/// share. Each quantity is computed on first use, with guard digits.
class Experiment {
 public:
  /// Validates the parameter values, and applies Paper::recast if the game is discounted.
  /// @param paper The paper, which must outlive the experiment.
  /// @param instance The game, parameter values, policies, value and variables.
  /// @param as_printed Whether claims check their printed form.
  /// @param digits The requested number of decimal places.
  /// @param expected_objective The objective of the claims. If it is `discounted`, a game with a
  /// discounted equivalent is replaced by it.
  /// @throws InputError If a parameter value is out of range.
  Experiment(const Paper& paper, const Instance& instance, bool as_printed, int digits,
             Objective expected_objective = Objective::discounted);

  /// Returns the objective of the claims.
  Objective expected_objective() const { return expected_objective_; }

  /// Returns the paper whose setting is used.
  const Paper& paper() const { return paper_; }
  /// Returns the instance after Paper::recast.
  const Instance& instance() const { return instance_; }
  /// Returns the game after Paper::recast.
  const Game& game() const { return instance_.game; }
  /// Returns one sentence for each change that was made to the input instance.
  const std::vector<std::string>& notes() const { return notes_; }
  /// Returns whether claims are checked as the paper prints them, without corrections.
  bool as_printed() const { return as_printed_; }
  /// Returns whether the start distribution Game::sigma is positive at every state.
  bool has_positive_sigma() const { return has_positive_sigma_; }

  /// Reads one of the paper's parameters.
  /// @param name The parameter's name.
  /// @return The specified value, or else the default.
  /// @throws InputError If `name` is undeclared, or has neither a value nor a default.
  Real parameter(std::string_view name) const;
  /// Reads one of the paper's integer parameters.
  /// @param name The name of a parameter whose value is a finite count.
  /// @return The specified value, or else the default.
  /// @throws InputError If `name` is undeclared, or has neither a value nor a default.
  size_t get_count_parameter(std::string_view name) const;
  /// Reads a parameter, and records it in used_parameters().
  /// @param name The parameter's name.
  /// @param default_value The value to use if none is specified.
  /// @return The specified value, or else `default_value`.
  Real get_parameter_or(const std::string& name, const Real& default_value);
  /// Returns the values that get_parameter_or has returned.
  const Choices& used_parameters() const { return used_parameters_; }

  /// Requests a real variable. Its value is read from the instance if present, and is otherwise
  /// sampled. The counterexample search varies it.
  /// @param name The variable's name.
  /// @param low The inclusive lower bound.
  /// @param high The inclusive upper bound.
  /// @return An exact value in [low, high].
  /// @throws AssumptionViolated If the range is empty or excludes the instance's value.
  /// @throws InputError If a bound is infinite.
  Real real(const std::string& name, const Real& low, const Real& high);
  /// Requests an integer variable.
  /// @param name The variable's name.
  /// @param low The inclusive lower bound.
  /// @param high The inclusive upper bound.
  /// @return A value in [low, high].
  /// @throws AssumptionViolated If the range is empty or excludes the instance's value.
  /// @throws InputError If the instance's value is not an integer.
  long integer(const std::string& name, long low, long high);
  /// Requests a vector variable.
  /// @param name The variable's name.
  /// @param size The number of entries.
  /// @param low The inclusive lower bound of each entry.
  /// @param high The inclusive upper bound of each entry.
  /// @return Exact values in [low, high].
  /// @throws AssumptionViolated If the range is empty, or the instance's value has an entry outside
  /// it or a length other than `size`.
  /// @throws InputError If a bound is infinite, or `size` exceeds limits::states.
  Vector vector(const std::string& name, size_t size, const Real& low, const Real& high);
  /// Requests a policy variable.
  /// @param name The variable's name.
  /// @param player The policy's player.
  /// @param is_positive Whether every probability must be positive.
  /// @return An exact policy.
  /// @throws AssumptionViolated If the instance's value has the wrong shape or a forbidden zero.
  /// @throws InputError If a row of the instance's value is not a distribution.
  Policy policy(const std::string& name, Player player, bool is_positive = false);
  /// Returns the variables requested since clear_variables(), with their ranges.
  const Variables& variables() const { return requested_variables_; }
  /// Clears the list that variables() returns.
  void clear_variables() { requested_variables_.clear(); }
  /// Discards a case on the boundary of the search space, where a claim's formula may be undefined.
  /// @throws AssumptionViolated If the discount is 0 or a non-integer variable is at a bound.
  void discard_if_on_boundary() const;

  /// States a hypothesis of the claim.
  /// @param condition Whether the hypothesis holds.
  /// @param description The hypothesis, as reports print it.
  /// @throws AssumptionViolated If `condition` is false, which discards the case.
  /// @throws TooWide If `condition` is unknown.
  static void assume(Truth condition, const std::string& description);
  /// States a hypothesis of the claim that is decided exactly.
  /// @param condition Whether the hypothesis holds.
  /// @param description The hypothesis, as reports print it.
  /// @throws AssumptionViolated If `condition` is false, which discards the case.
  static void assume(bool condition, const std::string& description) {
    assume(condition ? Truth::yes : Truth::no, description);
  }

  /// Returns a policy of the instance.
  /// @param player The player whose policy is returned.
  /// @return The instance's policy for `player`, or the uniform policy if it has none.
  Policy get_input_policy(Player player) const;
  /// Returns a new generator seeded with the parameter `seed`, so each call repeats the sequence.
  Random make_random_generator() const { return Random(get_count_parameter("seed")); }
  /// Scales a repetition count in inverse proportion to the size of the game.
  /// @param count The count for a game with at most 150 nonzeros.
  /// @return `count * 150 / game().nonzero_count()`, clamped to [1, count].
  size_t scale_count_to_game_size(size_t count) const;

  /// Sets the accuracy target of all enclosures, and resets is_at_work_limit().
  /// @param level The number of times that the initial digit count is doubled.
  /// @return The new digits(), which is capped at limits::working_digits.
  int set_precision_level(int level);
  /// Returns the accuracy target in decimal places.
  int digits() const { return digits_; }
  /// Returns whether a quantity used at this level reached a work limit, so that more digits would
  /// not narrow its enclosure.
  bool is_at_work_limit() const { return is_at_work_limit_; }

  /// Returns an enclosure of `V*`, the value of the game at each state.
  const Vector& optimal_value();
  /// Returns the concentrability coefficients for the start distribution Game::rho. Game::sigma
  /// must be positive at every state.
  const Concentrability& concentrability();
  /// Returns the concentrability coefficients for the start distribution Game::sigma, which must be
  /// positive at every state.
  const Concentrability& concentrability_from_sigma();

  /// Returns the rational max policies on which claims are checked.
  /// @param algorithm The algorithm name that is passed to Paper::propose_policies.
  /// @return The instance's max policy if it has any policy, or else the result of
  /// Paper::propose_policies, or random policies if that function is null.
  /// @throws NotApplicable If the game is not discounted.
  const std::deque<Opponent>& opponents(const std::string& algorithm = {});
  /// Returns the rational policy pairs on which claims are checked.
  /// @param algorithm The algorithm name that is passed to Paper::propose_policies.
  /// @return The instance's policies if it has any, or else the result of Paper::propose_policies,
  /// or random policies if that function is null.
  /// @throws InputError If the instance's min policy has a zero probability.
  /// @throws NotApplicable If the game is not discounted.
  const std::deque<Probe>& probes(const std::string& algorithm = {});
  /// Returns the rational value functions on which claims are checked: the instance's if it has
  /// one, or else the result of Paper::propose_values, or random ones if that function is null or
  /// the game is not discounted.
  const std::vector<ProbeValue>& values();
  /// Returns one rational policy pair. Unlike probes(), it supports every objective.
  PerPlayer<Policy> get_policy_pair();

  /// Computes a quantity once for each precision level, so that claims can share it.
  /// @param variant The part of the cache key that distinguishes calls of one lambda with different
  /// captures.
  /// @param compute The computation, whose type is part of the cache key. While it throws TooWide,
  /// it is repeated with more working bits for the same digits().
  /// @return A reference that is valid for the lifetime of the experiment.
  /// @throws LimitError If `compute` throws TooWide at the precision limit.
  template <class Compute>
  const auto& cached(const std::string& variant, const Compute& compute) {
    std::any& slot = cache_[{digits_, typeid(Compute), variant}];
    if (!slot.has_value()) slot = with_rising_precision(digits(), compute);
    return std::any_cast<const decltype(compute())&>(slot);
  }
  /// Computes a quantity once for each precision level, with an empty `variant` in the cache key.
  /// @param compute A function without arguments, whose type is the cache key. Its captures are not
  /// part of the key. While it throws TooWide, it is repeated with more working bits.
  /// @return A reference that is valid for the lifetime of the experiment.
  /// @throws LimitError If `compute` throws TooWide at the precision limit.
  template <class Compute>
  const auto& cached(const Compute& compute) {
    return cached({}, compute);
  }

 private:
  struct ProbeSet {
    std::deque<Opponent> opponents;
    std::deque<Probe> probes;
  };

  const Concentrability& get_concentrability(const char* cache_key, const Vector& start);
  ProbeSet& get_probe_set(const std::string& algorithm);
  /// Records `variable` and returns its specified or sampled value. `variable.rows` must have the
  /// required shape.
  const Table& request_variable(Variable variable);

  const Paper& paper_;
  Instance instance_;
  std::vector<std::string> notes_;
  bool as_printed_;
  Objective expected_objective_;
  bool has_positive_sigma_ = false;
  int base_digits_ = 0;
  int digits_ = 0;
  bool is_at_work_limit_ = false;
  std::map<std::tuple<int, std::type_index, std::string>, std::any> cache_;
  std::map<std::string, ProbeSet> probe_sets_;
  std::vector<ProbeValue> values_;
  Variables requested_variables_;
  Choices used_parameters_;
};

}  // namespace nashcert
