#include "nashcert/game/families.hpp"

#include <fmt/ranges.h>

#include <array>

#include "family_parameters.hpp"
#include "nashcert/support/float_environment.hpp"
#include "nashcert/support/random.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

/// Creates a 2 x 2 state with deterministic transitions. `entries` holds the reward and the next
/// state of each joint action, in row-major order.
DraftState make_2x2_state(std::string name, const std::vector<std::pair<Real, Index>>& entries) {
  const auto make_entry = [&](size_t a, size_t b) {
    const auto& [reward, next_state] = entries[2 * a + b];
    return StateActionEntry{reward, {{next_state, 1}}};
  };
  return {std::move(name), {2, 2, make_entry}, {}};
}

Game generate_big_match(FamilyParameters& parameters) {
  return build_game(
      {parameters.make_setting("The Big Match", "Gillette (1957); Blackwell and Ferguson (1968)"),
       {make_2x2_state("s0", {{1, 1}, {0, 2}, {0, 0}, {1, 0}}), make_absorbing_state("one", 1, 1),
        make_absorbing_state("zero", 2, 0)}});
}

// A correct guess advances one level, a guess that is too low returns to the first level, and a
// guess that is too high terminates play with reward 0.
Game generate_purgatory(FamilyParameters& parameters) {
  const size_t level_count = parameters.extract_size("levels", 7);
  require_size_within_limit({level_count, 4}, max_draft_transition_count);
  GameDraft draft{
      parameters.make_setting("Purgatory", "Hansen, Koucky and Miltersen (2009), discounted",
                              ratio(999, 1000)),
      {}};
  for (Index next_level = 1; next_level <= level_count; ++next_level) {
    draft.states.push_back(
        make_2x2_state("t" + std::to_string(next_level),
                       {{0, next_level}, {0, 0}, {0, termination_state}, {0, next_level}}));
  }
  draft.states.push_back(make_absorbing_state("heaven", termination_state, 1));
  return build_game(draft);
}

Game generate_ratio_game(FamilyParameters& parameters) {
  return build_game(
      {parameters.make_setting("The ratio game",
                               "Attributed to Daskalakis, Foster and Golowich, arXiv 2101.04233",
                               ratio(7, 10)),
       {make_2x2_state("s0", {{-1, 0},
                              {ratio(-1, 10), termination_state},
                              {ratio(1, 10), 0},
                              {0, termination_state}})}});
}

/// Returns `game` with random feature vectors whose entries are multiples of 1/100 in [-1, 1].
Game add_random_features(const Game& game, size_t feature_dimension, std::uint64_t seed) {
  const auto& offsets = game.data().action_offsets;
  require_size_within_limit({offsets.max.back() + offsets.min.back(), feature_dimension},
                            max_draft_transition_count);
  Random random(Random::derive_seed(seed, 1));
  auto data = std::make_shared<GameData>(game.data());
  for (size_t s = 0; s < game.states(); ++s) {
    for (const Player player : both_players) {
      data->details[s][player].features = {
          game.action_count(player, s), feature_dimension,
          [&](size_t, size_t) { return ratio(random.draw_integer(-100, 100), 100); }};
    }
  }
  return {data, game.setting()};
}

constexpr std::array<std::pair<const char*, Game (*)(FamilyParameters&)>, 7> family_generators{
    {{"garnet", generate_garnet},
     {"torus", generate_torus},
     {"soccer", generate_soccer},
     {"oshi-zumo", generate_oshi_zumo},
     {"big-match", generate_big_match},
     {"purgatory", generate_purgatory},
     {"ratio", generate_ratio_game}}};

}  // namespace

std::vector<std::string> list_family_names() {
  return map_elements(family_generators,
                      [](const auto& family) { return std::string(family.first); });
}

Game generate(std::string_view family, const FamilyOptions& options) {
  const DefaultFloatScope float_scope;
  for (const auto& [name, generate_family] : family_generators) {
    if (family != name) continue;
    FamilyParameters parameters{options};
    Game game = generate_family(parameters);
    if (options.sizes.contains("features")) {
      game = add_random_features(game, parameters.extract_size("features", 1), options.seed);
    }
    if (parameters.options.sizes.empty()) return game;
    const auto& [size_name, size_value] = *parameters.options.sizes.begin();
    throw InputError(
        fmt::format("the family {} has no size parameter {} (set to {}); expected one of: {}",
                    family, quote_unknown_name(size_name, parameters.accepted_names), size_value,
                    fmt::join(parameters.accepted_names, ", ")));
  }
  throw InputError(fmt::format("unknown family {}; choose from {}",
                               quote_unknown_name(family, list_family_names()),
                               fmt::join(list_family_names(), ", ")));
}

}  // namespace nashcert
