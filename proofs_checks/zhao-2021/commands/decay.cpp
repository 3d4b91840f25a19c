// Implements fit_decay of rates.hpp in floating point. Its results are not certified.

#include <algorithm>
#include <cmath>

#include "nashcert/zhao/rates.hpp"

namespace nashcert {
namespace {

/// The base-2 logarithm of the error at n, where n is the swept count, or 1 / tau in a tau sweep.
struct LogErrorPoint {
  double n;
  double log2_error;
};

struct LinearFit {
  double slope;
  double squared_residual;
};

/// Returns the least-squares line through the points (compute_abscissa(n), log2_error).
LinearFit fit_line(std::span<const LogErrorPoint> points, const auto& compute_abscissa) {
  const auto point_count = static_cast<double>(points.size());
  double mean_x = 0;
  double mean_y = 0;
  for (const auto& [n, y] : points) {
    mean_x += compute_abscissa(n) / point_count;
    mean_y += y / point_count;
  }
  double sum_xx = 0;
  double sum_xy = 0;
  double sum_yy = 0;
  for (const auto& [n, y] : points) {
    sum_xx += (compute_abscissa(n) - mean_x) * (compute_abscissa(n) - mean_x);
    sum_xy += (compute_abscissa(n) - mean_x) * (y - mean_y);
    sum_yy += (y - mean_y) * (y - mean_y);
  }
  return {sum_xy / sum_xx, sum_yy - sum_xy * sum_xy / sum_xx};
}

double compute_log2(double n) { return std::log2(n); }

}  // namespace

DecayFit fit_decay(const std::vector<RatePoint>& points, bool is_tau, bool expects_geometric,
                   double remaining_decay) {
  constexpr double unresolved_log_error = -1e300;
  std::vector<LogErrorPoint> log_points = map_elements(points, [&](const RatePoint& point) {
    const bool is_resolved =
        surely_less(point.is_rounded ? negative_power_of_ten(10) : 0, point.error);
    const double parameter = point.parameter.estimate();
    return LogErrorPoint{is_tau ? 1 / parameter : parameter,
                         is_resolved ? point.error.estimate_log2() : unresolved_log_error};
  });
  std::ranges::sort(log_points, {}, &LogErrorPoint::n);
  log_points.erase(std::ranges::unique(log_points, {}, &LogErrorPoint::n).begin(),
                   log_points.end());
  DecayFit fit;
  if (!log_points.empty() && log_points.back().log2_error == unresolved_log_error) fit.floor = 0;
  std::erase_if(log_points, [](const LogErrorPoint& point) {
    return point.log2_error == unresolved_log_error;
  });
  // The error is treated as constant if its log-log slope has a magnitude below this exponent.
  constexpr double plateau_exponent = 0.1;
  if (!fit.floor && log_points.size() >= 2 &&
      std::abs(fit_line(std::span(log_points).last(2), compute_log2).slope) < plateau_exponent) {
    const double log2_plateau = log_points.back().log2_error;
    while (!log_points.empty() && log_points.back().log2_error < log2_plateau + 1)
      log_points.pop_back();
    // A constant tail may be an initial transient. It is reported as the floor only if an earlier
    // error is at least twice as large, or if it exceeds 100 * remaining_decay.
    if (!log_points.empty() || 100 * remaining_decay < std::exp2(log2_plateau))
      fit.floor = std::exp2(log2_plateau);
  }
  if (log_points.size() < 2) return fit;
  const auto tail_points =
      std::span(log_points)
          .last(std::clamp<size_t>((log_points.size() + 1) / 2,
                                   std::min<size_t>(3, log_points.size()), log_points.size()));
  const LinearFit geometric_fit = fit_line(tail_points, [](double n) { return n; });
  const LinearFit polynomial_fit = fit_line(tail_points, compute_log2);
  if (polynomial_fit.slope > -plateau_exponent) return fit;
  if (tail_points.size() == 2 ? expects_geometric
                              : geometric_fit.squared_residual < polynomial_fit.squared_residual) {
    fit.ratio = std::exp2(geometric_fit.slope);
  } else {
    fit.exponent = is_tau ? -polynomial_fit.slope : polynomial_fit.slope;
  }
  return fit;
}

}  // namespace nashcert
