#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nashcert/algorithms/self_play.hpp"

/// @file
/// The algorithm identifiers, and flags that reproduce the errors in the paper's pseudocode.

namespace nashcert {

/// Algorithm 1, Algorithm 1 with entropy regularisation, or the sample-based Algorithm 3.
enum class Algorithm { population, entropy, online };

/// Returns the name that parse_algorithm accepts.
/// @param algorithm The algorithm.
/// @return The static string "population", "entropy" or "online".
const char* get_name(Algorithm algorithm);

/// Parses the name of an algorithm.
/// @param name "population", "entropy" or "online".
/// @return The algorithm with that name.
/// @throws InputError If `name` is any other string.
Algorithm parse_algorithm(std::string_view name);

/// Flags that each make one step of an algorithm run as the paper prints it, instead of in its
/// corrected form. docs/errata.md describes each difference.
struct Errata {
  /// Eq. 6, which builds each state's matrix game, omits the discount factor gamma.
  bool missing_discount = false;
  /// Algorithm 2's max player updates with the min player's sign.
  bool descending_max_player = false;
  /// Algorithm 2 returns its last iterate instead of the average.
  bool last_iterate = false;
  /// Algorithm 3 uses the biased estimator g_n = Qhat (psi(b) - psi(b')).
  bool biased_estimator = false;
  /// Algorithm 3's start distribution nu_0 draws the max player's first action uniformly, and its
  /// loss fits the joint advantage A instead of Abar, the mean of A over the max player's actions.
  bool uniform_start = false;
  /// Algorithm 4 returns its last iterate instead of the average.
  bool online_last_iterate = false;

  /// Returns an object with every flag set.
  static Errata make_all_enabled() { return {true, true, true, true, true, true}; }

  /// Sets flags by the ids of their claims.
  /// @param as_printed Whether to set every flag, regardless of `ids`.
  /// @param ids Claim ids, such as "eq-6".
  /// @return The flags that `as_printed` or `ids` select.
  /// @throws InputError If an element of `ids` is not the claim id of a flag.
  static Errata from_ids(bool as_printed, const std::vector<std::string>& ids);

  /// Lists the set flags that affect an algorithm.
  /// @param algorithm The algorithm to run. The first three flags affect both forms of Algorithm 1,
  /// and the last three affect Algorithm::online.
  /// @return The claim ids of those flags, as from_ids accepts them.
  std::vector<std::string> get_applicable_ids(Algorithm algorithm) const;
  /// Lists the set flags that an algorithm ignores.
  /// @param algorithm The algorithm to run.
  /// @return The claim ids of the set flags that get_applicable_ids omits.
  std::vector<std::string> get_inapplicable_ids(Algorithm algorithm) const;
  /// Returns `descending_max_player` and `last_iterate`, the flags that Algorithm 2 reads.
  SelfPlayVariant to_self_play_variant() const { return {descending_max_player, last_iterate}; }
  /// Compares all flags.
  bool operator==(const Errata&) const = default;
};

}  // namespace nashcert
