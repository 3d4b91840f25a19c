#include "nashcert/game/input_policy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nashcert/game/builder.hpp"
#include "nashcert/number/float_functions.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/support/error.hpp"
#include "nashcert/support/float_environment.hpp"

namespace nashcert {
namespace {

/// Indexes the rows of a flattened policy, which has one row per state or per step and state.
class FlatPolicyLayout {
 public:
  FlatPolicyLayout(Game game, Player player, size_t entry_count)
      : game_(std::move(game)), player_(player) {
    const size_t entries_per_step = game_.data().action_offsets[player].back();
    if (entry_count != entries_per_step && entry_count != entries_per_step * game_.steps()) {
      throw InputError(fmt::format(
          "{}_policy needs one entry for each action of each state; got {} entries, "
          "and expected {}{}",
          to_name(player), entry_count, entries_per_step,
          game_.steps() > 1 ? fmt::format(", or {} for all {} steps",
                                          entries_per_step * game_.steps(), game_.steps())
                            : ""));
    }
    row_count_ = entry_count / entries_per_step * game_.states();
  }

  size_t row_count() const { return row_count_; }

  template <class Values>
  auto get_row(Values& values, size_t row_index) const {
    const std::vector<size_t>& action_offsets = game_.data().action_offsets[player_];
    const size_t s = row_index % game_.states();
    return std::span(values).subspan(
        row_index / game_.states() * action_offsets.back() + action_offsets[s],
        action_offsets[s + 1] - action_offsets[s]);
  }

  InputError make_row_error(size_t row_index, const std::string& cause) const {
    const std::string& name = game_.state_name(row_index % game_.states());
    return InputError{
        fmt::format("{}_policy: {}: {}", to_name(player_), format_state_location(name), cause)};
  }

 private:
  Game game_;
  Player player_;
  size_t row_count_ = 0;
};

void divide_by_sum(std::span<double> p) {
  const double probability_sum = std::accumulate(p.begin(), p.end(), 0.0);
  for (double& entry : p) entry /= probability_sum;
}

Vector compute_enclosed_softmax(std::span<const double> logits) {
  Vector finite_logits;
  for (const double logit : logits) {
    if (std::isfinite(logit)) finite_logits.emplace_back(to_shortest_decimal(logit).value);
  }
  const Real max_logit = max_of(finite_logits);
  size_t finite_index = 0;
  const Vector weights = map_elements(logits, [&](double logit) {
    return std::isfinite(logit) ? exp(finite_logits[finite_index++] - max_logit) : 0;
  });
  return (1 / sum(weights)) * weights;
}

/// Encloses the shortest decimals of each row of `probabilities`, divided by their sum.
Vector enclose_normalised_rows(const FlatPolicyLayout& layout,
                               const std::vector<double>& probabilities) {
  const auto enclose_power = [](int digits) { return negative_power_of_ten(digits).to_ball(); };
  constexpr int table_size = 24;
  const Vector powers = tabulate(table_size, enclose_power);
  Vector enclosures(probabilities.size());
  parallel_for(layout.row_count(), 32, [&](size_t row_index) {
    const std::span<Real> row = layout.get_row(enclosures, row_index);
    std::ranges::transform(layout.get_row(probabilities, row_index), row.begin(), [&](double p) {
      if (p == 0) return Real();
      const auto [significand, exponent] = to_shortest_digits(p);
      return -exponent < table_size ? Real(significand) * powers[static_cast<size_t>(-exponent)]
                                    : Real(significand) * enclose_power(-exponent);
    });
    const Real inverse_sum = 1 / sum(row);
    for (Real& p : row) p *= inverse_sum;
  });
  return enclosures;
}

}  // namespace

Vector InputPolicy::to_enclosures() const {
  if (compute_enclosures) return compute_enclosures();
  return map_elements(flatten_table(to_policy()), std::mem_fn(&Real::to_ball));
}

InputPolicy make_input_policy(const Game& game, Player player, Policy policy,
                              RoundingSummary input_rounding) {
  const DefaultFloatScope float_scope;
  InputPolicy result;
  for (const Real& p : std::views::join(policy)) {
    result.float_probabilities.push_back(p.estimate());
    result.has_underflow |= result.float_probabilities.back() == 0 && !p.is_zero();
  }
  const FlatPolicyLayout layout(game, player, result.float_probabilities.size());
  if (policy.size() != layout.row_count()) {
    throw InputError(fmt::format("{}_policy has {} rows; expected {}", to_name(player),
                                 policy.size(), layout.row_count()));
  }
  parallel_for(policy.size(), 256, [&](size_t row_index) {
    const Vector& p = policy[row_index];
    const size_t action_count = layout.get_row(result.float_probabilities, row_index).size();
    if (p.size() == action_count && are_all_exact(p) && surely_at_most(0, min_of(p)) &&
        surely_equal(sum(p), 1))
      return;
    throw layout.make_row_error(
        row_index,
        fmt::format("expected an exact distribution on the state's {} actions; got {} entries with "
                    "the sum {}{}",
                    action_count, p.size(), format_certified_digits(sum(p)),
                    p.empty() ? "" : " and the minimum " + format_certified_digits(min_of(p))));
  });
  result.compute_rows = [rows = std::make_shared<Policy>(std::move(policy)),
                         input_rounding = std::move(input_rounding)](RoundingSummary& rounding) {
    rounding.merge(input_rounding);
    return *rows;
  };
  return result;
}

bool is_float_distribution(std::span<const double> p, double sum_tolerance) {
  const double sum_error = std::abs(std::accumulate(p.begin(), p.end(), -1.0));
  return sum_error < std::max(0.99e-5, sum_tolerance) && std::ranges::min(p) >= 0;
}

// Each entry is within one rounding of its shortest decimal. For n actions, the float sum is
// within n roundings of the sum of the decimals.
std::optional<InputPolicy> make_policy_from_floats(const Game& game, Player player,
                                                   std::vector<double> probabilities,
                                                   double sum_tolerance) {
  const DefaultFloatScope float_scope;
  const FlatPolicyLayout layout(game, player, probabilities.size());
  InputPolicy result{probabilities, game.most_actions(player) + 3, {}};
  for (size_t row_index = 0; row_index < layout.row_count(); ++row_index) {
    const std::span<double> p = layout.get_row(result.float_probabilities, row_index);
    if (!is_float_distribution(p, sum_tolerance)) return std::nullopt;
    divide_by_sum(p);
  }
  const auto inputs = std::make_shared<const std::vector<double>>(std::move(probabilities));
  result.compute_enclosures = [=] { return enclose_normalised_rows(layout, *inputs); };
  result.compute_rows = [=](RoundingSummary& rounding) {
    std::vector<RoundingSummary> row_roundings(layout.row_count());
    Policy policy = parallel_tabulate(layout.row_count(), 128, [&](size_t row_index) {
      const std::span<const double> p = layout.get_row(*inputs, row_index);
      const auto outcomes = tabulate(p.size(), [&](size_t i) {
        return Outcome{static_cast<Index>(i), to_shortest_decimal(p[i])};
      });
      return to_distribution(outcomes, p.size(), row_roundings[row_index],
                             [](const Real&) { return true; });
    });
    for (const RoundingSummary& row_rounding : row_roundings) rounding.merge(row_rounding);
    return policy;
  };
  return result;
}

// Let m be the absolute value of a row's maximum logit. An exponent in [-100, 0] has an error
// below (2 m + 201) 2^-53, and bounded_exp adds 300 roundings. A probability incurs those errors
// twice, in its numerator and its denominator, plus n roundings for n actions.
InputPolicy make_policy_from_logits(const Game& game, Player player, std::vector<double> logits) {
  const DefaultFloatScope float_scope;
  const FlatPolicyLayout layout(game, player, logits.size());
  InputPolicy result{logits, 0, {}};
  double max_magnitude = 0;
  for (size_t row_index = 0; row_index < layout.row_count(); ++row_index) {
    const std::span<double> p = layout.get_row(result.float_probabilities, row_index);
    const double max_logit = std::ranges::max(p);
    if (!std::isfinite(max_logit) ||
        std::ranges::any_of(p, [](double x) { return std::isnan(x); })) {
      throw layout.make_row_error(
          row_index,
          fmt::format("logits must be finite or -inf, and not all -inf; got {}",
                      std::isinf(max_logit) ? fmt::format("the maximum {}", max_logit) : "nan"));
    }
    max_magnitude = std::max(max_magnitude, std::abs(max_logit));
    for (double& entry : p) {
      const bool is_negligible = entry - max_logit < -100;
      result.has_underflow |= is_negligible && std::isfinite(entry);
      entry = is_negligible ? 0 : bounded_exp(entry - max_logit);
    }
    divide_by_sum(p);
  }
  result.rounding_count = 2 * (2 * static_cast<size_t>(std::min(max_magnitude, 1e15)) + 504) +
                          game.most_actions(player);
  result.compute_rows = [layout, logits = std::move(logits)](RoundingSummary&) {
    return parallel_tabulate(layout.row_count(), 64, [&](size_t row_index) {
      return compute_enclosed_softmax(layout.get_row(logits, row_index));
    });
  };
  return result;
}

}  // namespace nashcert
