#include "nashcert/proofs_checks/tighten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "instance_editor.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/monitor.hpp"
#include "nashcert/support/suggestion.hpp"

namespace nashcert {
namespace {

using Profile = std::vector<std::pair<Real, WorstCase>>;

/// Returns the instance with the largest ratio among the random cases and the local searches.
/// Throws InterruptedWithResult<Instance> on an interruption after the first batch.
Instance find_worst_instance(const Claim& claim, const SearchOptions& options) {
  std::vector<SearchSegment> random_cases;
  const auto select_best_instance = [&](std::optional<SearchSegment> best_segment) {
    const SearchSegment& best_random_case =
        *std::ranges::max_element(random_cases, {}, &SearchSegment::max_ratio);
    if (!best_segment || best_random_case.max_ratio >= best_segment->max_ratio)
      best_segment = best_random_case;
    return best_segment->max_ratio_instance.value_or(best_segment->instance);
  };
  try {
    // An interruption loses only the current batch.
    const size_t batch_size = options.segment_executor ? options.case_count : 100;
    for (size_t begin_index = 0; begin_index < options.case_count; begin_index += batch_size) {
      report_progress("searching " + claim.id, begin_index, options.case_count);
      random_cases.append_range(run_search_segments(
          claim, options,
          tabulate(std::min(batch_size, options.case_count - begin_index), [&](size_t i) {
            return SearchSegment{
                generate_search_case(claim, options.seed, begin_index + i, options.budget)};
          })));
    }
    const auto step_count = std::max(1.5 * claim.space.local_search_steps_per_case, 8.0) *
                            static_cast<double>(options.case_count);
    return select_best_instance(run_multistart_search(
        claim, options, map_elements(random_cases, std::mem_fn(&SearchSegment::score)),
        options.local_search_step_count.value_or(static_cast<size_t>(step_count))));
  } catch (const InterruptedWithResult<std::optional<SearchSegment>>& interruption) {
    throw InterruptedWithResult(select_best_instance(interruption.partial_result));
  } catch (const Interrupted&) {
    if (random_cases.empty()) throw;
    throw InterruptedWithResult(select_best_instance({}));
  }
}

/// Shrinks `instance` while its largest ratio stays within 0.1% of the maximum seen. An instance
/// that refutes the claim must continue to refute it.
Instance shrink_worst_case(const Claim& claim, const SearchOptions& options, Instance instance) {
  const Finding initial_finding = check_at_low_precision(claim, options, instance);
  if (!initial_finding.max_ratio_comparison) return instance;
  double max_ratio = initial_finding.max_ratio;
  return shrink_search_case(claim, options, instance, [&](const Finding& finding) {
    max_ratio = std::max(max_ratio, finding.max_ratio);
    return finding.max_ratio >= max_ratio - std::abs(max_ratio) / 1000 &&
           is_refutation(finding.verdict) >= is_refutation(initial_finding.verdict);
  });
}

WorstCase measure_ratio(const Claim& claim, const SearchOptions& options, Instance instance) {
  Finding finding = check(claim, instance, options.check);
  instance = remove_unused_inputs(std::move(instance), finding.used_inputs);
  std::optional<Real> ratio;
  if (finding.max_ratio_comparison) {
    const PrecisionScope scope(compute_initial_precision(2 * options.check.digits));
    finding.reported_comparison = finding.max_ratio_comparison;
    ratio = finding.max_ratio_comparison->compute_ratio().value_or(Real::infinity());
  }
  return {{.claim = claim,
           .finding = std::move(finding),
           .case_count = options.case_count,
           .instance = std::move(instance),
           .as_printed = options.check.as_printed},
          ratio};
}

/// Finds, shrinks and measures the instance with the largest ratio. Throws
/// InterruptedWithResult<WorstCase> on an interruption after the first batch.
WorstCase find_worst_case(const Claim& claim, const SearchOptions& options) {
  std::optional<Instance> instance;
  try {
    instance = find_worst_instance(claim, options);
    instance = shrink_worst_case(claim, options, *instance);
    return measure_ratio(claim, options, *instance);
  } catch (const InterruptedWithResult<Instance>& interruption) {
    instance = interruption.partial_result;
  } catch (const Interrupted&) {
    if (!instance) throw;
  }
  const UninterruptibleScope uninterruptible;
  throw InterruptedWithResult(measure_ratio(claim, options, *instance));
}

double get_max_ratio(const WorstCase& worst_case) { return worst_case.search.finding.max_ratio; }

Vector get_default_profile_values(const Claim& claim, const std::string& profile_variable) {
  if (profile_variable != "discount") return {1, 2, 4, 8, 16};
  Vector discounts;
  for (const long effective_horizon : {2, 4, 10, 30, 100, 1000}) {
    const Real gamma = 1 - ratio(1, effective_horizon);
    if (claim.space.contains_discount(gamma)) discounts.push_back(gamma);
  }
  return discounts.empty() ? Vector{claim.space.get_discount_range().second} : discounts;
}

/// Returns the log-log slope of the ratio between the middle and the last point of the profile.
/// Returns nullopt if there are under 2 distinct usable points, or if log2 of the ratio both
/// increases and decreases by over 0.1 between them.
std::optional<double> fit_exponent(const TighteningResult& result) {
  std::vector<std::pair<double, double>> points;
  for (const auto& [value, worst_case] : result.profile) {
    const Real abscissa = result.profile_variable == "discount" ? 1 / (1 - value) : value;
    const double max_ratio = get_max_ratio(worst_case);
    if (surely_less(0, abscissa) && max_ratio > 0 && max_ratio < 1e300)
      points.emplace_back(abscissa.estimate_log2(), std::log2(max_ratio));
  }
  std::ranges::sort(points);
  if (points.size() < 2) return std::nullopt;
  const size_t middle_index = (points.size() - 1) / 2;
  const auto has_trend = [&](double sign) {
    return std::ranges::adjacent_find(points, [&](const auto& point, const auto& next_point) {
             return point >= points[middle_index] &&
                    sign * (next_point.second - point.second) > 0.1;
           }) != points.end();
  };
  if (has_trend(1) && has_trend(-1)) return std::nullopt;
  const auto [x, y] = points[middle_index];
  if (!(x < points.back().first)) return std::nullopt;
  return (points.back().second - y) / (points.back().first - x);
}

/// Returns the warm start for the search at `value`. For a profile over the discount, it sets the
/// discount of `instance` and rescales its value function. Otherwise it returns `instance`.
Instance adapt_to_profile_value(Instance instance, const std::string& profile_variable,
                                const Real& value) {
  if (profile_variable != "discount") return instance;
  InstanceEditor editor(instance);
  const std::optional<Vector> errors = editor.compute_value_errors();
  const Real previous_discount = std::exchange(editor.draft.setting.discount, value);
  editor.inputs.value = ((1 - previous_discount) / (1 - value)) * editor.inputs.value;
  if (errors) editor.set_value_errors(*errors);
  return std::move(editor).build_instance();
}

/// Traverses `profile` backwards. It repeats the search at a value, warm-started from the next
/// value's worst case, if that instance has a ratio over 1% higher at this value.
void run_backward_pass(const Claim& claim, const SearchOptions& options,
                       const std::string& profile_variable, Profile& profile) {
  for (size_t i = profile.size(); i-- > 1;) {
    auto& [value, worst_case] = profile[i - 1];
    auto [point_claim, point_options] =
        fix_search_variable(claim, options, profile_variable, value);
    point_options.start_instances = {
        adapt_to_profile_value(profile[i].second.search.instance, profile_variable, value)};
    if (check_at_low_precision(point_claim, point_options, point_options.start_instances[0])
            .max_ratio <= 1.01 * get_max_ratio(worst_case))
      continue;
    WorstCase repeated_case = find_worst_case(point_claim, point_options);
    if (get_max_ratio(repeated_case) > get_max_ratio(worst_case))
      worst_case = std::move(repeated_case);
  }
}

/// Appends the worst case at each of `values` to `profile`. Throws InputError if the claim does not
/// use `profile_variable`.
void extend_profile(const Claim& claim, const SearchOptions& options,
                    const std::string& profile_variable, const Vector& values, Profile& profile) {
  for (const Real& value : values) {
    auto [point_claim, point_options] =
        fix_search_variable(claim, options, profile_variable, value);
    if (!profile.empty())
      point_options.start_instances.push_back(profile.back().second.search.instance);
    for (Instance& start_instance : point_options.start_instances)
      start_instance = adapt_to_profile_value(start_instance, profile_variable, value);
    const SearchResult& result =
        profile.emplace_back(value, find_worst_case(point_claim, point_options)).second.search;
    if (profile_variable != "discount" && !result.instance.choices.find(profile_variable) &&
        !result.finding.is_discarded &&
        !std::ranges::contains(result.instance.variables, profile_variable, &Variable::name)) {
      auto known_names = map_elements(result.instance.variables, std::mem_fn(&Variable::name));
      known_names.emplace_back("discount");
      for (const auto& [name, parameter_value] : result.instance.choices)
        known_names.push_back(name);
      throw InputError(
          fmt::format("over: claim {} has no parameter or variable {}; expected \"discount\" or "
                      "the name of one that it uses",
                      claim.id, quote_unknown_name(profile_variable, known_names)));
    }
  }
}

TighteningResult summarise_profile(const std::string& profile_variable, Profile profile) {
  const auto get_point_ratio = [](const auto& point) { return get_max_ratio(point.second); };
  return {std::ranges::max(profile, {}, get_point_ratio).second, profile_variable,
          std::move(profile)};
}

}  // namespace

std::pair<Claim, SearchOptions> fix_search_variable(Claim claim, SearchOptions options,
                                                    const std::string& profile_variable,
                                                    const Real& value) {
  if (profile_variable == "discount") {
    if (claim.space.objective != Objective::discounted) {
      throw InputError(
          fmt::format("over=discount requires the discounted objective; {} has the {} objective",
                      claim.id, to_name(claim.space.objective)));
    }
    if (surely_less(value, 0) || !surely_less(value, 1))
      throw InputError("values: each discount must be at least 0 and less than 1, not " +
                       format_lossless_number(value));
    claim.space.discount_bounds = {value, value};
  }
  options.fixed_values.set(profile_variable, value);
  return {std::move(claim), std::move(options)};
}

TighteningResult tighten(const Claim& claim, const SearchOptions& input_options,
                         const std::string& profile_variable, Vector values) {
  SearchOptions options = input_options;
  options.continues_after_refutation = true;
  if (profile_variable.empty() && !values.empty()) {
    throw InputError("values has " + std::to_string(values.size()) +
                     " entries, but over is empty; expected the name of the variable to set");
  }
  if (!profile_variable.empty() && values.empty())
    values = get_default_profile_values(claim, profile_variable);
  const DefaultFloatScope float_scope;
  Profile profile;
  try {
    if (profile_variable.empty()) return {find_worst_case(claim, options)};
    options.local_search_step_count =
        options.local_search_step_count.value_or(8 * std::max<size_t>(options.case_count, 200));
    extend_profile(claim, options, profile_variable, values, profile);
    run_backward_pass(claim, options, profile_variable, profile);
    TighteningResult result = summarise_profile(profile_variable, std::move(profile));
    result.exponent = fit_exponent(result);
    return result;
  } catch (const InterruptedWithResult<WorstCase>& interruption) {
    if (profile_variable.empty())
      throw InterruptedWithResult(TighteningResult{interruption.partial_result});
    if (profile.size() < values.size())
      profile.emplace_back(values[profile.size()], interruption.partial_result);
  } catch (const Interrupted&) {
    if (profile.empty()) throw;
  }
  // No exponent is fitted to an incomplete profile.
  TighteningResult partial_result = summarise_profile(profile_variable, std::move(profile));
  partial_result.is_interrupted = true;
  throw InterruptedWithResult(std::move(partial_result));
}

}  // namespace nashcert
