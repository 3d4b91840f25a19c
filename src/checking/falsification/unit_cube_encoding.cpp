#include "unit_cube_encoding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nashcert {
namespace {

/// Rounds a positive `x` to `digits` significant digits, or to an integer if it has more.
Real round_to_significant_digits(double x, int digits) {
  const int decimal_places = digits - 1 - static_cast<int>(std::floor(std::log10(x)));
  return rounded_to(Real::from_double(x), std::max(decimal_places, 0));
}

/// The map between a coordinate in [0, 1] and a number in [low, high].
struct CoordinateScale {
  enum Kind { linear, dense_near_bounds, log_effective_horizon };

  Real low;
  Real high;
  Kind kind = linear;

  double to_coordinate(const Real& x) const {
    if (!surely_less(low, high)) return 0;
    if (kind == log_effective_horizon)
      return ((1 - low) / (1 - x)).estimate_log2() / compute_log2_horizon_ratio();
    const double fraction = std::clamp(((x - low) / (high - low)).estimate(), 0.0, 1.0);
    return kind == linear ? fraction
                          : std::cbrt(fraction) / (std::cbrt(fraction) + std::cbrt(1 - fraction));
  }

  Real from_coordinate(double z) const {
    if (z <= 1e-5) return low;
    if (z >= 1 - 1e-5) return high;
    if (kind == linear) return low + rounded_to(Real::from_double(z), 4) * (high - low);
    if (kind == log_effective_horizon) {
      const double one_minus_gamma =
          std::max((1 - low).estimate() * std::exp2(-z * compute_log2_horizon_ratio()), 1e-300);
      return min(max(1 - round_to_significant_digits(one_minus_gamma, 3), low), high);
    }
    const double cubed_distance = std::pow(std::min(z, 1 - z), 3);
    const Real fraction = round_to_significant_digits(
        cubed_distance / (cubed_distance + std::pow(std::max(z, 1 - z), 3)), 4);
    return z < 0.5 ? low + fraction * (high - low) : high - fraction * (high - low);
  }

  double compute_log2_horizon_ratio() const { return ((1 - low) / (1 - high)).estimate_log2(); }
};

Vector decode_distribution(std::span<const double> weights, bool is_positive) {
  std::vector<double> clamped_weights =
      map_elements(weights, [](double w) { return std::clamp(w, 0.0, 1.0); });
  if (std::ranges::max(clamped_weights) == 0)
    clamped_weights[static_cast<size_t>(std::ranges::max_element(weights) - weights.begin())] = 1;
  const double total_weight = std::accumulate(clamped_weights.begin(), clamped_weights.end(), 0.0);
  constexpr long denominator = 100'000;
  std::vector<long> numerators = map_elements(clamped_weights, [&](double w) {
    return std::max(std::lround(w / total_weight * denominator), is_positive ? 1L : 0L);
  });
  *std::ranges::max_element(numerators) +=
      denominator - std::accumulate(numerators.begin(), numerators.end(), 0L);
  return map_elements(numerators, [](long numerator) { return ratio(numerator, denominator); });
}

}  // namespace

template <class ScalarVisitor, class DistributionVisitor>
void UnitCubeEncoding::visit_numbers(InstanceEditor& editor, Vector& value_errors,
                                     const ScalarVisitor& visit_scalar,
                                     const DistributionVisitor& visit_distribution) const {
  GameSetting& setting = editor.draft.setting;
  const bool is_discounted = setting.objective() == Objective::discounted;
  const auto [min_discount, max_discount] = space_->get_discount_range();
  // Values are encoded relative to the effective horizon, so they scale with the discount.
  const auto get_effective_horizon = [&] {
    return is_discounted ? 1 / (1 - setting.discount) : setting.horizon.value_or(1);
  };
  const Real initial_effective_horizon = get_effective_horizon();
  if (is_discounted && surely_less(min_discount, max_discount))
    visit_scalar(
        discount, setting.discount,
        CoordinateScale{min_discount, max_discount, CoordinateScale::log_effective_horizon});
  const CoordinateScale reward_scale =
      space_->beyond_paper_form ? CoordinateScale{-3, 5} : CoordinateScale{0, 1};
  const size_t state_count = editor.draft.states.size();
  const size_t outcome_count = state_count + (space_->beyond_paper_form ? 1 : 0);
  for (DraftState& state : editor.draft.states) {
    for (StateActionEntry& entry : state.entries) {
      visit_scalar(reward, entry.reward, reward_scale);
      Vector p(outcome_count);
      for (const auto& [t, probability] : entry.successors)
        p[std::min<size_t>(t, outcome_count - 1)] += probability;
      visit_distribution(transition, p, false);
      entry.successors = to_successors(p, state_count);
    }
    if (setting.horizon && !space_->is_episodic)
      visit_scalar(terminal, state.terminal_value, reward_scale);
  }
  for (const Component start : {rho, sigma}) {
    Vector& p = start == rho ? setting.rho : setting.sigma;
    if (p.empty()) p = make_uniform_distribution(state_count);
    visit_distribution(start, p, start == sigma);
  }
  for (Vector& p : editor.inputs.policies.max) visit_distribution(x, p, false);
  for (Vector& p : editor.inputs.policies.min) visit_distribution(f, p, true);
  for (Real& error : value_errors) visit_scalar(value, error, CoordinateScale{-1, 1});
  for (Real& v : std::span(editor.inputs.value).subspan(value_errors.size())) {
    visit_scalar(value, v /= initial_effective_horizon, reward_scale);
    v *= get_effective_horizon();
  }
  size_t component = variables;
  for (Variable& variable : editor.inputs.variables) {
    const CoordinateScale variable_scale{0, 1,
                                         variable.kind == Variable::Kind::real
                                             ? CoordinateScale::dense_near_bounds
                                             : CoordinateScale::linear};
    for (Vector& row : variable.rows) {
      if (variable.kind == Variable::Kind::policy) {
        visit_distribution(component, row, variable.is_positive);
      } else if (surely_less(variable.low, variable.high)) {
        for (Real& normalised_value : row)
          visit_scalar(component, normalised_value, variable_scale);
      }
    }
    ++component;
  }
}

UnitCubeEncoding::UnitCubeEncoding(const Instance& instance, const SearchSpace& space,
                                   bool reads_value)
    : base_(instance), space_(&space) {
  has_constant_value = instance.game.states() > 1 && base_.has_equal_stage_values();
  if (reads_value) value_errors_ = base_.compute_value_errors().value_or(Vector());
  InstanceEditor editor = base_;
  visit_numbers(
      editor, value_errors_,
      [&](size_t component, const Real& number, const CoordinateScale& scale) {
        blocks_.push_back({component, initial_point_.size(), 1, false});
        initial_point_.push_back(scale.to_coordinate(number));
      },
      [&](size_t component, const Vector& p, bool /*is_positive*/) {
        if (p.size() == 1) return;
        blocks_.push_back({component, initial_point_.size(), p.size(), true});
        std::ranges::transform(p, std::back_inserter(initial_point_), &Real::estimate);
      });
}

InstanceEditor UnitCubeEncoding::decode_point(const std::vector<double>& point) const {
  InstanceEditor editor = base_;
  Vector value_errors = value_errors_;
  size_t offset = 0;
  visit_numbers(
      editor, value_errors,
      [&](size_t, Real& number, const CoordinateScale& scale) {
        if (point[offset] != initial_point_[offset]) number = scale.from_coordinate(point[offset]);
        ++offset;
      },
      [&](size_t, Vector& p, bool is_positive) {
        if (p.size() == 1) return;
        const auto weights = std::span(point).subspan(offset, p.size());
        if (!std::ranges::equal(weights, std::span(initial_point_).subspan(offset, p.size())))
          p = decode_distribution(weights, is_positive);
        offset += p.size();
      });
  if (has_constant_value) editor.equalise_stage_values();
  if (!value_errors.empty()) editor.set_value_errors(value_errors);
  return editor;
}

}  // namespace nashcert
