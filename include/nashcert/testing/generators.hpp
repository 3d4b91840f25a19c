/// @file
/// RapidCheck generators that favour edge cases. Values shrink structurally: by one state or action
/// at a time, and then by moving numbers towards 0 and 1.

#pragma once

#include <rapidcheck.h>

#include <ostream>
#include <string>
#include <vector>

#include "nashcert/game/draft.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/oracle/protocol.hpp"
#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/proofs_checks/paper.hpp"
#include "nashcert/proofs_checks/shrinking.hpp"

namespace nashcert {

/// Prints 20 certified digits of a number, for RapidCheck and GoogleTest messages.
/// @param out The destination stream.
/// @param x The number, which may be exact or an enclosure.
/// @return `out`.
inline std::ostream& operator<<(std::ostream& out, const Real& x) {
  return out << format_certified_digits(x, 20);
}

/// Prints an instance as a JSON file that `nashcert check` reads.
/// @param out The destination stream.
/// @param instance The game, with its parameter values, policies and variables.
/// @return `out`.
inline std::ostream& operator<<(std::ostream& out, const Instance& instance) {
  return out << to_json_text({instance, "", false});
}

/// Prints a game as a JSON game file.
/// @param out The destination stream.
/// @param game The game, whose numbers are printed exactly.
/// @return `out`.
inline std::ostream& operator<<(std::ostream& out, const Game& game) {
  return out << to_json_text({{game}});
}

/// Prints parameter values in the form "outer 5, steps 50".
/// @param out The destination stream.
/// @param choices The parameter names and values.
/// @return `out`.
inline std::ostream& operator<<(std::ostream& out, const Choices& choices) {
  return out << format_choices(choices);
}

}  // namespace nashcert

namespace nashcert::testing {

/// @cond
namespace detail {

/// Returns the shrink candidates of `instance`. In a candidate that has fewer states, the states
/// are renamed "s0", "s1", ..., so that each name shows the index of its state.
inline std::vector<Instance> get_renumbered_candidates(const Instance& instance,
                                                       const ParameterList& parameters = {}) {
  std::vector<Instance> candidates = get_shrink_candidates(instance, parameters);
  for (Instance& candidate : candidates) {
    if (candidate.game.states() == instance.game.states()) continue;
    GameDraft draft = to_draft(candidate.game);
    for (size_t s = 0; s < draft.states.size(); ++s) draft.states[s].name = "s" + std::to_string(s);
    candidate.game = build_game(draft);
  }
  return candidates;
}

}  // namespace detail
/// @endcond

/// Builds a generator from a sampler and a shrinker.
/// @param sample_value Maps a `Random&` to a value.
/// @param shrink_value Maps a value to a container of simpler values.
/// @return The RapidCheck generator.
template <class Sampler, class Shrinker>
auto make_generator(const Sampler& sample_value, const Shrinker& shrink_value) {
  const auto seeds =
      rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  return rc::gen::shrink(
      rc::gen::map(seeds,
                   [sample_value](std::uint64_t seed) {
                     Random random(seed);
                     return sample_value(random);
                   }),
      [shrink_value](const auto& value) { return rc::seq::fromContainer(shrink_value(value)); });
}

/// Generates the inputs of claims with generate_instance.
/// @param space The size limits and objective.
/// @param paper The paper whose parameters are sampled. It must outlive the generator.
/// @return The RapidCheck generator.
inline rc::Gen<Instance> instances(const SearchSpace& space = {},
                                   const Paper& paper = get_paper()) {
  return make_generator(
      [space, &paper](Random& random) {
        return generate_instance(random, space, paper.parameters);
      },
      [&paper](const Instance& instance) {
        return detail::get_renumbered_candidates(instance, paper.parameters);
      });
}

/// Generates the games that `conform` tests a solver on, including the adversarial ones.
/// @param ranges The constraints on the games and on their shrink candidates.
/// @param task The task that the games must be valid for.
/// @return The RapidCheck generator.
/// @throws InputError If `ranges` is invalid.
inline rc::Gen<Game> solver_games(const GameRanges& ranges = {}, Task task = Task::nash_value) {
  ranges.validate_ranges();
  return make_generator(
      [=](Random& random) {
        const size_t case_index = random.draw_index(60);
        return generate_conformance_problem(task, random.draw_uint64(), case_index, ranges)
            .instance.game;
      },
      [=](const Game& game) {
        std::vector<Game> candidates;
        for (const Instance& candidate : detail::get_renumbered_candidates({game})) {
          if (ranges.contains_game(candidate.game) && is_valid_for_task(task, candidate.game))
            candidates.push_back(candidate.game);
        }
        return candidates;
      });
}

/// Generates games.
/// @param space The size limits and objective.
/// @return The RapidCheck generator.
inline rc::Gen<Game> games(const SearchSpace& space = {}) {
  return make_generator(
      [space](Random& random) { return build_game(generate_game_draft(random, space)); },
      [](const Game& game) {
        return map_elements(detail::get_renumbered_candidates({game}),
                            [](const Instance& candidate) { return candidate.game; });
      });
}

/// Generates exact probability vectors.
/// @param size The number of entries.
/// @param is_positive Whether every entry must be positive.
/// @return The RapidCheck generator.
inline rc::Gen<Vector> distributions(size_t size, bool is_positive = false) {
  return make_generator(
      [=](Random& random) { return generate_distribution(random, size, is_positive); },
      shrink_distribution);
}

/// Generates exact policies.
/// @param game The game.
/// @param player The policy's player.
/// @param is_positive Whether every probability must be positive.
/// @return The RapidCheck generator.
inline rc::Gen<Policy> policies(const Game& game, Player player, bool is_positive = false) {
  return make_generator(
      [=](Random& random) { return generate_policy(random, game, player, is_positive); },
      [](const Policy& policy) {
        std::vector<Policy> candidates;
        for (size_t s = 0; s < policy.size(); ++s) {
          for (const Vector& p : shrink_distribution(policy[s]))
            candidates.emplace_back(policy)[s] = p;
        }
        return candidates;
      });
}

/// Generates parameter values.
/// @param space The upper limits of the parameters that are counts.
/// @param paper The paper whose parameters are sampled. It must outlive the generator.
/// @return The RapidCheck generator.
inline rc::Gen<Choices> parameters(const SearchSpace& space = {},
                                   const Paper& paper = get_paper()) {
  return make_generator(
      [space, &paper](Random& random) {
        return generate_parameter_values(random, space, paper.parameters);
      },
      [&paper](const Choices& choices) {
        return shrink_parameter_values(choices, paper.parameters);
      });
}

}  // namespace nashcert::testing
