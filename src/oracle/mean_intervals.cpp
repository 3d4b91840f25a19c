#include "mean_intervals.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nashcert {
namespace {

/// The number of values of lambda in compute_bernstein_radius().
constexpr int bernstein_lambda_count = 12;

/// Returns ln(1 / delta), where delta is the level of one side, one lambda and one interval.
double compute_log_threshold(size_t parameter_count, double level) {
  return std::log(2.0 * bernstein_lambda_count * static_cast<double>(parameter_count + 2)) -
         std::log(level);
}

/// Returns the radius of a confidence interval for the expectation mu of samples with
/// |X - mu| <= 1. `variance` is that of the n samples, and `threshold` is ln(1 / delta) / n.
///
/// For y >= -1 and psi = -ln(1 - lambda) - lambda, exp(lambda y - psi y^2) <= 1 + lambda y (Fan,
/// Grama and Liu 2015). By Markov's inequality, d = mean - mu therefore satisfies
/// lambda d - psi (variance + d^2) < threshold with probability 1 - delta. That excludes each d
/// between the two roots, and so each d above the smaller root if the larger one is at least 1.
double compute_bernstein_radius(double variance, double threshold) {
  double radius = std::numeric_limits<double>::infinity();
  for (int i = 0; i < bernstein_lambda_count; ++i) {
    const double lambda = std::ldexp(0.7, -i);
    const double psi = -std::log1p(-lambda) - lambda;
    const double constant = threshold + psi * variance;
    const double discriminant = lambda * lambda - 4 * psi * constant;
    if (discriminant < 0) continue;
    const double root = 2 * constant / (lambda + std::sqrt(discriminant));
    if (lambda / psi - root >= 1) radius = std::min(radius, root);
  }
  return radius;
}

/// Divides `direction` by its largest magnitude, so that no projection overflows.
FloatVector normalise_direction(FloatVector direction) {
  const double norm = float_sup_norm(direction);
  for (double& x : direction) x = norm > 0 ? x / norm : 0;
  return direction;
}

}  // namespace

double compute_float_dot(std::span<const double> u, std::span<const double> v) {
  return std::transform_reduce(u.begin(), u.end(), v.begin(), 0.0);
}

FloatVector add_multiple(FloatVector u, double factor, const FloatVector& v) {
  for (size_t i = 0; i < u.size(); ++i) u[i] += factor * v[i];
  return u;
}

FloatVector scale_floats(double factor, FloatVector v) {
  for (double& x : v) x *= factor;
  return v;
}

void SampleMoments::add_sample(double x) {
  const double deviation = x - mean;
  mean += deviation / static_cast<double>(++count);
  square_sum += deviation * (x - mean);
  low = std::min(low, x);
  high = std::max(high, x);
}

double MeanInterval::compute_statistic(double expected) const {
  return mean == expected ? 0 : std::min(std::abs(mean - expected) / margin, 1e300);
}

double MeanInterval::compute_detectable_bias() const {
  constexpr double normal_quantile_of_power = 1.2816;
  return margin + normal_quantile_of_power * standard_error;
}

MeanTest::MeanTest(std::span<const double> samples, const ScoreMap& scores, double return_bound,
                   double level, double tolerance)
    : samples_(samples),
      scores_(scores),
      score_bounds_(scores.bound_scores()),
      return_bound_(return_bound),
      log_threshold_(compute_log_threshold(score_bounds_.size(), level)),
      tolerance_(tolerance),
      intervals_(compute_intervals(Subset::all)),
      first_half_intervals_(compute_intervals(Subset::first_half)) {}

size_t MeanTest::compute_min_sample_count(size_t parameter_count, double level) {
  return static_cast<size_t>(std::ceil(10 * compute_log_threshold(parameter_count, level)));
}

// Fibonacci hashing selects the halves, so that both are balanced if the rows are sorted by start
// state or cycle through the start states.
template <class Visit>
void MeanTest::for_each_sample(Subset subset, const Visit& visit) const {
  const size_t k = score_bounds_.size();
  for (std::uint64_t i = 0; i < samples_.size() / k; ++i) {
    const Subset half =
        (i * 0x9e3779b97f4a7c15U) >> 63 == 0 ? Subset::first_half : Subset::second_half;
    if (subset == Subset::all || subset == half) visit(samples_.subspan(i * k, k));
  }
}

MeanInterval MeanTest::make_interval(const SampleMoments& moments, double score_bound,
                                     double tolerance) const {
  const auto n = static_cast<double>(moments.count);
  const double sigma = std::sqrt(moments.square_sum / n);
  const double B = std::max(
      {moments.high - moments.mean, moments.mean - moments.low, score_bound * return_bound_});
  const double radius =
      B == 0 ? 0 : B * compute_bernstein_radius(std::pow(sigma / B, 2), log_threshold_ / n);
  const double standard_error = sigma / std::sqrt(n);
  return {moments.mean, radius + tolerance, standard_error, standard_error + tolerance + B / n};
}

std::vector<MeanInterval> MeanTest::compute_intervals(Subset subset) const {
  std::vector<SampleMoments> moments(score_bounds_.size());
  for_each_sample(subset, [&](std::span<const double> sample) {
    for (size_t j = 0; j < sample.size(); ++j) moments[j].add_sample(sample[j]);
  });
  return tabulate(moments.size(), [&](size_t j) {
    return make_interval(moments[j], score_bounds_[j], tolerance_);
  });
}

MeanInterval MeanTest::project_samples(const FloatVector& direction, Subset subset) const {
  SampleMoments moments;
  for_each_sample(subset, [&](std::span<const double> sample) {
    moments.add_sample(compute_float_dot(sample, direction));
  });
  double l1_norm = 0;
  for (const double x : direction) l1_norm += std::abs(x);
  return make_interval(moments, scores_.bound_score(direction), tolerance_ * l1_norm);
}

MeanInterval MeanTest::compute_projected_interval(const FloatVector& direction) const {
  return project_samples(direction, Subset::all);
}

double MeanTest::compute_statistic(const FloatVector& expected,
                                   const FloatVector& alternative) const {
  const auto test_projection = [&](const FloatVector& direction, Subset subset) {
    const FloatVector u = normalise_direction(direction);
    return project_samples(u, subset).compute_statistic(compute_float_dot(expected, u));
  };
  const FloatVector deviation = tabulate(expected.size(), [&](size_t j) {
    const MeanInterval& half = first_half_intervals_[j];
    return half.margin > 0 ? (half.mean - expected[j]) / half.margin / half.margin : 0;
  });
  double statistic = std::max(test_projection(add_multiple(alternative, -1, expected), Subset::all),
                              test_projection(deviation, Subset::second_half));
  for (size_t j = 0; j < expected.size(); ++j)
    statistic = std::max(statistic, intervals_[j].compute_statistic(expected[j]));
  return statistic;
}

FloatVector MeanTest::standardise_vector(FloatVector v) const {
  for (size_t j = 0; j < v.size(); ++j)
    v[j] = intervals_[j].noise > 0 ? v[j] / intervals_[j].noise : 0;
  return v;
}

double MeanTest::compute_deviance(const FloatVector& expected,
                                  const FloatVector& alternative) const {
  const FloatVector u = normalise_direction(
      standardise_vector(standardise_vector(add_multiple(alternative, -1, expected))));
  const MeanInterval interval = compute_projected_interval(u);
  const auto compute_squared_z = [&](const FloatVector& v) {
    return std::pow((interval.mean - compute_float_dot(v, u)) / interval.noise, 2);
  };
  return interval.noise > 0 ? compute_squared_z(expected) - compute_squared_z(alternative) : 0;
}

}  // namespace nashcert
