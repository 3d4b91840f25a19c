/// @file
/// The stochastic local search for worst cases, which `falsify` and `tighten` share.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "nashcert/proofs_checks/check.hpp"

namespace nashcert {

/// A segment of one local search. It is self-contained, so it can run in any thread or process.
struct SearchSegment {
  /// The initial instance on input, and the final instance on output.
  Instance instance;
  /// The seed of the segment's random number generator.
  std::uint64_t seed = 0;
  /// The number of local search steps to run.
  size_t step_count = 0;
  /// The variables held fixed: none, the discount, or the iteration counts. Without this
  /// constraint, most searches converge to gamma = 0 or one iteration, where lhs / rhs often tends
  /// to 1. `resampled_counts` resamples the parameter values once, and then acts as `counts`.
  enum FrozenVariables : int { none, discount, counts, resampled_counts };
  /// The variables that this segment holds fixed.
  FrozenVariables frozen_variables = none;
  /// Finding::search_score of the final instance.
  double score = 0;
  /// Whether the claim fails on the final instance.
  bool is_refuted = false;
  /// The maximum of Finding::max_ratio over the visited instances.
  double max_ratio = 0;
  /// The visited instance that attains `max_ratio`, if any.
  std::optional<Instance> max_ratio_instance;
};

/// The options of `falsify` and `tighten`.
struct SearchOptions {
  /// Selects the printed or corrected form of the claim, and the precision of the result.
  CheckOptions check;
  /// The number of random cases.
  size_t case_count = 300;
  /// The seed from which the random cases and the local searches are derived.
  std::uint64_t seed = 0;
  /// The multiplier of a case's work limit, for claims that select their own iteration counts.
  Real budget = 1;
  /// The total number of local search steps. By default it is proportional to `case_count`.
  std::optional<size_t> local_search_step_count;
  /// Initial instances that precede the random cases, such as the worst cases of a similar claim.
  std::vector<Instance> start_instances;
  /// Parameters and variables that the local search holds fixed at these values.
  Choices fixed_values;
  /// Whether to keep maximising lhs / rhs after the claim has been refuted.
  bool continues_after_refutation = false;
  /// If set, it replaces the thread pool and must apply run_search_segment to each segment.
  std::function<std::vector<SearchSegment>(const SearchOptions&, const std::vector<SearchSegment>&)>
      segment_executor;
};

/// Returns the parameter declarations that a search samples from.
/// @param claim The claim whose paper declares the parameters.
/// @param budget The multiplier of the sampled `budget` parameter.
/// @return The paper's parameters, with the sampler of `budget` scaled.
/// @throws InputError If `budget` is out of range.
ParameterList get_search_parameters(const Claim& claim, const Real& budget);

/// Generates one random case of a search, deterministically.
/// @param claim The claim whose search space is sampled.
/// @param seed The seed of the search.
/// @param case_index The index of the case within the search.
/// @param budget The multiplier of the case's work limit, as in SearchOptions::budget.
/// @return The generated instance.
/// @throws InputError If `budget` or SearchSpace::count_limits is invalid.
Instance generate_search_case(const Claim& claim, std::uint64_t seed, size_t case_index,
                              const Real& budget = 1);

/// Checks a claim at 12 digits, without resolving near ties. A refutation is still proved.
/// @param claim The claim to check.
/// @param options Supplies `check.as_printed` and `fixed_values`.
/// @param[in,out] instance Receives the fixed values and the variables that the claim requested.
/// @return The low-precision finding.
/// @throws ClaimError If the claim's code fails.
Finding check_at_low_precision(const Claim& claim, const SearchOptions& options,
                               Instance& instance);

/// Runs one segment of local search, maximising Finding::search_score.
/// @param claim The claim to refute.
/// @param options The search options.
/// @param segment The initial instance, seed, step count and frozen variables.
/// @return `segment` with its final instance and scores.
/// @throws ClaimError If the claim's code fails.
SearchSegment run_search_segment(const Claim& claim, const SearchOptions& options,
                                 SearchSegment segment);

/// Runs segments in parallel, or through SearchOptions::segment_executor.
/// @param claim The claim to refute.
/// @param options The search options.
/// @param segments The segments to run.
/// @return The finished segments, truncated after the first refutation unless
/// `options.continues_after_refutation` is set.
/// @throws ClaimError If the claim's code fails before any segment refutes it.
std::vector<SearchSegment> run_search_segments(const Claim& claim, const SearchOptions& options,
                                               std::vector<SearchSegment> segments);

/// Runs local searches from `options.start_instances` and from the highest-scoring random cases,
/// stratified by state count and effective horizon. Searches with a high score or a recent
/// improvement receive more segments.
/// @param claim The claim to refute.
/// @param options The search options.
/// @param case_scores Finding::search_score of each random case.
/// @param step_count The total number of local search steps.
/// @return The first refuting segment, unless `options.continues_after_refutation` is set.
/// Otherwise the segment with the largest `max_ratio`, or nullopt if no segment has a ratio.
/// @throws InterruptedWithResult On interruption, with the best `std::optional<SearchSegment>`.
std::optional<SearchSegment> run_multistart_search(const Claim& claim, const SearchOptions& options,
                                                   const std::vector<double>& case_scores,
                                                   size_t step_count);

/// Removes the inputs that a claim did not read. Unread parameter values are kept if the claim read
/// policies or a value function that `instance` lacks, since those are derived from the parameters.
/// @param instance The checked instance.
/// @param used_inputs The parts of `instance` that the claim may have read.
/// @return `instance` with the unused policies, value function and parameter values cleared.
Instance remove_unused_inputs(Instance instance, const UsedInputs& used_inputs);

}  // namespace nashcert
