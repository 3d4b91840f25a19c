/// @file
/// The representation of a two-player zero-sum Markov game.

#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "nashcert/game/distribution.hpp"
#include "nashcert/number/vector.hpp"

namespace nashcert {

/// The two players. The max player (policy x) selects a row a of the stage game, and the min player
/// (policy f) selects a column b.
enum class Player { max, min };

/// Both players, for iteration.
inline constexpr std::array both_players{Player::max, Player::min};

/// Returns "max" or "min".
/// @param player The player to name.
inline const char* to_name(Player player) { return player == Player::max ? "max" : "min"; }

/// Parses a player's name.
/// @param text "max" or "min".
/// @return The player.
/// @throws InputError for any other text.
Player parse_player(std::string_view text);

/// Returns the other player.
/// @param player The player whose opponent is returned.
inline Player get_opponent(Player player) {
  return player == Player::max ? Player::min : Player::max;
}

/// One T for each player.
template <class T>
struct PerPlayer {
  /// The max player's value.
  T max{};
  /// The min player's value.
  T min{};

  /// Returns a mutable reference to one player's value.
  /// @param player Selects the member `max` or `min`.
  T& operator[](Player player) { return player == Player::max ? max : min; }
  /// Returns a read-only reference to one player's value.
  /// @param player Selects the member `max` or `min`.
  const T& operator[](Player player) const { return player == Player::max ? max : min; }
};

/// Optional data on one player's actions at one state.
struct ActionDetails {
  /// One label per action, or empty.
  std::vector<std::string> labels;
  /// One row of features per action, or empty.
  Matrix<Real> features;
};

/// A game's exact rewards and probabilities, indexed as in GameData.
struct ExactEntries {
  /// The reward of each entry.
  std::vector<Fraction> reward;
  /// The denominator of each entry's probabilities.
  std::vector<Integer> total_weight;
  /// The positive numerator of each transition's probability, whose denominator is the
  /// `total_weight` of its entry. The remaining probability of the entry is that of termination.
  std::vector<Integer> weight;
  /// The corrections applied when the numbers were computed from floats.
  RoundingSummary rounding;
};

struct FixedEntries;

/// A game's rewards and transitions in flat arrays. Each triple (s, a, b) has one entry, and its
/// state-action index is its rank in lexicographic order.
struct GameData {
  /// The name of each state.
  std::vector<std::string> state_names;
  /// For each player, the prefix sums of the action counts over states.
  PerPlayer<std::vector<size_t>> action_offsets{{0}, {0}};
  /// For each player, the maximum action count over states.
  PerPlayer<size_t> action_count_bound;
  /// The index of each state's first entry, followed by the number of entries.
  std::vector<size_t> state_action_offsets{0};
  /// The action labels and features, by state index, of the states that have any.
  std::map<size_t, PerPlayer<ActionDetails>> details;
  /// The nonzero terminal values, by state index. They are paid when a finite horizon is reached.
  std::map<size_t, Real> terminal_values;

  /// The index of each entry's first transition, followed by the number of transitions.
  std::vector<size_t> transition_offsets{0};
  /// The successor state of each transition.
  std::vector<Index> next_state;
  /// True if some entry has a positive termination probability.
  bool can_terminate = false;
  /// True if every entry lists every state as a successor, in index order.
  bool is_dense = false;

  /// The reward of each entry in float64.
  std::vector<double> float_reward;
  /// The probability of each transition in float64.
  std::vector<double> float_probability;
  /// A strict upper bound on the number of roundings between each float and its exact value.
  size_t float_rounding_count = 6;
  /// The maximum absolute value in `float_reward`.
  double max_abs_reward = 0;
  /// The maximum number of transitions of an entry.
  size_t max_successor_count = 0;

  /// True if the exact numbers are computed on first use from the shortest decimals of floats:
  /// rewards from `float_reward`, and probabilities from input_row() and `input_termination`
  /// divided by their sum.
  bool is_from_floats = false;
  /// The input termination probability of each entry, if `is_from_floats`.
  std::vector<double> input_termination;
  /// The input probabilities before normalisation. It is empty if they equal `float_probability`.
  std::vector<double> input_probability;

  /// Thread-safe storage for the lazily computed exact numbers.
  struct ExactCache {
    /// The exact numbers, which are valid once `is_computed` is true.
    ExactEntries entries;
    /// True once `entries` has been filled.
    std::atomic<bool> is_computed = false;
    /// The exact numbers in 128-bit fixed point, or null until a policy evaluation needs them.
    std::shared_ptr<const FixedEntries> fixed_entries;
    /// Serialises the computation of `entries` and of `fixed_entries`.
    std::mutex mutex;
  };
  /// The exact numbers, shared between copies of this object.
  std::shared_ptr<ExactCache> exact_cache = std::make_shared<ExactCache>();

  /// Returns the number of entries, which is the number of triples (s, a, b).
  size_t state_action_count() const { return float_reward.size(); }
  /// Returns the range of indices in `next_state` of an entry's transitions.
  /// @param entry_index The index of (s, a, b), less than state_action_count().
  auto transition_indices(size_t entry_index) const {
    return std::views::iota(transition_offsets[entry_index], transition_offsets[entry_index + 1]);
  }
  /// Returns the exact numbers, and computes them first if necessary.
  const ExactEntries& exact() const {
    if (!exact_cache->is_computed) compute_exact_entries();
    return exact_cache->entries;
  }
  /// Returns an entry's input probabilities before normalisation, one per transition.
  /// @param entry_index The index of (s, a, b), less than state_action_count().
  std::span<const double> input_row(size_t entry_index) const {
    return std::span(input_probability.empty() ? float_probability : input_probability)
        .subspan(transition_offsets[entry_index], transition_indices(entry_index).size());
  }
  /// Fills `exact_cache` from the floats, unless it is already filled.
  void compute_exact_entries() const;
};

/// The criterion that the players optimise. docs/objectives.md defines each one.
enum class Objective {
  /// The expected discounted sum of rewards, with a discount below 1.
  discounted,
  /// The expected sum of rewards over a finite number of steps.
  finite,
  /// The undiscounted total reward: the limit of the optimal value `V*` as the discount tends to 1.
  total,
  /// The long-run average reward: the limit of `(1 - gamma) V*` as the discount gamma tends to 1.
  average
};

/// Returns "discounted", "finite", "total" or "average".
/// @param objective The objective to name.
const char* to_name(Objective objective);
/// Parses an objective's name.
/// @param name "discounted", "finite", "total" or "average".
/// @return The objective.
/// @throws InputError for any other name.
Objective parse_objective(std::string_view name);

/// A game's objective, start distributions and metadata.
struct GameSetting {
  /// The discount gamma, an exact number in [0, 1].
  Real discount;
  /// The start distribution under which the optimality gap is measured. If empty, it is uniform.
  Vector rho;
  /// The start distribution from which the algorithms' visitations are computed. If empty, it is
  /// uniform.
  Vector sigma;
  /// The title shown in reports.
  std::string title;
  /// A citation or description of the game's origin.
  std::string source;
  /// The corrections applied while reading. Game::rounding() adds those of lazily converted
  /// floats.
  RoundingSummary rounding;
  /// Notes on what the file reader inferred or ignored. Every report on the game includes them.
  std::vector<std::string> notes;
  /// The files that the game was read from. No output may overwrite them.
  std::vector<std::filesystem::path> input_files;
  /// The number of steps after which play stops, if the horizon is finite.
  std::optional<size_t> horizon;
  /// True if the objective is the long-run average reward per step. The discount must then be 1.
  bool average = false;
  /// The data of steps 1 to horizon - 1 in a time-dependent game. See make_time_dependent_game().
  std::vector<std::shared_ptr<const GameData>> later_step_data;
  /// The file reader's options, by name. A solution file records them for `verify`.
  std::map<std::string, std::string> reader_options;

  /// Returns the objective that `horizon`, `average` and `discount` select.
  Objective objective() const;
};

/// A validated two-player zero-sum Markov game (zhao-2021, Section 3.1). Copies share their
/// GameData. Create one with GameBuilder, from a GameDraft, or by reading a file.
class Game {
 public:
  /// Combines validated data with a setting.
  /// @param data The rewards and transitions, from GameBuilder.
  /// @param setting The objective, start distributions and metadata.
  /// @throws InputError if `setting` is invalid or does not match `data`.
  Game(std::shared_ptr<const GameData> data, GameSetting setting);

  /// Replaces the setting.
  /// @param setting The new setting.
  /// @return A game that shares this game's data.
  /// @throws InputError if `setting` is invalid or does not match the data.
  Game with_setting(GameSetting setting) const { return {data_, std::move(setting)}; }

  /// Replaces the setting by an infinite-horizon objective.
  /// @param discount The discount. A discount of 1 selects the total reward.
  /// @return A game that shares this game's data.
  /// @throws InputError unless `discount` is an exact number in [0, 1].
  Game with_infinite_horizon(const Real& discount) const {
    return with_setting({.discount = discount});
  }
  /// Extracts one time step as a stationary game.
  /// @param step The zero-based time step.
  /// @return An infinite-horizon game with the data of `step` and this game's discount.
  Game at_step(size_t step) const;

  /// Returns the rewards and transitions, which are those of step 0 in a time-dependent game.
  const GameData& data() const { return *data_; }
  /// Returns the objective, start distributions and metadata.
  const GameSetting& setting() const { return *setting_; }
  /// Returns all corrections applied to the input distributions. It computes the exact numbers.
  RoundingSummary rounding() const;

  /// Returns the number of states.
  size_t states() const { return data_->state_names.size(); }
  /// Returns the number of transitions with positive probability.
  size_t transition_count() const { return data_->next_state.size(); }
  /// Returns the number of transitions plus the number of rewards, which estimates the cost of one
  /// Bellman update of all states.
  size_t nonzero_count() const { return transition_count() + data_->state_action_count(); }
  /// Returns the name of a state.
  /// @param s The state index, less than states().
  const std::string& state_name(size_t s) const { return data_->state_names[s]; }
  /// Returns the number of actions of one player at one state.
  /// @param player The player whose actions are counted.
  /// @param s The state index, less than states().
  size_t action_count(Player player, size_t s) const {
    return data_->action_offsets[player][s + 1] - data_->action_offsets[player][s];
  }
  /// Returns the max player's number of actions at a state: the rows of the stage game.
  /// @param s The state index, less than states().
  size_t row_count(size_t s) const { return action_count(Player::max, s); }
  /// Returns the min player's number of actions at a state: the columns of the stage game.
  /// @param s The state index, less than states().
  size_t column_count(size_t s) const { return action_count(Player::min, s); }
  /// Returns the maximum of action_count() over all states.
  /// @param player The player whose actions are counted.
  size_t most_actions(Player player) const { return data_->action_count_bound[player]; }
  /// Returns true if at most one player has more than one action at each state.
  bool is_turn_based() const;
  /// Returns true if one of the players has a single action at every state.
  bool is_mdp() const { return most_actions(Player::max) == 1 || most_actions(Player::min) == 1; }
  /// Returns the action labels and features of one player at one state. Either may be empty.
  /// @param player The player whose actions are described.
  /// @param s The state index, less than states().
  const ActionDetails& details(Player player, size_t s) const;
  /// Names an action.
  /// @param player The player.
  /// @param s The state index.
  /// @param action_index The index of the action at that state.
  /// @return The action's label, or its index as text if it has no label.
  std::string action_name(Player player, size_t s, size_t action_index) const;

  /// Returns the discount.
  const Real& gamma() const { return setting_->discount; }
  /// Returns the objective.
  Objective objective() const { return setting_->objective(); }
  /// Returns true if the objective is Objective::discounted.
  bool is_discounted() const { return objective() == Objective::discounted; }
  /// Requires the discounted objective.
  /// @throws NotApplicable if the game has another objective.
  void require_discount() const;
  /// Computes the effective horizon. For the length of a finite horizon, see steps().
  /// @return L = 1 / (1 - gamma).
  /// @throws NotApplicable unless the game is discounted.
  Real effective_horizon() const;
  /// Returns the number of decision rules in a policy: the finite horizon, or 1 if there is none.
  size_t steps() const { return setting_->horizon.value_or(1); }
  /// Returns true if each time step has separate rewards and transitions.
  bool is_time_dependent() const { return !setting_->later_step_data.empty(); }
  /// Returns the terminal value of each state.
  Vector terminal_values() const;
  /// Returns GameSetting::rho, or the uniform distribution if it is empty.
  Vector rho() const {
    return setting_->rho.empty() ? make_uniform_distribution(states()) : setting_->rho;
  }
  /// Returns GameSetting::sigma, or the uniform distribution if it is empty.
  Vector sigma() const {
    return setting_->sigma.empty() ? make_uniform_distribution(states()) : setting_->sigma;
  }

  /// Computes the `entry_index` that reward() and the transition functions take.
  /// @param s The state index.
  /// @param a The max player's action index.
  /// @param b The min player's action index.
  /// @return The index of the entry for (s, a, b).
  size_t state_action_index(size_t s, size_t a, size_t b) const {
    return data_->state_action_offsets[s] + a * column_count(s) + b;
  }
  /// Returns the exact reward r(s, a, b), which the min player pays to the max player.
  /// @param entry_index The result of state_action_index().
  Real reward(size_t entry_index) const { return Real(data_->exact().reward[entry_index]); }
  /// Returns the number of states that an entry (s, a, b) reaches with positive probability.
  /// @param entry_index The result of state_action_index().
  size_t successor_count(size_t entry_index) const {
    return data_->transition_indices(entry_index).size();
  }
  /// Iterates over the transitions of an entry.
  /// @param entry_index The result of state_action_index().
  /// @param visit Called as `visit(next_state, probability)` with the exact probability.
  template <class Visit>
  void for_each_successor(size_t entry_index, const Visit& visit) const {
    for (const size_t i : data_->transition_indices(entry_index)) {
      visit(data_->next_state[i],
            ratio(data_->exact().weight[i], data_->exact().total_weight[entry_index]));
    }
  }
  /// Returns the indices of the states that an entry (s, a, b) reaches with positive probability.
  /// @param entry_index The result of state_action_index().
  std::span<const Index> next_states(size_t entry_index) const {
    return std::span(data_->next_state)
        .subspan(data_->transition_offsets[entry_index], successor_count(entry_index));
  }
  /// Returns true if an entry (s, a, b) has a positive termination probability.
  /// @param entry_index The result of state_action_index().
  bool can_terminate(size_t entry_index) const;
  /// Computes an expectation over the next state. Termination contributes zero.
  /// @param entry_index The result of state_action_index().
  /// @param v One value per state.
  /// @return The sum of `P(t | s, a, b) * v[t]` over the next states t.
  Real expected_next(size_t entry_index, RealSpan v) const;
  /// Returns the exact probability that play terminates after an entry (s, a, b).
  /// @param entry_index The result of state_action_index().
  Real termination_probability(size_t entry_index) const;
  /// Returns the successors of a state under all joint actions, possibly with duplicates.
  /// @param s The state index, less than states().
  std::span<const Index> successors(size_t s) const;

 private:
  std::shared_ptr<const GameData> data_;
  std::shared_ptr<const GameSetting> setting_;
};

/// Builds a finite-horizon game whose rewards and transitions depend on the time step.
/// @param games One game per step. The first supplies the setting and the terminal values.
/// @return The game with the data of games[h] at step h.
/// @throws InputError if `games` is empty, or the games differ in their states or actions.
Game make_time_dependent_game(const std::vector<Game>& games);

/// Exchanges the players' roles. Rewards keep their sign, so each stage matrix is transposed.
/// @param game The game.
/// @return The game in which the former min player maximises.
Game swap_players(const Game& game);

/// Selects one state's part of a flat array over a player's actions.
/// @param game The game.
/// @param player The player.
/// @param s The state index.
/// @param values One value per action of `player`, ordered by state.
/// @return A span of the values for the actions at `s`.
template <class Values>
auto get_state_slice(const Game& game, Player player, size_t s, Values& values) {
  return std::span(values).subspan(game.data().action_offsets[player][s],
                                   game.action_count(player, s));
}

}  // namespace nashcert
