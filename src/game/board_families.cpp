// Littman's soccer and Oshi-Zumo, enumerated from their opening positions.

#include <fmt/format.h>

#include <array>
#include <compare>

#include "family_parameters.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// Builds the game on the positions reachable from `initial_position`, indexed in breadth-first
/// order. make_state(position, get_state_index) returns the DraftState of a position.
template <class Position, class MakeState>
Game enumerate_reachable_game(GameSetting setting, const Position& initial_position,
                              const MakeState& make_state) {
  std::vector<Position> positions{initial_position};
  std::map<Position, Index> state_indices{{initial_position, 0}};
  const auto get_state_index = [&](const Position& position) {
    const auto [entry, is_new] = state_indices.emplace(position, positions.size());
    if (is_new) positions.push_back(position);
    return entry->second;
  };
  GameDraft draft{std::move(setting), {}};
  for (size_t s = 0; s < positions.size(); ++s) {
    check_interrupt();
    draft.states.push_back(make_state(Position(positions[s]), get_state_index));
  }
  return build_game(draft);
}

using Square = std::array<long, 2>;

/// The players' squares and the index of the player with the ball. Player 0 is the max player, and
/// scores in the left goal.
struct SoccerPosition {
  std::array<Square, 2> squares;
  size_t ball_holder;

  auto operator<=>(const SoccerPosition&) const = default;
};

struct SoccerField {
  long width;
  long height;

  /// Applies one player's action to `position`. Returns true if that player scores.
  bool apply_action(SoccerPosition& position, size_t player, size_t action) const {
    constexpr std::array<Square, 5> displacements{{{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {0, 0}}};
    Square& square = position.squares[player];
    const Square destination{square[0] + displacements[action][0],
                             square[1] + displacements[action][1]};
    const bool is_goal_row = std::abs(2 * destination[1] - (height - 1)) <= 1;
    if (position.ball_holder == player && is_goal_row &&
        destination[0] == (player == 0 ? -1 : width))
      return true;
    if (destination == position.squares[1 - player]) {
      position.ball_holder = 1 - player;
    } else if (destination[0] >= 0 && destination[0] < width && destination[1] >= 0 &&
               destination[1] < height) {
      square = destination;
    }
    return false;
  }
};

}  // namespace

Game generate_soccer(FamilyParameters& parameters) {
  const size_t width = parameters.extract_size("width", 5, 4);
  const size_t height = parameters.extract_size("height", 4, 2);
  require_size_within_limit({width, height, width, height, 60}, max_draft_transition_count);
  const SoccerField field{static_cast<long>(width), static_cast<long>(height)};
  const SoccerPosition initial_position{
      {{{field.width - 2, field.height / 2}, {1, (field.height - 1) / 2}}}, 0};
  const auto make_state = [&](const SoccerPosition& position, const auto& get_state_index) {
    const auto make_entry = [&](size_t a, size_t b) {
      const std::array actions{a, b};
      const Real half = ratio(1, 2);
      StateActionEntry entry;
      for (size_t first_player = 0; first_player < 2; ++first_player) {
        SoccerPosition next_position = position;
        const bool has_scored =
            field.apply_action(next_position, first_player, actions[first_player]) ||
            field.apply_action(next_position, 1 - first_player, actions[1 - first_player]);
        if (has_scored) entry.reward += next_position.ball_holder == 0 ? half : -half;
        entry.successors[has_scored ? termination_state : get_state_index(next_position)] += half;
      }
      return entry;
    };
    const ActionDetails details{{"N", "S", "E", "W", "stand"}, {}};
    const auto& [max_square, min_square] = position.squares;
    return DraftState{fmt::format("A{}_{}B{}_{}{}", max_square[0], max_square[1], min_square[0],
                                  min_square[1], position.ball_holder == 0 ? 'a' : 'b'),
                      {5, 5, make_entry},
                      {details, details}};
  };
  return enumerate_reachable_game(
      parameters.make_setting("Soccer", "After Littman (1994), ending at the first goal"),
      initial_position, make_state);
}

// Each player who has coins bids at least one, and the higher bid pushes the wrestler one
// square. A player wins by pushing the wrestler off the board, or by having it in the opponent's
// half when all coins are spent.
Game generate_oshi_zumo(FamilyParameters& parameters) {
  const size_t coin_count = parameters.extract_size("coins", 5);
  const size_t width = parameters.extract_size("width", 5);
  if (width % 2 == 0)
    throw InputError(
        fmt::format("width must be odd, so that the board has a centre square; got {}", width));
  require_size_within_limit({coin_count, coin_count, coin_count, coin_count, width},
                            4 * max_draft_transition_count);
  // The max player's coins, the min player's coins, and the wrestler's offset from the centre.
  using Position = std::array<long, 3>;
  const auto make_state = [&](const Position& position, const auto& get_state_index) {
    const auto make_entry = [&](size_t a, size_t b) {
      const long max_player_bid = std::min(position[0], static_cast<long>(a) + 1);
      const long min_player_bid = std::min(position[1], static_cast<long>(b) + 1);
      const Position next_position{
          position[0] - max_player_bid, position[1] - min_player_bid,
          position[2] + std::clamp(max_player_bid - min_player_bid, -1L, 1L)};
      if (std::abs(next_position[2]) > static_cast<long>(width / 2) ||
          next_position[0] + next_position[1] == 0)
        return StateActionEntry{std::clamp(next_position[2], -1L, 1L), {{termination_state, 1}}};
      return StateActionEntry{0, {{get_state_index(next_position), 1}}};
    };
    const auto count_bids = [](long remaining_coins) {
      return static_cast<size_t>(std::max(remaining_coins, 1L));
    };
    return DraftState{fmt::format("{}_{}_{}", position[0], position[1], position[2]),
                      {count_bids(position[0]), count_bids(position[1]), make_entry},
                      {}};
  };
  return enumerate_reachable_game(
      parameters.make_setting("Oshi-Zumo", "The bidding game, with a least bid of one coin"),
      Position{static_cast<long>(coin_count), static_cast<long>(coin_count), 0}, make_state);
}

}  // namespace nashcert
