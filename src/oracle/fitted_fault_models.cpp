// Fault models with parameters that are fitted to the answer. A model requires more distinct values
// than parameters, since it would otherwise fit any answer. The exception is a fitted discount that
// equals a common one, such as 0.99.

#include <algorithm>
#include <cmath>

#include "fault_models.hpp"
#include "float_game.hpp"

namespace nashcert {
namespace {

size_t count_distinct_values(FloatVector v, bool counts_zero) {
  const double resolution = float_sup_norm(v) / 1000;
  if (!counts_zero) std::erase_if(v, [&](double x) { return std::abs(x) <= resolution; });
  std::ranges::sort(v);
  size_t distinct_count = 0;
  for (double previous_value = 0; const double x : v) {
    if (distinct_count > 0 && x - previous_value <= resolution * 1e-3) continue;
    previous_value = x;
    ++distinct_count;
  }
  return distinct_count;
}

/// Returns the discount that minimises the Bellman residual of `v`, by 4 Gauss-Newton iterations.
double fit_discount(const Game& game, const OracleRequest& request, const FloatVector& v) {
  constexpr double difference_step = 1e-6;
  double gamma = game.gamma().estimate();
  for (int iteration = 0; iteration < 4; ++iteration) {
    const FloatVector image = RequestOperator(game, request, gamma)(v);
    const FloatVector perturbed_image = RequestOperator(game, request, gamma + difference_step)(v);
    double slope = 0;
    double curvature = 0;
    for (size_t s = 0; s < v.size(); ++s) {
      const double difference = perturbed_image[s] - image[s];
      slope += (image[s] - v[s]) * difference;
      curvature += difference * difference;
    }
    gamma -= difference_step * slope / curvature;
  }
  return gamma;
}

std::vector<FaultModel> fit_discount_models(const Game& game, const OracleRequest& request,
                                            const FloatVector& actual_values) {
  if (!game.is_discounted() || is_regularised(request.get_temperatures())) return {};
  const double gamma = fit_discount(game, request, actual_values);
  const bool is_common_discount = std::ranges::any_of(
      std::array{0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999}, [&](double common_discount) {
        return std::abs(gamma - common_discount) < 1e-4 * (1 - common_discount);
      });
  if (!(gamma > 1e-6 && gamma < 1) ||
      (!is_common_discount && count_distinct_values(actual_values, false) < 2))
    return {};
  return {{with_discount(game, Real(to_shortest_decimal(gamma).value)), request}};
}

}  // namespace

std::vector<FaultModel> fit_fault_models(std::string_view cause_id, const Game& game,
                                         const OracleRequest& request,
                                         const FloatVector& actual_values,
                                         const FloatVector& expected_values) {
  if (cause_id == "other-discount") return fit_discount_models(game, request, actual_values);
  std::vector<FaultModel> models;
  const auto min_index =
      static_cast<size_t>(std::ranges::min_element(expected_values) - expected_values.begin());
  const auto max_index =
      static_cast<size_t>(std::ranges::max_element(expected_values) - expected_values.begin());
  const size_t max_abs_index =
      std::abs(expected_values[min_index]) > std::abs(expected_values[max_index]) ? min_index
                                                                                  : max_index;
  const auto add_affine_model = [&](double factor) {
    const double shift = expected_values[max_abs_index] - factor * actual_values[max_abs_index];
    if (!(factor > 0) || !std::isfinite(shift)) return;
    models.emplace_back(game, request).value_factor = Real::from_double(factor);
    models.back().value_shift = Real::from_double(shift);
  };
  if (cause_id == "shifted-values" && count_distinct_values(expected_values, true) >= 2)
    add_affine_model(1);
  if (cause_id != "scaled-values") return models;
  if (count_distinct_values(expected_values, false) >= 2)
    add_affine_model(expected_values[max_abs_index] / actual_values[max_abs_index]);
  if (count_distinct_values(expected_values, true) >= 3)
    add_affine_model((expected_values[max_index] - expected_values[min_index]) /
                     (actual_values[max_index] - actual_values[min_index]));
  return models;
}

}  // namespace nashcert
