// Random games: Garnet games, which mix rapidly, and torus games, which mix slowly.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "family_parameters.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/support/random.hpp"

namespace nashcert {
namespace {

/// Fills `sampled_indices` with `count` distinct indices below `bound`, in increasing order, by
/// Floyd's algorithm.
void draw_distinct_indices(Random& random, size_t count, size_t bound,
                           std::vector<size_t>& sampled_indices) {
  sampled_indices.clear();
  for (size_t max_value = bound - count; max_value < bound; ++max_value) {
    const size_t candidate = random.draw_index(max_value + 1);
    const auto insertion_point = std::ranges::lower_bound(sampled_indices, candidate);
    if (insertion_point != sampled_indices.end() && *insertion_point == candidate) {
      sampled_indices.push_back(max_value);
    } else {
      sampled_indices.insert(insertion_point, candidate);
    }
  }
}

/// Generates a game whose rewards are random multiples of 1/1000 in [0, 1].
/// draw_successors(random, s, next_states) lists the successors of one entry. Their
/// probabilities are the gaps between random cut points of [0, 1].
template <class DrawSuccessors>
Game generate_random_game(FamilyParameters& parameters, size_t state_count,
                          size_t default_action_count, size_t successor_count, GameSetting setting,
                          const DrawSuccessors& draw_successors) {
  const size_t row_count = parameters.extract_size("actions", default_action_count);
  const size_t column_count = parameters.extract_size("min_actions", row_count);
  require_size_within_limit({state_count, row_count, column_count, successor_count});
  size_t denominator = 1000;
  while (denominator < 10 * successor_count) denominator *= 10;
  GameBuilder builder;
  const size_t entry_count = state_count * row_count * column_count;
  builder.reserve(entry_count, entry_count * successor_count);
  Random random(parameters.options.seed);
  std::vector<size_t> next_states;
  std::vector<size_t> cut_points;
  std::vector<Outcome> outcomes;
  for (size_t s = 0; s < state_count; ++s) {
    builder.add_state("s" + std::to_string(s), row_count, column_count);
    for (size_t joint_action = 0; joint_action < row_count * column_count; ++joint_action) {
      draw_successors(random, s, next_states);
      draw_distinct_indices(random, next_states.size() - 1, denominator - 1, cut_points);
      cut_points.push_back(denominator - 1);
      outcomes.clear();
      for (size_t i = 0; i < next_states.size(); ++i) {
        const size_t weight = i == 0 ? cut_points[0] + 1 : cut_points[i] - cut_points[i - 1];
        outcomes.push_back({static_cast<Index>(next_states[i]), {{weight, denominator}}});
      }
      builder.add_entry({random.draw_integer(0, 1000), 1000}, outcomes);
    }
  }
  return std::move(builder).build_game(std::move(setting));
}

}  // namespace

Game generate_garnet(FamilyParameters& parameters) {
  const size_t state_count = parameters.extract_size("states", 10);
  const size_t successor_count =
      parameters.extract_size("successors", std::min<size_t>(state_count, 3));
  if (successor_count > state_count) {
    throw InputError(
        fmt::format("successors must not exceed states; got successors = {} and states = {}",
                    successor_count, state_count));
  }
  return generate_random_game(
      parameters, state_count, 3, successor_count,
      parameters.make_setting("Garnet game",
                              fmt::format("Random, from the seed {}", parameters.options.seed)),
      [&](Random& random, size_t, std::vector<size_t>& next_states) {
        draw_distinct_indices(random, successor_count, state_count, next_states);
      });
}

Game generate_torus(FamilyParameters& parameters) {
  const size_t width = parameters.extract_size("width", 5);
  const size_t height = parameters.extract_size("height", width);
  const size_t state_count = width * height;
  return generate_random_game(
      parameters, state_count, 4, 4,
      parameters.make_setting("Torus game",
                              fmt::format("Random moves to grid neighbours, from the seed {}",
                                          parameters.options.seed)),
      [&](Random&, size_t s, std::vector<size_t>& next_states) {
        const size_t x = s % width;
        const size_t row_offset = s - x;
        const std::set neighbours{row_offset + (x + 1) % width,
                                  row_offset + (x + width - 1) % width, (s + width) % state_count,
                                  (s + state_count - width) % state_count};
        next_states.assign_range(neighbours);
      });
}

}  // namespace nashcert
