/// @file
/// Generators for named families of benchmark games.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nashcert/game/game.hpp"

namespace nashcert {

/// The parameters of generate().
struct FamilyOptions {
  /// Size parameters by name. Each family accepts some of states, actions, min_actions,
  /// successors, width, height, coins and levels, and has defaults for them. Every family accepts
  /// `features`, the length of random feature vectors; without it, features are one-hot.
  std::map<std::string, size_t> sizes;
  /// The discount. If empty, the family's default is used.
  std::optional<Real> discount;
  /// The seed for random rewards, transitions and features.
  std::uint64_t seed = 0;
};

/// Returns the family names: garnet, torus, soccer, oshi-zumo, big-match, purgatory and ratio.
std::vector<std::string> list_family_names();

/// Generates a game. The same arguments give the same game on every platform.
/// @param family A name from list_family_names().
/// @param options The sizes, discount and seed.
/// @return The game.
/// @throws InputError for an unknown family, an unknown size parameter, or a size out of range.
Game generate(std::string_view family, const FamilyOptions& options = {});

}  // namespace nashcert
