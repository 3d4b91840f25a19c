#include "nashcert/proofs_checks/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "nashcert/game/builder.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/limits.hpp"

namespace nashcert {
namespace {

/// Returns the sort key among comparisons of one verdict. The largest key is reported.
auto compute_priority(const Comparison& comparison) {
  const bool may_fail = comparison.verdict >= Verdict::undecided;
  double weight = comparison.estimate_ratio();
  if (may_fail) {
    weight = (comparison.lhs - comparison.rhs).estimate_log2();
  } else if (comparison.is_identity) {
    weight = comparison.lhs.estimate_log2();
  }
  return std::tuple(may_fail, !comparison.is_vacuous || may_fail, !comparison.is_identity, weight);
}

void require_same_length(size_t lhs_length, size_t rhs_length) {
  if (lhs_length == rhs_length) return;
  throw InputError(fmt::format("lhs has length {} and rhs has length {}; expected equal lengths",
                               lhs_length, rhs_length));
}

/// Returns the largest bit length among gamma, rho, sigma and the denominators of the rewards and
/// transition probabilities. With b bits, a value can be as small as 2^-b.
long compute_max_number_bits(const Game& game) {
  long max_bits = game.gamma().size_in_bits();
  for (const Fraction& reward : game.data().exact().reward)
    max_bits = std::max(max_bits, reward.denominator.bit_count());
  for (const Integer& total_weight : game.data().exact().total_weight)
    max_bits = std::max(max_bits, total_weight.bit_count());
  for (const Vector* start : {&game.setting().rho, &game.setting().sigma}) {
    for (const Real& p : *start) max_bits = std::max(max_bits, p.size_in_bits());
  }
  return max_bits;
}

/// Returns whether a sample mean `q` of `n` samples in [0, 1] rejects an expectation of at most
/// `p`. By Hoeffding's Theorem 1, the p-value is at most exp(-n KL(q || p)), which must be below
/// 10^-significance_digits.
bool is_significant(const Real& q, const Real& p, size_t n) {
  if (!surely_less(p, q)) return false;
  if (surely_at_most(p, 0)) return true;
  const Real q_lower = min(q.lower(), 1 - negative_power_of_ten(12));
  if (!surely_less(p, q_lower)) return false;
  const Real divergence = kl_divergence(Vector{q_lower, 1 - q_lower}, Vector{p, 1 - p});
  return surely_less(significance_digits * log(10), n * divergence);
}

}  // namespace

const char* get_name(Verdict verdict) {
  constexpr std::array names{"not-applicable", "holds",    "agrees", "consistent",
                             "undecided",      "rejected", "fails"};
  return names.at(static_cast<size_t>(verdict));
}

std::optional<Real> Comparison::compute_ratio() const {
  if (!surely_less(0, rhs)) return std::nullopt;
  return lhs / rhs;
}

double Comparison::estimate_ratio() const {
  const double quotient = surely_less(0, rhs) ? lhs.estimate() / rhs.estimate() : std::nan("");
  return std::isnan(quotient) ? -HUGE_VAL : quotient;
}

int compute_tie_digits(const Game& game, int digits) {
  const size_t size_based_digits = 150'000 / std::max<size_t>(game.nonzero_count(), 150);
  const long min_digits = std::max({4L * digits, 120L, static_cast<long>(size_based_digits)});
  return static_cast<int>(
      std::min<long>(min_digits + compute_max_number_bits(game) / 3, limits::tie_digits));
}

Evidence& Evidence::at(std::string label) {
  label_ = std::move(label);
  return *this;
}

/// Returns whether the inseparable `lhs` and `rhs` match to enough digits for the verdict `agrees`:
/// in absolute terms if both enclose zero, and otherwise in relative terms.
bool Evidence::are_sides_tied(const Real& lhs, const Real& rhs, bool is_identity) {
  if (!tie_digits_) tie_digits_ = is_low_precision_ ? digits_ : compute_tie_digits(*game_, digits_);
  const auto is_nonzero = [](const Real& x) { return surely_not(is_equal(x, 0)); };
  const Real hull = Real::hull(lhs, rhs);
  if (!is_nonzero(lhs) && !is_nonzero(rhs)) return has_digits(hull, *tie_digits_);
  return is_nonzero(hull) &&
         has_digits(hull / hull.midpoint(), is_identity ? digits_ : *tie_digits_);
}

std::string Evidence::format_label(std::optional<Entry> entry) const {
  if (!entry) return label_;
  return label_ + (label_.empty() ? "" : ", ") +
         (entry->count == game_->states() ? format_state_location(game_->state_name(entry->index))
                                          : fmt::format("entry {}", entry->index));
}

void SideEstimates::append(double lhs_estimate, double rhs_estimate, std::string label) {
  lhs.push_back(lhs_estimate);
  rhs.push_back(rhs_estimate);
  labels.push_back(std::move(label));
}

void Evidence::update_max_ratio(const Comparison& comparison, std::optional<Entry> entry) {
  const auto& [lhs, rhs] = std::tie(comparison.lhs, comparison.rhs);
  if (lhs.is_infinite() || rhs.is_infinite()) return;
  const bool has_ratio = surely_less(0, rhs);
  double ratio = is_refutation(comparison.verdict) ? 1e300 : -1e300;
  if (has_ratio) ratio = std::clamp((lhs.to_ball() / rhs).lower().estimate(), -1e299, 1e299);
  if (ratio > finding_.max_ratio) {
    finding_.max_ratio = ratio;
    finding_.max_ratio_comparison = comparison;
    finding_.max_ratio_comparison->label = format_label(entry);
  }
  // A vacuous inequality cannot be violated, so its score is reduced.
  if (comparison.is_vacuous && ratio > 0) ratio *= 0.6;
  const double slack = rhs.estimate() - lhs.estimate();
  constexpr double tie_tolerance = 1e-11;
  if (ratio > 0 ? std::abs(ratio - 1) > tie_tolerance : slack > tie_tolerance)
    finding_.search_score =
        std::max(finding_.search_score, ratio > 0 ? ratio : -1 / (1 + 1 / slack));
}

void Evidence::record_comparison(Comparison comparison, std::optional<Entry> entry) {
  finding_.verdict = std::max(finding_.verdict, comparison.verdict);
  if (is_side_condition_ && comparison.verdict == Verdict::holds) return;
  ++finding_.comparison_count;
  finding_.non_vacuous_count += comparison.is_vacuous ? 0 : 1;
  finding_.sample_count += comparison.sample_count;

  if (!is_side_condition_ && !comparison.is_identity) update_max_ratio(comparison, entry);
  if (!is_low_precision_ && finding_.comparison_count <= 1'000'000)
    finding_.sides.append(comparison.lhs.estimate(), comparison.rhs.estimate(),
                          format_label(entry));

  comparison.is_primary = is_primary_ && !comparison.is_vacuous;
  const auto compute_report_priority = [](const Comparison& candidate) {
    return std::tuple(candidate.verdict, candidate.is_primary, compute_priority(candidate));
  };
  std::optional<Comparison>& reported_comparison = finding_.reported_comparison;
  std::optional<Comparison>& tightest_comparison = finding_.tightest_comparison;
  const bool is_reported =
      !reported_comparison ||
      compute_report_priority(comparison) > compute_report_priority(*reported_comparison);
  const bool is_tightest = !is_side_condition_ &&
                           (!tightest_comparison ||
                            compute_priority(comparison) > compute_priority(*tightest_comparison));
  if (is_reported || is_tightest) comparison.label = format_label(entry);
  if (is_tightest) tightest_comparison = comparison;
  if (is_reported) reported_comparison = std::move(comparison);
}

void Evidence::compare_sides(const Real& lhs, const Real& rhs, bool is_identity,
                             const std::optional<Real>& trivial_bound, std::optional<Entry> entry) {
  const Truth truth = is_identity ? is_equal(lhs, rhs) : is_at_most(lhs, rhs);
  Verdict verdict = surely(truth) ? Verdict::holds : Verdict::fails;
  if (truth == Truth::unknown) {
    verdict = are_sides_tied(lhs, rhs, is_identity) ? Verdict::agrees : Verdict::undecided;
  }
  record_comparison(
      {lhs, rhs, is_identity, verdict, trivial_bound && surely_at_most(*trivial_bound, rhs)},
      entry);
}

void Evidence::at_most(const Real& lhs, const Real& rhs, const std::optional<Real>& trivial_bound) {
  compare_sides(lhs, scale_bound(rhs), false, trivial_bound, std::nullopt);
}

void Evidence::equal(const Real& lhs, const Real& rhs) {
  compare_sides(lhs, rhs, true, std::nullopt, std::nullopt);
}

void Evidence::at_most(const Vector& lhs, const Vector& rhs,
                       const std::optional<Real>& trivial_bound) {
  require_same_length(lhs.size(), rhs.size());
  for (size_t s = 0; s < lhs.size(); ++s) {
    compare_sides(lhs[s], scale_bound(rhs[s]), false, trivial_bound, Entry{s, lhs.size()});
  }
}

void Evidence::equal(const Vector& lhs, const Vector& rhs) {
  require_same_length(lhs.size(), rhs.size());
  for (size_t s = 0; s < lhs.size(); ++s)
    compare_sides(lhs[s], rhs[s], true, std::nullopt, Entry{s, lhs.size()});
}

void Evidence::equal(const Table& lhs, const Table& rhs) {
  require_same_length(lhs.size(), rhs.size());
  for (size_t s = 0; s < lhs.size(); ++s) {
    require_same_length(lhs[s].size(), rhs[s].size());
    for (size_t i = 0; i < lhs[s].size(); ++i) {
      compare_sides(lhs[s][i], rhs[s][i], true, std::nullopt, Entry{s, lhs.size()});
    }
  }
}

void Evidence::in_expectation(const Vector& samples, const Real& range, const Real& claimed_bound) {
  const Real bound = scale_bound(claimed_bound);
  if (samples.empty()) throw InputError("in_expectation: samples is empty; expected at least one");
  if (surely_less(min_of(samples), 0) || surely_less(range, max_of(samples))) {
    throw InputError(
        fmt::format("in_expectation: samples must be between 0 and {}; got samples from {} to {}",
                    format_certified_digits(range), format_certified_digits(min_of(samples)),
                    format_certified_digits(max_of(samples))));
  }
  const auto is_rejected_at = [&](const Real& sample_mean) {
    return surely_less(0, range) &&
           is_significant(sample_mean / range, bound / range, samples.size());
  };
  const Real sample_mean = mean(samples);
  const bool is_rejected = is_rejected_at(sample_mean) || surely_less(bound, 0);
  record_comparison(
      {sample_mean, bound, false, is_rejected ? Verdict::rejected : Verdict::consistent,
       !is_rejected && !is_rejected_at(range), samples.size()},
      std::nullopt);
}

Real Evidence::scale_bound(const Real& bound) const {
  return is_side_condition_ || !surely_less(0, bound) || bound.is_infinite()
             ? bound
             : bound_factor_ * bound;
}

void Evidence::set_parameters(Choices parameters, Choices required_parameters) {
  finding_.parameters = std::move(parameters);
  finding_.required_parameters = std::move(required_parameters);
}

Finding Evidence::get_finding() const {
  Finding result = finding_;
  if (result.comparison_count > 0) result.note = result.is_vacuous() ? vacuity_reason_ : "";
  if (result.verdict == Verdict::undecided && !source_location_.empty())
    result.note = "the enclosures of lhs and rhs overlap at " + source_location_;
  if (!result.is_vacuous()) result.required_parameters = {};
  return result;
}

}  // namespace nashcert
