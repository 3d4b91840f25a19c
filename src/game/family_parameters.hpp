#pragma once

#include <fmt/format.h>

#include <set>

#include "nashcert/game/draft.hpp"
#include "nashcert/game/families.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {

/// The options of a game family. A size that remains in `options` after generation is one that
/// the family does not accept.
struct FamilyParameters {
  /// Removes the size `name` from `options` and returns it, or returns `default_value` if it is
  /// unset. Throws InputError unless the size is in [min_value, limits::states].
  size_t extract_size(const char* name, size_t default_value, size_t min_value = 1) {
    accepted_names.insert(name);
    const auto node = options.sizes.extract(name);
    const size_t value = node ? node.mapped() : default_value;
    if (value < min_value || value > limits::states) {
      throw InputError(fmt::format("{} must be between {} and {}; got {}", name, min_value,
                                   limits::states, value));
    }
    return value;
  }

  /// Returns the game's setting, with the discount from `options` or else `default_discount`.
  GameSetting make_setting(std::string title, std::string source,
                           const Real& default_discount = ratio(9, 10)) const {
    return {.discount = options.discount.value_or(default_discount),
            .title = std::move(title),
            .source = std::move(source)};
  }

  FamilyOptions options;
  /// The names of the size parameters that the family accepts, for the error message.
  std::set<std::string_view> accepted_names{"features"};
};

/// Throws InputError if the product of `factors`, which estimates the number of transitions or
/// feature entries of a generated game, exceeds `max_entry_count`.
inline void require_size_within_limit(std::initializer_list<size_t> factors,
                                      size_t max_entry_count = limits::transitions) {
  double product = 1;
  for (const size_t factor : factors) product *= static_cast<double>(factor);
  if (product > static_cast<double>(max_entry_count)) {
    throw InputError(fmt::format(
        "the size parameters give about {:.0f} stored entries; expected at most the limit of {}",
        product, max_entry_count));
  }
}

/// Generates a Garnet game: random rewards and random successors.
Game generate_garnet(FamilyParameters& parameters);
/// Generates a game with random transitions between neighbours on a toroidal grid.
Game generate_torus(FamilyParameters& parameters);
/// Generates Littman's grid soccer.
Game generate_soccer(FamilyParameters& parameters);
/// Generates the bidding game Oshi-Zumo.
Game generate_oshi_zumo(FamilyParameters& parameters);

/// The limit on transitions for families built through GameDraft, which uses more memory.
inline constexpr size_t max_draft_transition_count = 20'000'000;

}  // namespace nashcert
