/// @file
/// The counterexample search: random cases, then local search, then shrinking.

#pragma once

#include <map>

#include "nashcert/proofs_checks/local_search.hpp"

namespace nashcert {

/// Statistics of a range of random cases, up to and including the first that refutes the claim.
///
/// The rank of a case is lhs / rhs of its tightest comparison, or 0 if that is an identity. A
/// refutation ranks above every ratio, and a case without comparisons ranks below every ratio.
struct SearchStatistics {
  /// The verdict of highest precedence.
  Verdict verdict = Verdict::not_applicable;
  /// The number of cases that were checked.
  size_t case_count = 0;
  /// The number of cases whose verdict is undecided.
  size_t undecided_case_count = 0;
  /// The sum of Finding::comparison_count over the cases.
  size_t comparison_count = 0;
  /// The sum of Finding::non_vacuous_count over the cases.
  size_t non_vacuous_count = 0;
  /// The sum of Finding::sample_count over the cases.
  size_t sample_count = 0;
  /// The index of the refuting case, or else of the case with the largest lhs / rhs.
  size_t best_case_index = 0;
  /// The rank of the case at `best_case_index`.
  double best_rank = -1e300;
  /// The index of the highest-ranked case among those that have `verdict`.
  size_t witness_case_index = 0;
  /// The rank of the case at `witness_case_index`.
  double witness_rank = -1e300;
  /// The number of cases with a non-vacuous comparison.
  size_t non_vacuous_case_count = 0;
  /// The number of cases that each assumption discarded.
  std::map<std::string, size_t> discard_counts;
  /// Finding::search_score of each case.
  std::vector<double> case_scores;
  /// The sides of the tightest comparison of each case that has one.
  SideEstimates sides;

  /// Extends the statistics to the union of two consecutive ranges.
  /// @param next The following range. It is ignored if this range has a refutation.
  void merge(const SearchStatistics& next);
};

/// The result of a counterexample search.
struct SearchResult {
  /// The claim that the search tried to refute.
  Claim claim;
  /// The finding on `instance`, with the comparison and sample counts summed over the search.
  Finding finding;
  /// The number of random cases checked, plus one if the local search returned an instance.
  size_t case_count = 0;
  /// The number of those cases whose verdict is undecided.
  size_t undecided_case_count = 0;
  /// The number of those cases with a non-vacuous comparison.
  size_t non_vacuous_case_count = 0;
  /// The shrunk counterexample if the claim was refuted, and otherwise the tightest instance that
  /// has the verdict.
  Instance instance;
  /// Whether the printed form of the claim was checked.
  bool as_printed = false;
  /// The parameter values that overrode the instance's, as in ClaimResult.
  Choices parameter_overrides;
  /// The path of the counterexample file, once it is saved.
  std::string path;
  /// The number of cases that each assumption discarded.
  std::map<std::string, size_t> discard_counts;
  /// The sides of the tightest comparison of each case that has one.
  SideEstimates case_sides;

  /// Returns the instance, claim id and form, as input for the command `check`.
  Replay to_replay() const;
  /// Calls save_instance if the claim was refuted.
  /// @param output_directory The directory to write to.
  void save_counterexample(const std::filesystem::path& output_directory);
  /// Writes the replay file and sets `path`. A file with different contents is never overwritten.
  /// @param output_directory The directory to write to. It is created if necessary.
  /// @throws InputError If the file cannot be written.
  void save_instance(const std::filesystem::path& output_directory);
};

/// Checks a range of random cases in parallel, stopping at the first refutation.
/// @param claim The claim to refute.
/// @param options The search options.
/// @param begin_index The index of the first case.
/// @param end_index The index after the last case.
/// @return The statistics of the range, which do not depend on the thread count.
/// @throws InterruptedWithResult On interruption, with the SearchStatistics of the checked cases.
SearchStatistics check_random_cases(const Claim& claim, const SearchOptions& options,
                                    size_t begin_index, size_t end_index);

/// Runs the local search from the random cases, and shrinks any counterexample.
/// @param claim The claim to refute.
/// @param options The search options.
/// @param statistics The result of check_random_cases, starting at case 0.
/// @return The result of the whole search.
/// @throws InterruptedWithResult On interruption, with the SearchResult of the best case.
SearchResult finish_search(const Claim& claim, const SearchOptions& options,
                           const SearchStatistics& statistics);

/// Searches for a counterexample, by check_random_cases followed by finish_search.
/// @param claim The claim to refute.
/// @param options The search options.
/// @return The shrunk counterexample, or else the tightest instance.
/// @throws ClaimError If the claim's code fails.
/// @throws InterruptedWithResult On interruption after the first case, with a SearchResult.
SearchResult falsify(const Claim& claim, const SearchOptions& options);

/// Shrinks an instance within the claim's search space.
/// @param claim The claim that is checked on each candidate.
/// @param options The search options.
/// @param instance The instance to shrink.
/// @param is_acceptable Returns whether a candidate may replace `instance`, given its low-precision
/// finding.
/// @return The last accepted instance. It includes Finding::parameters, and its value function is
/// clipped by Paper::recast.
/// @throws InterruptedWithResult On interruption, with the smallest accepted Instance.
Instance shrink_search_case(const Claim& claim, const SearchOptions& options, Instance instance,
                            const std::function<bool(const Finding&)>& is_acceptable);

}  // namespace nashcert
