/// @file
/// Incremental construction and validation of games.

#pragma once

#include <functional>
#include <span>
#include <string>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// Formats a state's location for an error message.
/// @param state_name The name of the state.
/// @return Text of the form `state "s"`.
std::string format_state_location(std::string_view state_name);
/// Formats the location of a joint action for an error message.
/// @param state_name The name of the state.
/// @param details The action labels. An action without a label is shown by its index.
/// @param a The max player's action index.
/// @param b The min player's action index.
/// @return Text of the form `state "s", actions (a, b)`.
std::string format_action_location(std::string_view state_name,
                                   const PerPlayer<ActionDetails>& details, size_t a, size_t b);

/// Builds a game one entry at a time. An entry is the reward and the successor distribution of
/// one triple (s, a, b).
class GameBuilder {
 public:
  /// Starts the next state. Its entries must follow in row-major order.
  /// @param name The state's unique name.
  /// @param row_count The max player's number of actions.
  /// @param column_count The min player's number of actions.
  /// @param details Optional action labels and features.
  /// @throws InputError if the previous state is incomplete, or an argument is invalid.
  void add_state(std::string name, size_t row_count, size_t column_count,
                 PerPlayer<ActionDetails> details = {});

  /// Adds the next entry of the current state.
  /// @param reward The reward.
  /// @param outcomes The successor distribution. No state may occur twice; states that have not
  ///   been added yet are allowed.
  /// @throws InputError if the state is complete, or to_weights() rejects the distribution.
  void add_entry(Fraction reward, std::span<const Outcome> outcomes);

  /// Pairs of a successor state and its integer weight.
  using Weights = std::vector<std::pair<Index, Integer>>;
  /// Adds the next entry from integer weights, without validating them.
  /// @param reward The reward.
  /// @param weights Positive weights, which are cleared. Weights of the same state are summed.
  /// @param total_weight The denominator, at least the sum of the weights. Any excess is
  ///   termination.
  void add_weighted_entry(Fraction reward, Weights& weights, Integer total_weight);

  /// Adds the next entry from floats. A game must use this function for all entries or for none.
  /// @param reward The reward.
  /// @param next_states The successor states.
  /// @param probabilities The probability of each successor.
  /// @param termination_probability The probability that play terminates.
  /// @return False, with nothing added, unless the numbers are finite and the probabilities are
  ///   non-negative and sum to 1 within 0.99e-6. add_entry() can then report or correct the error.
  /// @throws InputError if the state is complete.
  bool try_add_float_entry(double reward, std::span<const Index> next_states,
                           std::span<const double> probabilities, double termination_probability);

  /// Sets the terminal value of the current state.
  /// @param value The payoff if a finite horizon is reached at this state.
  void set_terminal_value(const Real& value);

  /// Reserves storage.
  /// @param state_action_count The expected number of entries.
  /// @param transition_count The expected number of nonzero transitions.
  void reserve(size_t state_action_count, size_t transition_count);

  /// Appends the states of another builder.
  /// @param other A builder that holds the next consecutive states, with exact entries.
  void append(GameBuilder&& other);

  /// Returns the data that has been added.
  const GameData& data() const { return data_; }

  /// Validates the data and moves it into a game.
  /// @param setting The objective, start distributions and metadata.
  /// @return The game.
  /// @throws InputError if the data is incomplete or inconsistent, or `setting` is invalid.
  Game build_game(GameSetting setting) &&;

 private:
  std::string format_current_location() const;
  void require_complete_state() const;
  void require_incomplete_state() const;
  void normalise_float_entries();
  void add_transition(Index next_state, Integer weight, const Integer& total_weight);
  void finish_entry(Fraction reward, Integer total_weight);

  GameData data_;
  ExactEntries exact_entries_;
  RoundingSummary rounding_;
  /// The maximum of |sum of probabilities - 1| over the float entries.
  double max_float_sum_error_ = 0;
  std::vector<Integer> weights_;
};

/// Builds a game in parallel from chunks of consecutive states.
/// @param chunk_count The number of chunks.
/// @param setting The objective, start distributions and metadata.
/// @param fill_chunk Called as `fill_chunk(chunk_index, builder)` to add the states of one chunk.
/// @return The game.
/// @throws InputError from the first invalid chunk, or from GameBuilder::build_game().
Game build_game_in_chunks(size_t chunk_count, GameSetting setting,
                          const std::function<void(size_t, GameBuilder&)>& fill_chunk);

}  // namespace nashcert
