// A test of the expectation of independent vectors, by empirical Bernstein confidence intervals.

#pragma once

#include "score_map.hpp"

namespace nashcert {

/// The statistics of a scalar sample.
struct SampleMoments {
  size_t count = 0;
  double mean = 0;
  /// The sum of the squared deviations from `mean`.
  double square_sum = 0;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void add_sample(double x);
};

/// A confidence interval for an expectation, widened by the tolerance.
struct MeanInterval {
  double mean = 0;
  double margin = 0;
  double standard_error = 0;
  /// The standard error, plus the tolerance and the effect of one extreme sample on the mean.
  double noise = 0;

  /// Returns |mean - `expected`| / margin, which is above 1 if `expected` is rejected.
  double compute_statistic(double expected) const;
  /// Returns the bias that is rejected with the probability `detection_power`, if the mean is
  /// normally distributed.
  double compute_detectable_bias() const;
};

/// Tests hypotheses about the expectation of gradient samples. Each test uses one interval for each
/// of the k parameters and two for projections, and each interval has the level `level` / (k + 2).
class MeanTest {
 public:
  /// `samples` is row-major, and it and `scores` must outlive this object. `return_bound` times a
  /// bound on the score is the size of a term that the samples may be too few to contain.
  /// `tolerance` is the bias of one parameter that is never rejected.
  MeanTest(std::span<const double> samples, const ScoreMap& scores, double return_bound,
           double level, double tolerance);

  /// Returns the number of samples from which every interval is finite.
  static size_t compute_min_sample_count(size_t parameter_count, double level);

  /// Returns the interval of each parameter.
  const std::vector<MeanInterval>& get_intervals() const { return intervals_; }
  /// Returns the interval for the inner product of a sample and `direction`.
  MeanInterval compute_projected_interval(const FloatVector& direction) const;
  /// Returns the largest MeanInterval::compute_statistic() for the hypothesis `expected`. One
  /// projection is on `alternative` - `expected`. The other is on the deviation of one half of the
  /// samples, and it uses only the other half.
  double compute_statistic(const FloatVector& expected, const FloatVector& alternative) const;
  /// Returns twice the logarithm of the likelihood of `alternative` over that of `expected`, for
  /// the projection that separates them, if its mean is normally distributed.
  double compute_deviance(const FloatVector& expected, const FloatVector& alternative) const;
  /// Divides each entry of `v` by the MeanInterval::noise of its parameter.
  FloatVector standardise_vector(FloatVector v) const;

 private:
  enum class Subset { all, first_half, second_half };

  template <class Visit>
  void for_each_sample(Subset subset, const Visit& visit) const;
  MeanInterval make_interval(const SampleMoments& moments, double score_bound,
                             double tolerance) const;
  std::vector<MeanInterval> compute_intervals(Subset subset) const;
  MeanInterval project_samples(const FloatVector& direction, Subset subset) const;

  std::span<const double> samples_;
  const ScoreMap& scores_;
  FloatVector score_bounds_;
  double return_bound_;
  double log_threshold_;
  double tolerance_;
  std::vector<MeanInterval> intervals_;
  std::vector<MeanInterval> first_half_intervals_;
};

/// Returns the inner product of two vectors of equal length.
double compute_float_dot(std::span<const double> u, std::span<const double> v);
/// Returns `u` + `factor` `v`.
FloatVector add_multiple(FloatVector u, double factor, const FloatVector& v);
/// Returns `factor` `v`.
FloatVector scale_floats(double factor, FloatVector v);

}  // namespace nashcert
