/// @file
/// Accumulation of search results across claims.

#pragma once

#include <functional>
#include <vector>

#include "nashcert/report/reports.hpp"

namespace nashcert {

/// Collects the results of `falsify` or `tighten` on several claims, so that completed results can
/// still be reported after an interruption or an exception.
/// @tparam Result SearchResult or TighteningResult.
template <class Result>
class SearchSeries {
 public:
  /// Runs one search and stores its result, or its partial result if it is interrupted.
  /// @param search Runs the search.
  /// @param save_result Called with the stored result, including a partial one.
  /// @throws Interrupted If the search is interrupted. Any exception of a callback propagates.
  void run_search(const std::function<Result()>& search,
                  const std::function<void(Result&)>& save_result) {
    try {
      results_.push_back(search());
    } catch (const InterruptedWithResult<Result>& interruption) {
      is_interrupted_ = true;
      save_result(results_.emplace_back(interruption.partial_result));
      throw;
    } catch (const Interrupted&) {
      is_interrupted_ = true;
      throw;
    }
    save_result(results_.back());
  }

  /// Returns true if no result has been stored.
  bool empty() const { return results_.empty(); }

  /// Creates the report of the stored results.
  /// @param options The options of the searches.
  /// @return The report, with a note if a search was interrupted.
  Report make_report(const SearchOptions& options) const {
    Report report;
    if constexpr (std::same_as<Result, TighteningResult>) {
      report = make_tighten_report(results_, options);
    } else {
      report = falsify_report(results_, options);
    }
    if (is_interrupted_)
      report.notes.emplace_back(
          "The search was interrupted. The report covers only the cases that were checked before "
          "then.");
    return report;
  }

 private:
  std::vector<Result> results_;
  bool is_interrupted_ = false;
};

}  // namespace nashcert
