/// @file
/// Reads the values, policies and other quantities that a user supplies for a game.

#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "nashcert/game/policy.hpp"
#include "nashcert/game/start_distribution.hpp"
#include "nashcert/game/temperatures.hpp"
#include "nashcert/io/json.hpp"
#include "nashcert/io/json_writer.hpp"

namespace nashcert {

// The predicates below depend on the order of the enumerators.
/// A quantity that an answer may contain. The name of each enumerator is its JSON key, except that
/// `min_gae` and `max_gae` share the key "gae".
enum class Quantity {
  /// The value V(s) of each state.
  value,
  /// The action value Q(s, a, b) of each state and joint action.
  q,
  /// The max player's action probabilities.
  max_policy,
  /// The min player's action probabilities.
  min_policy,
  /// The discounted state visitation distribution, including the factor 1 - gamma.
  visitation,
  /// The gradient of the value in the min player's softmax parameters.
  gradient,
  /// The natural gradient of the value in the min player's softmax parameters.
  natural_gradient,
  /// The gradient of the value in the max player's softmax parameters.
  max_gradient,
  /// The natural gradient of the value in the max player's softmax parameters.
  max_natural_gradient,
  /// The advantage Q(s, a, b) - V(s), with entropy terms if the game is regularised.
  advantage,
  /// The value of the max player's policy against a best response, at each state.
  max_guarantee,
  /// The value of the min player's policy against a best response, at each state.
  min_guarantee,
  /// The optimal value minus `max_guarantee`, averaged over Game::rho().
  gap,
  /// `min_guarantee` minus `max_guarantee`, averaged over Game::rho().
  duality_gap,
  /// The differential value (bias) of each state, for the average objective.
  differential_value,
  /// The expectation of the generalised advantage estimate, given the min player's action.
  min_gae,
  /// The expectation of the generalised advantage estimate, given the max player's action.
  max_gae,
  /// The surrogate objective of TRPO or PPO.
  surrogate,
  /// The mean Kullback-Leibler divergence of a new policy from the evaluated policy.
  kl,
  /// The weights to which linear TD(lambda) converges.
  td_fixed_point
};

/// Every Quantity, in the order of declaration.
inline constexpr std::array all_quantities{Quantity::value,
                                           Quantity::q,
                                           Quantity::max_policy,
                                           Quantity::min_policy,
                                           Quantity::visitation,
                                           Quantity::gradient,
                                           Quantity::natural_gradient,
                                           Quantity::max_gradient,
                                           Quantity::max_natural_gradient,
                                           Quantity::advantage,
                                           Quantity::max_guarantee,
                                           Quantity::min_guarantee,
                                           Quantity::gap,
                                           Quantity::duality_gap,
                                           Quantity::differential_value,
                                           Quantity::min_gae,
                                           Quantity::max_gae,
                                           Quantity::surrogate,
                                           Quantity::kl,
                                           Quantity::td_fixed_point};

/// Returns the JSON key of a quantity, such as "max_policy".
/// @param quantity The quantity to name.
const char* get_quantity_name(Quantity quantity);

/// Returns true for `max_guarantee`, `min_guarantee`, `gap` and `duality_gap`.
/// @param quantity The quantity to classify.
inline bool is_guarantee_or_gap(Quantity quantity) {
  return quantity >= Quantity::max_guarantee && quantity <= Quantity::duality_gap;
}
/// Returns true for `gap` and `duality_gap`: scalars of the whole game, whose tables have one row.
/// @param quantity The quantity to classify.
inline bool is_gap(Quantity quantity) {
  return quantity == Quantity::gap || quantity == Quantity::duality_gap;
}
/// Returns true for a quantity of the whole game, whose table has one row instead of one for each
/// state: a gap, `surrogate`, `kl` or `td_fixed_point`.
/// @param quantity The quantity to classify.
inline bool has_single_row(Quantity quantity) {
  return is_gap(quantity) || quantity >= Quantity::surrogate;
}
/// Returns true for a quantity that depends on EstimatorInputs.
/// @param quantity The quantity to classify.
inline bool is_estimator_target(Quantity quantity) { return quantity >= Quantity::min_gae; }
/// Returns true for `min_gae` and `max_gae`.
/// @param quantity The quantity to classify.
inline bool is_gae(Quantity quantity) {
  return quantity == Quantity::min_gae || quantity == Quantity::max_gae;
}

/// Returns Quantity::max_policy or Quantity::min_policy.
/// @param player The player whose policy the quantity holds.
inline Quantity get_policy_quantity(Player player) {
  return player == Player::max ? Quantity::max_policy : Quantity::min_policy;
}

/// Returns true for the gradient or natural gradient of either player.
/// @param quantity The quantity to classify.
inline bool is_gradient(Quantity quantity) {
  return quantity >= Quantity::gradient && quantity <= Quantity::max_natural_gradient;
}

/// Returns the player to whom a quantity belongs.
/// @param quantity A policy, a gradient or a GAE. Any other quantity gives Player::min.
inline Player get_quantity_player(Quantity quantity) {
  const bool is_max = quantity == Quantity::max_policy || quantity == Quantity::max_gradient ||
                      quantity == Quantity::max_natural_gradient || quantity == Quantity::max_gae;
  return is_max ? Player::max : Player::min;
}

/// Returns true for the policy of either player.
/// @param quantity The quantity to classify.
inline bool is_policy(Quantity quantity) {
  return quantity == Quantity::max_policy || quantity == Quantity::min_policy;
}

/// Counts the entries of a quantity at one state. A matrix is stored in row-major order.
/// @param game The game that defines the action counts.
/// @param quantity Any quantity except `td_fixed_point`.
/// @param s The state index.
/// @return The length of the quantity's row for state `s`.
size_t count_state_entries(const Game& game, Quantity quantity, size_t s);

/// Parses an infinite entry for Answer::add_row.
/// @param text The text of the entry.
/// @return The infinity if `text` is "inf" or "-inf", otherwise std::nullopt.
std::optional<Literal> parse_infinity(std::string_view text);

/// Tests whether a quantity may have infinite entries.
/// @param game The game that defines the objective.
/// @param quantity The quantity.
/// @return True for `kl`, for an advantage, which entropy can make infinite, and for every quantity
/// except a policy under the total-reward objective.
bool may_be_infinite(const Game& game, Quantity quantity);

/// The inputs of the quantities that estimators estimate. PairEvaluation defines each. An input
/// that is not given is unset or empty.
struct EstimatorInputs {
  /// The player whose action `gae` is conditional on, and to whom `new_policy` belongs.
  std::optional<Player> player;
  /// The decay of `gae`.
  std::optional<Real> gae_lambda;
  /// The critic's values in `gae`. The default is the true value.
  Vector critic;
  /// The updated policy in `surrogate` and `kl`.
  Policy new_policy;
  /// PPO's clipping range in `surrogate`. The default is no clipping.
  std::optional<Real> clip;
  /// The features of `td_fixed_point`, with a row for each state.
  Matrix<Real> features;
  /// The decay of `td_fixed_point`. The default is 0.
  std::optional<Real> td_lambda;
  /// The distribution of the updated states in `td_fixed_point`. The default is the visitation.
  Vector state_weights;

  /// Returns `player`.
  /// @param key The key that requires it, for the error message.
  /// @throws InputError If `player` is unset.
  Player get_player(std::string_view key) const;
  /// Returns false if a quantity is the GAE of the opponent of `player`.
  /// @param quantity A quantity whose key occurs in an answer.
  /// @throws InputError If `quantity` is a GAE and `player` is unset.
  bool selects_quantity(Quantity quantity) const;
};

/// The quantities that a user supplies for a game. They are stored exactly, except that a policy
/// row may be repaired (clipped and normalised).
///
/// With a finite horizon, a table may continue with the rows of the later steps, and the value
/// table with the terminal values. A policy with rows for only one step is stationary.
struct Answer {
  /// The table of each supplied quantity, with one row per state.
  std::map<Quantity, Table> tables;
  /// The counts of clipped entries and normalised rows in the policies and the start distribution.
  RoundingSummary rounding;
  /// The largest absolute change that clipping and normalisation made to an entry of one policy.
  struct MaxRepair {
    /// The absolute value of the change.
    Real magnitude;
    /// The index of the table row that contains the entry.
    size_t state = 0;
  };
  /// The MaxRepair of each policy that clipping or normalisation changed.
  std::map<Quantity, MaxRepair> max_repairs;
  /// The min player's entropy weight, if the answer specifies it.
  std::optional<Real> tau;
  /// The max player's entropy weight, if the answer specifies it.
  std::optional<Real> max_tau;
  /// True for the output of `eval`, whose quantities describe the policies in the same answer.
  bool is_evaluation = false;
  /// The start distribution of the visitation and the gradients, if the answer specifies it.
  std::optional<StartDistribution> start;
  /// The inputs of the tables that satisfy is_estimator_target().
  EstimatorInputs estimator;

  /// Checks that `estimator` fits the tables.
  /// @throws InputError If a table lacks a required input, or no table uses a given input.
  void validate_estimator_inputs() const;
  /// Returns the length of one row of a table.
  /// @param game The game that defines the action counts.
  /// @param quantity The quantity of the table.
  /// @param row The index of the row.
  /// @throws InputError If `quantity` is `td_fixed_point` and `estimator` has no features.
  size_t count_row_entries(const Game& game, Quantity quantity, size_t row) const;
  /// Combines the answer's entropy weights with those of the caller.
  /// @param options The caller's entropy weights.
  /// @return Each weight that the answer or `options` specifies.
  /// @throws InputError If both specify a weight and the two values differ.
  TemperatureOptions resolve_temperatures(const TemperatureOptions& options) const;
  /// Returns true if the answer has a table for a quantity.
  /// @param quantity The key to look up in `tables`.
  bool has(Quantity quantity) const { return tables.contains(quantity); }
  /// Returns one player's policy.
  /// @param game The game that defines the action counts.
  /// @param player The player.
  /// @return The supplied policy, or the uniform policy if the answer has none.
  Policy get_policy(const Game& game, Player player) const;

  /// Appends the row of the next state to a quantity's table.
  ///
  /// In a policy row, decimal entries in [-1e-7, 0) are clipped to 0, and the row is then
  /// normalised by to_distribution. Its sum may also differ from 1 by the rounding error of its
  /// printed digits, or by `sum_tolerance`.
  /// @param game The game that defines the action counts.
  /// @param quantity The quantity.
  /// @param row The entries of the state.
  /// @param sum_tolerance The allowed error of a policy row's sum, for low-precision float types.
  /// @throws InputError If `row` has the wrong length, has an infinite entry that `quantity` does
  /// not allow, or is a policy row that is not a distribution.
  void add_row(const Game& game, Quantity quantity, std::vector<Literal> row,
               const Real& sum_tolerance = 0);
  /// Returns the largest change that clipping and normalisation made to a policy.
  /// @param quantity The key to look up in `max_repairs`.
  /// @return Its entry, or a MaxRepair with magnitude 0 if there is none.
  MaxRepair get_max_repair(Quantity quantity) const;
};

/// Reads one finite number.
/// @param entry A number, or an enclosure {"lower": ..., "upper": ...}.
/// @return The number, or the midpoint of the enclosure.
/// @throws InputError If `entry` is malformed or infinite.
Real read_number(const Json& entry);

/// Reads the table of one quantity.
/// @param game The game that defines the states and actions.
/// @param table An object keyed by state name, or a list in state order. A policy's entry may be
/// the index or the label of one action.
/// @param quantity The quantity that `table` contains.
/// @param[in,out] answer The answer to which the rows are appended.
/// @throws InputError If an entry is missing or malformed.
void read_quantity(const Game& game, const Json& table, Quantity quantity, Answer& answer);

/// Reads the tables of every step of a finite horizon.
/// @param game A game with a finite horizon.
/// @param steps A list with one object of tables per step.
/// @param[in,out] answer The answer whose step-0 tables are replaced by those of all steps.
/// @param checks_order If true, each table must pass require_unambiguous_order.
/// @throws InputError If `steps` is malformed, or its step 0 differs from the tables in `answer`.
void read_steps(const Game& game, const Json& steps, Answer& answer, bool checks_order = false);

/// Reads the entropy weights of a document.
/// @param document An object with the optional keys temperature, tau and max_tau.
/// @return The weights that `document` specifies.
/// @throws InputError If a weight is invalid, or the keys conflict.
TemperatureOptions read_temperatures(const Json& document);

/// Reads a policy file, an answer file, or the JSON output of `solve` or `eval`.
/// @param game The game that defines the states and actions.
/// @param document The parsed file.
/// @return The quantities in `document`.
/// @throws InputError If `document` has an unknown key or a malformed table.
Answer read_answer(const Game& game, const Json& document);

/// Writes the JSON member `start` in the format that read_answer accepts.
/// @param json The writer, inside an open object.
/// @param game The game that defines the state names.
/// @param start The distribution. It is written as `start.name`, unless that is "given" or a state
/// name, in which case it is written as a table of probabilities.
void write_start(JsonWriter& json, const Game& game, const StartDistribution& start);

/// Detects `eval` output in the format of version 0.1.0, which omits the evaluated policies.
/// @param document The parsed file.
/// @return True if the format is nashcert-eval/1 and neither policy is present.
bool is_eval_without_policies(const Json& document);

/// Reads an answer as read_answer does, and checks that it is a valid source of policies.
/// @param game The game that defines the states and actions.
/// @param document The parsed file.
/// @return The quantities in `document`.
/// @throws InputError If `document` is malformed, has a trace, or has tables but no policy.
Answer read_policies(const Game& game, const Json& document);

/// Reads one player's probabilities without clipping or normalising them.
/// @param game The game that defines the states and actions.
/// @param player The player.
/// @param table An object keyed by state name, or a list in state order.
/// @return The rows of all states, concatenated.
/// @throws InputError If a row is missing, has the wrong length or has an infinite entry.
std::vector<Fraction> read_probabilities(const Game& game, Player player, const Json& table);

/// Visits the entry of each state in a table.
/// @param game The game that defines the state names.
/// @param key The JSON key of `table`, for error messages.
/// @param table An object keyed by state name, or a list in state order.
/// @param read_entry Called as `read_entry(s, entry)`; `entry` is null if `table` omits state `s`.
/// @throws InputError If `table` is malformed or `read_entry` throws it. The message starts with
/// `key` and the state name.
void for_each_state_entry(const Game& game, const char* key, const Json& table,
                          const std::function<void(size_t, const Json*)>& read_entry);

}  // namespace nashcert
