#include "nashcert/proofs_checks/falsify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <expected>

#include "nashcert/proofs_checks/shrinking.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

/// The smallest number of cases in a parallel batch, which is independent of the thread count.
constexpr size_t min_batch_size = 8;

/// Returns lhs / rhs of the tightest comparison, or 0 if it is an identity. A refutation ranks
/// above every ratio, and a finding with no comparison ranks below.
double compute_case_rank(const Finding& finding) {
  if (is_refutation(finding.verdict)) return 1e300;
  const std::optional<Comparison>& tightest_comparison = finding.tightest_comparison;
  if (!tightest_comparison) return -1e299;
  return tightest_comparison->is_identity
             ? 0
             : std::clamp(tightest_comparison->estimate_ratio(), -1e298, 1e298);
}

SearchStatistics make_case_statistics(const Finding& finding, size_t case_index) {
  const double rank = compute_case_rank(finding);
  SearchStatistics statistics{finding.verdict,
                              1,
                              finding.verdict == Verdict::undecided ? 1U : 0U,
                              finding.comparison_count,
                              finding.non_vacuous_count,
                              finding.sample_count,
                              case_index,
                              rank,
                              case_index,
                              rank,
                              finding.non_vacuous_count > 0 ? 1U : 0U};
  if (finding.is_discarded) statistics.discard_counts[finding.note] = 1;
  statistics.case_scores = {finding.search_score};
  if (const std::optional<Comparison>& comparison =
          finding.max_ratio_comparison ? finding.max_ratio_comparison : finding.tightest_comparison)
    statistics.sides.append(comparison->lhs.estimate(), comparison->rhs.estimate(),
                            "case " + std::to_string(case_index));
  return statistics;
}

bool is_better_witness(const SearchStatistics& candidate, const SearchStatistics& incumbent) {
  return std::pair(candidate.verdict, candidate.witness_rank) >
         std::pair(incumbent.verdict, incumbent.witness_rank);
}

/// An instance with its full-precision finding.
struct CheckedInstance {
  CheckedInstance(const Claim& claim, const SearchOptions& options, Instance unchecked_instance)
      : instance(std::move(unchecked_instance)), finding(check(claim, instance, options.check)) {
    instance.variables = finding.variables;
  }

  Instance instance;
  Finding finding;
};

/// The statistics of a search, and the instance that its result reports.
struct SearchWitness {
  SearchStatistics statistics;
  CheckedInstance best_case;
};

/// Selects the instance to report. `best_segment` is the result of the local search, if it ran.
SearchWitness select_witness(const Claim& claim, const SearchOptions& options,
                             SearchStatistics statistics,
                             const std::optional<SearchSegment>& best_segment) {
  const auto check_case = [&](size_t case_index) {
    return CheckedInstance(claim, options,
                           generate_search_case(claim, options.seed, case_index, options.budget));
  };
  CheckedInstance best_case = check_case(statistics.best_case_index);
  std::optional<CheckedInstance> witness;
  if (best_segment) {
    const CheckedInstance segment_case(claim, options,
                                       best_segment->is_refuted
                                           ? best_segment->instance
                                           : best_segment->max_ratio_instance.value());
    const SearchStatistics segment_statistics =
        make_case_statistics(segment_case.finding, statistics.case_count);
    if (segment_statistics.best_rank >= statistics.best_rank) best_case = segment_case;
    if (is_better_witness(segment_statistics, statistics)) witness = segment_case;
    statistics.merge(segment_statistics);
  }
  if (best_case.finding.verdict != statistics.verdict) {
    std::optional<Comparison> tightest_comparison =
        std::move(best_case.finding.tightest_comparison);
    best_case = witness ? *witness : check_case(statistics.witness_case_index);
    best_case.finding.tightest_comparison = std::move(tightest_comparison);
  }
  return {std::move(statistics), std::move(best_case)};
}

/// Replaces `witness.best_case` by shrink_counterexample() if that has the same verdict at full
/// precision. After an exception other than Interrupted, it only sets the finding's note.
void try_replace_counterexample(const Claim& claim, const SearchOptions& options,
                                SearchWitness& witness,
                                const std::function<Instance()>& shrink_counterexample) {
  try {
    CheckedInstance candidate(claim, options, shrink_counterexample());
    if (candidate.finding.verdict != witness.statistics.verdict) return;
    candidate.finding.parameters = {};
    witness.best_case = std::move(candidate);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    witness.best_case.finding.note =
        fmt::format("the counterexample could not be shrunk: {}", error.what());
  }
}

SearchResult make_search_result(const Claim& claim, const SearchOptions& options,
                                SearchWitness witness) {
  const SearchStatistics& statistics = witness.statistics;
  Finding& finding = witness.best_case.finding;
  const Instance instance =
      remove_unused_inputs(std::move(witness.best_case.instance), finding.used_inputs);
  finding.required_parameters = {};
  finding.comparison_count = statistics.comparison_count;
  finding.non_vacuous_count = statistics.non_vacuous_count;
  finding.sample_count = statistics.sample_count;
  Experiment experiment(get_paper(claim.paper), instance, options.check.as_printed,
                        options.check.digits);
  return {claim,
          finding,
          statistics.case_count,
          statistics.undecided_case_count,
          statistics.non_vacuous_case_count,
          instance,
          options.check.as_printed,
          get_parameter_overrides(claim, experiment),
          {},
          statistics.discard_counts,
          statistics.sides};
}

/// Merges `case_count` cases from `begin_index` into `statistics`. An exception is rethrown only if
/// no earlier case refutes the claim.
void check_case_batch(const Claim& claim, const SearchOptions& options, size_t begin_index,
                      size_t case_count, SearchStatistics& statistics) {
  const auto check_case = [&](size_t i) -> std::expected<SearchStatistics, std::exception_ptr> {
    try {
      const Instance instance =
          generate_search_case(claim, options.seed, begin_index + i, options.budget);
      return make_case_statistics(check(claim, instance, options.check), begin_index + i);
    } catch (const std::exception&) {
      return std::unexpected(std::current_exception());
    }
  };
  for (const auto& case_result : parallel_tabulate(case_count, 1, check_case)) {
    if (is_refutation(statistics.verdict)) return;
    if (!case_result) std::rethrow_exception(case_result.error());
    statistics.merge(*case_result);
  }
}

}  // namespace

void SearchStatistics::merge(const SearchStatistics& next) {
  if (is_refutation(verdict)) return;
  if (is_better_witness(next, *this)) {
    verdict = next.verdict;
    witness_rank = next.witness_rank;
    witness_case_index = next.witness_case_index;
  }
  case_count += next.case_count;
  undecided_case_count += next.undecided_case_count;
  comparison_count += next.comparison_count;
  non_vacuous_count += next.non_vacuous_count;
  non_vacuous_case_count += next.non_vacuous_case_count;
  sample_count += next.sample_count;
  for (const auto& [assumption, count] : next.discard_counts) discard_counts[assumption] += count;
  case_scores.append_range(next.case_scores);
  for (size_t i = 0; i < next.sides.lhs.size(); ++i)
    sides.append(next.sides.lhs[i], next.sides.rhs[i], next.sides.labels[i]);
  if (next.best_rank > best_rank) {
    best_rank = next.best_rank;
    best_case_index = next.best_case_index;
  }
}

SearchStatistics check_random_cases(const Claim& claim, const SearchOptions& options,
                                    size_t begin_index, size_t end_index) {
  const DefaultFloatScope float_scope;
  SearchStatistics statistics;
  try {
    while (begin_index < end_index && !is_refutation(statistics.verdict)) {
      report_progress("searching " + claim.id, begin_index, options.case_count);
      // The batch size grows with the case count, so that little work follows an early
      // counterexample and a long search uses all threads.
      const size_t batch_size =
          std::min(end_index - begin_index,
                   std::clamp(statistics.case_count, min_batch_size, 16 * min_batch_size));
      check_case_batch(claim, options, begin_index, batch_size, statistics);
      begin_index += batch_size;
    }
  } catch (const Interrupted&) {
    throw InterruptedWithResult(std::move(statistics));
  }
  return statistics;
}

Instance remove_unused_inputs(Instance instance, const UsedInputs& used_inputs) {
  // Policies and values that the instance lacks are derived from the parameters, so those are kept.
  const bool has_derived_inputs = (used_inputs.policies && instance.policies.max.empty()) ||
                                  (used_inputs.value && instance.value.empty());
  if (!used_inputs.parameters && !has_derived_inputs) instance.choices = {};
  if (!used_inputs.policies) instance.policies = {};
  if (!used_inputs.value) instance.value = {};
  return instance;
}

Instance shrink_search_case(const Claim& claim, const SearchOptions& options, Instance instance,
                            const std::function<bool(const Finding&)>& is_acceptable) {
  // The parameter values that the claim selected are stored in the instance, so that they can be
  // shrunk and a replay does not depend on the selection heuristic.
  instance.choices.update(check_at_low_precision(claim, options, instance).parameters);
  // `budget` keeps its low sampled value, so that float64 runs reject most candidates cheaply.
  ParameterList parameters = get_paper(claim.paper).parameters;
  std::erase_if(parameters, [&](const Parameter& parameter) {
    return parameter.name == "budget" || options.fixed_values.find(parameter.name);
  });
  try {
    shrink_instance(instance, parameters, [&](Instance& candidate) {
      report_progress("shrinking a case of " + claim.id, 0, 0);
      const Real& gamma = candidate.game.gamma();
      if (candidate.game.is_discounted() && !claim.space.contains_discount(gamma) &&
          !surely_equal(gamma, instance.game.gamma())) {
        return false;
      }
      const Variables previous_variables = candidate.variables;
      if (!is_acceptable(check_at_low_precision(claim, options, candidate))) return false;
      // A variable in `options.fixed_values` must not be shrunk.
      if (std::ranges::any_of(previous_variables, [&](const Variable& variable) {
            return !variable.is_normalised && options.fixed_values.find(variable.name);
          })) {
        return false;
      }
      instance = candidate;
      return true;
    });
  } catch (const Interrupted&) {
    throw InterruptedWithResult(std::move(instance));
  }
  if (surely_less(instance.choices.find("budget").value_or(1), 1)) instance.choices.erase("budget");
  // Shrinking the discount may move `instance.value` out of range, so the recast, clipped value
  // replaces it.
  const Experiment experiment(get_paper(claim.paper), instance, options.check.as_printed,
                              options.check.digits);
  std::copy_n(experiment.instance().value.begin(), instance.value.size(), instance.value.begin());
  return instance;
}

SearchResult finish_search(const Claim& claim, const SearchOptions& options,
                           const SearchStatistics& statistics) {
  const DefaultFloatScope float_scope;
  std::optional<SearchSegment> best_segment;
  std::optional<SearchWitness> witness;
  std::optional<Instance> shrunk_instance;
  try {
    if (!is_refutation(statistics.verdict)) {
      const auto step_count =
          claim.space.local_search_steps_per_case * static_cast<double>(options.case_count);
      best_segment = run_multistart_search(
          claim, options, statistics.case_scores,
          options.local_search_step_count.value_or(static_cast<size_t>(step_count)));
    }
    witness = select_witness(claim, options, statistics, best_segment);
    if (const Verdict verdict = witness->statistics.verdict; is_refutation(verdict)) {
      try_replace_counterexample(claim, options, *witness, [&] {
        return shrunk_instance.emplace(
            shrink_search_case(claim, options, witness->best_case.instance,
                               [&](const Finding& finding) { return finding.verdict == verdict; }));
      });
    }
    return make_search_result(claim, options, *witness);
  } catch (const InterruptedWithResult<std::optional<SearchSegment>>& interruption) {
    best_segment = interruption.partial_result;
  } catch (const InterruptedWithResult<Instance>& interruption) {
    shrunk_instance = interruption.partial_result;
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): rethrown with the result.
  }
  const UninterruptibleScope uninterruptible;
  if (!witness) witness = select_witness(claim, options, statistics, best_segment);
  if (shrunk_instance)
    try_replace_counterexample(claim, options, *witness, [&] { return *shrunk_instance; });
  throw InterruptedWithResult(make_search_result(claim, options, *witness));
}

// An unregistered claim whose id is also registered gets the prefix "own/", so that a replay does
// not check the registered claim instead.
Replay SearchResult::to_replay() const {
  const bool is_id_registered = claim.paper.empty() && find_claim(claim.id) != nullptr;
  return {instance, (is_id_registered ? "own/" : "") + claim.id, as_printed};
}

void SearchResult::save_counterexample(const std::filesystem::path& output_directory) {
  if (is_refutation(finding.verdict)) save_instance(output_directory);
}

void SearchResult::save_instance(const std::filesystem::path& output_directory) {
  const UninterruptibleScope uninterruptible;
  // A failure to create the directory is reported by write_file.
  std::error_code ignored_error;
  create_directories(output_directory, ignored_error);
  const std::string json_text = to_json_text(to_replay());
  std::string file_stem = claim.id;
  std::ranges::replace(file_stem, '/', '-');
  // An existing file is overwritten only if its contents are identical.
  std::filesystem::path file_path = output_directory / (file_stem + ".json");
  for (int copy_index = 2; exists(file_path, ignored_error) && read_bytes(file_path) != json_text;
       ++copy_index)
    file_path = output_directory / fmt::format("{}.{}.json", file_stem, copy_index);
  write_file(file_path, [&](Output& out) { out << json_text; });
  path = file_path.string();
}

SearchResult falsify(const Claim& claim, const SearchOptions& options) {
  try {
    return finish_search(claim, options, check_random_cases(claim, options, 0, options.case_count));
  } catch (const InterruptedWithResult<SearchStatistics>& interruption) {
    if (interruption.partial_result.case_count == 0) throw;
    const DefaultFloatScope float_scope;
    const UninterruptibleScope uninterruptible;
    throw InterruptedWithResult(make_search_result(
        claim, options, select_witness(claim, options, interruption.partial_result, {})));
  }
}

}  // namespace nashcert
