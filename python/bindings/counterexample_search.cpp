// Binds falsify and tighten. The inputs and outputs of executor tasks are picklable tuples.

#include "bindings.hpp"
#include "nashcert/io/game_file.hpp"
#include "nashcert/report/search_series.hpp"

namespace nashcert::python {
namespace {

using FloatVector = std::vector<double>;
using StatisticsTuple =
    std::tuple<int, std::array<size_t, 8>, double, double, std::map<std::string, size_t>,
               FloatVector, FloatVector, FloatVector, StringList>;

StatisticsTuple sample_case_range(const Claim& claim, const SearchOptions& options,
                                  size_t begin_index, size_t end_index) {
  const SearchStatistics statistics = check_random_cases(claim, options, begin_index, end_index);
  return {static_cast<int>(statistics.verdict),
          {statistics.case_count, statistics.undecided_case_count, statistics.comparison_count,
           statistics.non_vacuous_count, statistics.sample_count, statistics.best_case_index,
           statistics.witness_case_index, statistics.non_vacuous_case_count},
          statistics.best_rank,
          statistics.witness_rank,
          statistics.discard_counts,
          statistics.case_scores,
          statistics.sides.lhs,
          statistics.sides.rhs,
          statistics.sides.labels};
}

using OptionalPath = std::optional<std::filesystem::path>;

/// Runs one search and adds it to `series`. `task_statistics` holds the results of an executor's
/// tasks in case order; if it is empty, the random cases are checked in this process.
void add_falsification(SearchSeries<SearchResult>& series, const Claim& claim,
                       const SearchOptions& options,
                       const std::vector<StatisticsTuple>& task_statistics,
                       const OptionalPath& output_directory) {
  SearchStatistics merged_statistics;
  for (const auto& [verdict, counts, best_rank, witness_rank, discard_counts, case_scores, lhs, rhs,
                    labels] : task_statistics) {
    merged_statistics.merge({static_cast<Verdict>(verdict),
                             counts[0],
                             counts[1],
                             counts[2],
                             counts[3],
                             counts[4],
                             counts[5],
                             best_rank,
                             counts[6],
                             witness_rank,
                             counts[7],
                             discard_counts,
                             case_scores,
                             {lhs, rhs, labels}});
  }
  series.run_search(
      [&] {
        return task_statistics.empty() ? falsify(claim, options)
                                       : finish_search(claim, options, merged_statistics);
      },
      [&](SearchResult& result) {
        if (output_directory) result.save_counterexample(*output_directory);
      });
}

using SegmentTuple =
    std::tuple<std::string, std::uint64_t, size_t, int, double, bool, double, std::string>;

Instance parse_instance(const std::string& text) { return parse_json_game(text).instance; }

SegmentTuple pack_segment(const SearchSegment& segment) {
  return {to_json_text({segment.instance}),
          segment.seed,
          segment.step_count,
          static_cast<int>(segment.frozen_variables),
          segment.score,
          segment.is_refuted,
          segment.max_ratio,
          segment.max_ratio_instance ? to_json_text({*segment.max_ratio_instance}) : ""};
}

SearchSegment unpack_segment(const SegmentTuple& packed_segment) {
  const auto& [instance_json, seed, step_count, frozen_variables, score, is_refuted, max_ratio,
               max_ratio_instance] = packed_segment;
  return {parse_instance(instance_json),
          seed,
          step_count,
          static_cast<SearchSegment::FrozenVariables>(frozen_variables),
          score,
          is_refuted,
          max_ratio,
          max_ratio_instance.empty() ? std::nullopt
                                     : std::optional(parse_instance(max_ratio_instance))};
}

std::vector<SegmentTuple> run_packed_segments(Claim claim, SearchOptions options,
                                              const StringMap& fixed_values,
                                              bool continues_after_refutation,
                                              const std::vector<SegmentTuple>& segments) {
  options.continues_after_refutation = continues_after_refutation;
  for (const auto& [name, value] : parse_parameter_values(fixed_values))
    std::tie(claim, options) = fix_search_variable(claim, options, name, value);
  return map_elements(run_search_segments(claim, options, map_elements(segments, unpack_segment)),
                      pack_segment);
}

/// Returns `options` with a segment executor that calls the Python function `runner`, which takes
/// the last three arguments of run_packed_segments.
SearchOptions with_segment_runner(SearchOptions options, nb::object runner) {
  options.segment_executor = [callable = make_gil_safe_handle(std::move(runner))](
                                 const SearchOptions& current_options,
                                 const std::vector<SearchSegment>& segments) {
    const auto fixed_values = current_options.fixed_values.to_text_pairs();
    return call_with_gil([&] {
      const nb::object results = (*callable)(StringMap(fixed_values.begin(), fixed_values.end()),
                                             current_options.continues_after_refutation,
                                             map_elements(segments, pack_segment));
      return map_elements(nb::cast<std::vector<SegmentTuple>>(results), unpack_segment);
    });
  };
  return options;
}

void add_tightening(SearchSeries<TighteningResult>& series, const Claim& claim,
                    const SearchOptions& options, const std::string& swept_variable,
                    const Vector& swept_values, const OptionalPath& output_directory) {
  series.run_search([&] { return tighten(claim, options, swept_variable, swept_values); },
                    [&](TighteningResult& result) {
                      if (output_directory && result.worst_case.ratio)
                        result.worst_case.search.save_instance(*output_directory);
                    });
}

template <class Result>
Class<SearchSeries<Result>> bind_series(Module& module, const char* name) {
  return Class<SearchSeries<Result>>(module, name)
      .def(nb::init<>())
      .def("is_empty", &SearchSeries<Result>::empty)
      .def("make_report", &SearchSeries<Result>::make_report);
}

}  // namespace

void bind_searches(Module& module) {
  Class<SearchOptions>(module, "SearchOptions")
      .def("__init__",
           [](SearchOptions* self, bool as_printed, int digits, size_t case_count,
              std::uint64_t seed, const std::string& budget_text, std::optional<size_t> step_count,
              const StringList& start_texts) {
             new (self) SearchOptions{
                 {as_printed, digits},    case_count, seed,
                 parse_real(budget_text), step_count, map_elements(start_texts, parse_instance)};
           })
      .def("with_segment_runner", with_segment_runner);
  module.def("sample_cases", sample_case_range, GilReleaseGuard());
  module.def("has_refutation", [](const StatisticsTuple& statistics) {
    return is_refutation(static_cast<Verdict>(std::get<0>(statistics)));
  });
  module.def("run_local_search", run_packed_segments, GilReleaseGuard());
  bind_series<SearchResult>(module, "FalsificationSeries")
      .def("run_search", add_falsification, GilReleaseGuard());
  bind_series<TighteningResult>(module, "TighteningSeries")
      .def("run_search", add_tightening, GilReleaseGuard());
}

}  // namespace nashcert::python
