// The multistart strategy: allocates local search segments to start instances, in rounds.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "nashcert/proofs_checks/generators.hpp"
#include "nashcert/proofs_checks/local_search.hpp"
#include "nashcert/support/monitor.hpp"

namespace nashcert {
namespace {

constexpr size_t segments_per_round = 4;
constexpr size_t steps_per_segment = 60;

/// Returns the indices below `count`, stably sorted by decreasing get_key(index).
template <class GetKey>
std::vector<size_t> argsort_descending(size_t count, const GetKey& get_key) {
  std::vector<size_t> indices(count);
  std::ranges::iota(indices, 0);
  std::ranges::stable_sort(indices, std::greater(), get_key);
  return indices;
}

/// Returns `options.start_instances`, followed by at most 10 * `start_count` of the highest-scoring
/// cases. The cases are grouped by state count, is_mdp() and effective horizon, and are ordered by
/// their rank within the group.
std::vector<Instance> select_start_instances(const Claim& claim, const SearchOptions& options,
                                             const std::vector<double>& case_scores,
                                             size_t start_count) {
  std::vector<size_t> case_order =
      argsort_descending(case_scores.size(), [&](size_t i) { return case_scores[i]; });
  std::erase_if(case_order, [&](size_t i) { return case_scores[i] == -1e300; });
  case_order.resize(std::min(case_order.size(), 10 * start_count));
  std::map<std::tuple<size_t, bool, int>, size_t> group_counts;
  std::multimap<size_t, Instance> instances_by_rank;
  for (const size_t case_index : case_order) {
    Instance instance = generate_search_case(claim, options.seed, case_index, options.budget);
    const Game& game = instance.game;
    const int horizon_digits =
        game.is_discounted() ? estimate_integer_digits(game.effective_horizon() / 3) : 0;
    // A game with one state or with gamma = 0 rarely improves, so it is ranked later.
    const size_t rank_penalty = game.states() == 1 || game.gamma().is_zero() ? 1 : 0;
    instances_by_rank.emplace(
        rank_penalty + group_counts[{game.states(), game.is_mdp(), horizon_digits}]++,
        std::move(instance));
  }
  std::vector<Instance> start_instances = options.start_instances;
  for (auto& entry : instances_by_rank) start_instances.push_back(std::move(entry.second));
  return start_instances;
}

/// The progress of the local search from one start instance.
struct SearchTrajectory {
  SearchSegment segment;
  /// The exponential moving average of the score gain per segment.
  double recent_gain = 0;
  int stall_count = 0;

  void record_segment(SearchSegment next_segment, bool is_first_segment) {
    const double score_gain = std::max(next_segment.score, 0.0) - std::max(segment.score, 0.0);
    recent_gain =
        is_first_segment ? std::min(score_gain / 2 + 0.02, 0.1) : (recent_gain + score_gain) / 2;
    stall_count = score_gain > 2e-3 * next_segment.score ? 0 : stall_count + 1;
    segment = std::move(next_segment);
    segment.frozen_variables = std::min(segment.frozen_variables, SearchSegment::counts);
  }

  /// Returns the priority for further segments: max(score, 0) * 0.8^stall_count + 2 * recent_gain.
  /// The decay keeps a search that has converged to a ratio near 1 from receiving every segment.
  double compute_priority() const {
    return std::max(segment.score, 0.0) * std::pow(0.8, stall_count) + 2 * recent_gain;
  }
};

}  // namespace

ParameterList get_search_parameters(const Claim& claim, const Real& budget) {
  make_budget_parameter().validate_value(budget);
  ParameterList parameters = get_paper(claim.paper).parameters;
  for (Parameter& parameter : parameters) {
    if (parameter.name != "budget" || !parameter.sampler) continue;
    parameter.sampler = [sampler = parameter.sampler, budget](Random& random,
                                                              const SearchSpace& space) {
      const std::optional<Real> sampled_budget = sampler(random, space);
      return sampled_budget ? std::optional(*sampled_budget * budget) : sampled_budget;
    };
  }
  return parameters;
}

Instance generate_search_case(const Claim& claim, std::uint64_t seed, size_t case_index,
                              const Real& budget) {
  Random random(Random::derive_seed(seed, case_index));
  // On extremal instances, a claim that selects its counts within a budget is usually vacuous.
  const bool is_edge_case =
      !claim.space.unset_parameters.empty() || case_index % (claim.space.has_features ? 2 : 4) == 0;
  return (is_edge_case ? generate_instance : generate_extremal_instance)(
      random, claim.space, get_search_parameters(claim, budget));
}

std::vector<SearchSegment> run_search_segments(const Claim& claim, const SearchOptions& options,
                                               std::vector<SearchSegment> segments) {
  const auto is_terminating_segment = [&](const SearchSegment& segment) {
    return segment.is_refuted && !options.continues_after_refutation;
  };
  if (options.segment_executor) {
    segments = call_user_code([&] { return options.segment_executor(options, segments); });
  } else {
    // Threads take the segments in order, so that those after a refutation are skipped.
    std::atomic<size_t> next_index = 0;
    std::atomic<bool> is_finished = false;
    std::vector<std::exception_ptr> errors(segments.size());
    parallel_for(segments.size(), 1, [&](size_t) {
      if (is_finished) return;
      const size_t i = next_index++;
      try {
        segments[i] = run_search_segment(claim, options, segments[i]);
      } catch (const std::exception&) {
        errors[i] = std::current_exception();
      }
      if (errors[i] || is_terminating_segment(segments[i])) is_finished = true;
    });
    // An exception is rethrown only if no earlier segment refutes the claim.
    for (size_t i = 0; i < segments.size() && !is_terminating_segment(segments[i]); ++i) {
      if (errors[i]) std::rethrow_exception(errors[i]);
    }
  }
  const auto first_refutation = std::ranges::find_if(segments, is_terminating_segment);
  if (first_refutation != segments.end()) segments.erase(first_refutation + 1, segments.end());
  return segments;
}

std::optional<SearchSegment> run_multistart_search(const Claim& claim, const SearchOptions& options,
                                                   const std::vector<double>& case_scores,
                                                   size_t step_count) {
  constexpr size_t steps_per_round = segments_per_round * steps_per_segment;
  const size_t round_count = (step_count + steps_per_round - 1) / steps_per_round;
  std::optional<SearchSegment> best_segment;
  try {
    const std::vector<Instance> start_instances =
        select_start_instances(claim, options, case_scores, 4 * round_count);
    std::vector<SearchTrajectory> trajectories;
    for (size_t round = 0; round < round_count && !start_instances.empty(); ++round) {
      report_progress("running local search on " + claim.id, round, round_count);
      // The number of restarts per round decreases. With `continues_after_refutation`, the last
      // fifth of the rounds has none, and continues the highest-scoring trajectories.
      const bool is_polishing = options.continues_after_refutation && 5 * round >= 4 * round_count;
      const size_t previous_trajectory_count = trajectories.size();
      const size_t max_restart_count =
          round < 2 ? segments_per_round : (2 * round < round_count ? 2 : 1);
      const size_t restart_count =
          is_polishing && round > 0
              ? 0
              : std::min(max_restart_count, start_instances.size() - previous_trajectory_count);
      std::vector<size_t> trajectory_indices =
          argsort_descending(previous_trajectory_count, [&](size_t i) {
            return is_polishing ? trajectories[i].segment.score
                                : trajectories[i].compute_priority();
          });
      trajectory_indices.resize(
          std::min(previous_trajectory_count, segments_per_round - restart_count));
      for (size_t i = previous_trajectory_count; i < previous_trajectory_count + restart_count;
           ++i) {
        trajectories.push_back(
            {{.instance = start_instances[i],
              .frozen_variables = i < options.start_instances.size()
                                      ? SearchSegment::none
                                      : static_cast<SearchSegment::FrozenVariables>(i % 4)}});
        trajectory_indices.push_back(i);
      }
      std::vector<SearchSegment> segments = run_search_segments(
          claim, options, map_elements(trajectory_indices, [&](size_t i) {
            const auto& [segment, recent_gain, stall_count] = trajectories[i];
            return SearchSegment{segment.instance,
                                 Random::derive_seed(Random::derive_seed(~options.seed, round), i),
                                 step_count / (round_count * segments_per_round),
                                 stall_count > 1 ? SearchSegment::none : segment.frozen_variables};
          }));
      for (size_t k = 0; k < segments.size(); ++k) {
        SearchSegment& segment = segments[k];
        if (segment.is_refuted && !options.continues_after_refutation) return segment;
        if (segment.max_ratio_instance &&
            (!best_segment || segment.max_ratio > best_segment->max_ratio))
          best_segment = segment;
        trajectories[trajectory_indices[k]].record_segment(
            std::move(segment), trajectory_indices[k] >= previous_trajectory_count);
      }
      if (best_segment && best_segment->max_ratio == 1e300) break;
    }
  } catch (const Interrupted&) {
    throw InterruptedWithResult(std::move(best_segment));
  }
  return best_segment;
}

}  // namespace nashcert
