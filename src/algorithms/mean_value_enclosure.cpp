#include "mean_value_enclosure.hpp"

#include <algorithm>
#include <cmath>

namespace nashcert {
namespace {

using Pivots = PerPlayer<size_t>;

/// The precision in bits of the Jacobians, and of the error vectors that they multiply.
constexpr long error_bits = 128;

/// The set of all sums t_1 g_1 + t_2 g_2 + ... of the generators g_j, with each |t_j| <= 1.
class Zonotope {
 public:
  explicit Zonotope(size_t dimension) : dimension_(dimension) {}

  /// Adds the box `balls`, translated to the origin, as a Minkowski sum.
  void add_box(RealSpan balls) {
    for (size_t i = 0; i < dimension_; ++i) {
      generators_.emplace_back(dimension_)[i] = (balls[i].width() / 2).upper();
    }
  }

  /// Replaces the set by an enclosure of its image under every matrix in the interval matrix `J`.
  void apply_linear_map(const Matrix<Real>& J) {
    const PrecisionScope scope(error_bits);
    for (Vector& generator : generators_) generator = J * generator;
    dimension_ = J.row_count();
  }

  /// Returns balls that contain the set translated by `centre`.
  Vector enclose_around(Vector centre) const {
    for (const Vector& generator : generators_) {
      for (size_t i = 0; i < dimension_; ++i) centre[i].widen(generator[i]);
    }
    return centre;
  }

  /// Projects onto the first `dimension` coordinates. Above 24 generators per dimension, the set is
  /// replaced by its bounding box, which loses about one bit.
  void truncate_dimension(size_t dimension) {
    dimension_ = dimension;
    for (Vector& generator : generators_) generator.resize(dimension);
    constexpr size_t max_box_count = 24;
    if (generators_.size() <= max_box_count * dimension) return;
    const Vector box = enclose_around(Vector(dimension));
    generators_.clear();
    add_box(box);
  }

 private:
  size_t dimension_;
  Table generators_;
};

template <class T>
Vector to_balls(const std::vector<T>& v) {
  return map_elements(v, [](const T& x) { return to_real(x).to_ball(); });
}

template <class T>
SelfPlayState<T> run_block_from_ratios(const SelfPlaySetup& setup,
                                       const std::vector<T>& start_ratios, const Pivots& pivots,
                                       size_t round_count) {
  SelfPlayState<T> state(setup);
  state.set_ratios(start_ratios, pivots);
  state.run_rounds(round_count);
  return state;
}

/// Returns the ratios of `block_state`, followed by both players' strategy sums.
template <class T>
std::vector<T> get_block_output(const SelfPlayState<T>& block_state, const Pivots& pivots) {
  std::vector<T> output = block_state.get_ratios(pivots);
  for (const Player player : both_players) output.append_range(block_state.strategy_sums[player]);
  return output;
}

/// Encloses the Jacobian of get_block_output with respect to the start ratios, over all of `box`.
Matrix<Real> enclose_block_jacobian(const SelfPlaySetup& setup, const Vector& box,
                                    const Pivots& start_pivots, const Pivots& end_pivots,
                                    size_t round_count) {
  const PrecisionScope scope(error_bits);
  const Table columns = parallel_tabulate(box.size(), 1, [&](size_t j) {
    std::vector<FixedDual> start_ratios = map_elements(box, to_scalar<FixedDual>);
    // A small ratio may grow by a large factor, so the perturbation is proportional to the ratio.
    const Real perturbation_scale = max(box[j].midpoint(), negative_power_of_ten(20));
    start_ratios[j].derivative = FixedBall(perturbation_scale);
    return map_elements(
        get_block_output(run_block_from_ratios(setup, start_ratios, start_pivots, round_count),
                         end_pivots),
        [&](const FixedDual& x) { return x.derivative.to_real() / perturbation_scale; });
  });
  return {columns[0].size(), columns.size(), [&](size_t i, size_t j) { return columns[j][i]; }};
}

/// Estimates log2 of the largest width in `balls`, or of the rounding error of `round_count`
/// rounds if that is larger.
double estimate_log2_width(const Vector& balls, size_t round_count) {
  double max_log2_width =
      std::log2(16.0 * static_cast<double>(round_count)) - static_cast<double>(working_bits());
  for (const Real& ball : balls)
    max_log2_width = std::max(max_log2_width, ball.width().estimate_log2());
  return max_log2_width;
}

}  // namespace

// Invariant: the true ratios lie in end_ratios + errors.
template <class T>
size_t run_mean_value_blocks(SelfPlayState<T>& state, size_t round_count, size_t block_length) {
  Pivots pivots = state.get_pivots();
  Vector end_ratios = to_balls(state.get_ratios(pivots));
  const size_t dimension = end_ratios.size();
  Zonotope errors(dimension);
  Vector box = end_ratios;
  for (bool is_wrapping = true; is_wrapping && round_count >= block_length;
       round_count -= block_length) {
    errors.add_box(end_ratios);
    const Vector centre = to_midpoints(end_ratios);
    const SelfPlayState<T> midpoint_run = run_block_from_ratios(
        state.setup(), map_elements(centre, to_scalar<T>), pivots, block_length);
    const Pivots next_pivots = midpoint_run.get_pivots();
    errors.apply_linear_map(enclose_block_jacobian(state.setup(), errors.enclose_around(centre),
                                                   pivots, next_pivots, block_length));
    end_ratios = to_balls(get_block_output(midpoint_run, next_pivots));
    box = errors.enclose_around(end_ratios);
    auto sum_iterator = box.begin() + static_cast<long>(dimension);
    for (const Player player : both_players) {
      for (T& entry : state.strategy_sums[player]) entry += to_scalar<T>(*sum_iterator++);
    }
    errors.truncate_dimension(dimension);
    end_ratios.resize(dimension);
    box.resize(dimension);
    pivots = next_pivots;
    // `is_wrapping` is true if the widest end ratio is over twice as wide as the widest payoff and
    // the rounding error of one block.
    const RealSpan payoffs = state.setup().losses.min.entries();
    is_wrapping = estimate_log2_width(end_ratios, block_length) >
                  estimate_log2_width({payoffs.begin(), payoffs.end()}, block_length) + 1;
  }
  state.set_ratios(map_elements(box, to_scalar<T>), pivots);
  return round_count;
}

template <class T>
void run_enclosed_rounds(SelfPlayState<T>& state, size_t round_count) {
  const SelfPlaySetup& setup = state.setup();
  const size_t row_count = setup.losses.max.row_count();
  const size_t column_count = setup.losses.min.row_count();
  // A round rotates the iterates by less than max_eta * payoff_range radians. A block rotates them
  // by less than 24 radians, over which ball arithmetic loses at most about 30 bits.
  const double block_length_estimate =
      24 / (compute_max_step_size(setup.effective_horizon) * setup.payoff_range).estimate();
  constexpr size_t max_action_count = 12;  // Each action adds two columns to the Jacobian.
  const bool has_several_blocks =
      block_length_estimate > 16 && 3 * block_length_estimate < static_cast<double>(round_count);
  if (!has_several_blocks || std::min(row_count, column_count) == 1 ||
      row_count + column_count > max_action_count || !setup.is_relative.max ||
      !setup.is_relative.min || !surely_less(setup.payoff_range, 1'000'000)) {
    return state.run_rounds(round_count);
  }
  const auto block_length = static_cast<size_t>(block_length_estimate);
  const auto estimate_current_log2_width = [&] {
    return estimate_log2_width(to_balls(state.get_ratios(state.get_pivots())), block_length);
  };
  for (bool is_first_block = true; round_count >= block_length; is_first_block = false) {
    const double previous_log2_width = estimate_current_log2_width();
    state.run_rounds(block_length);
    round_count -= block_length;
    if (!is_first_block && estimate_current_log2_width() > previous_log2_width + 1.5)
      round_count = run_mean_value_blocks(state, round_count, block_length);
  }
  state.run_rounds(round_count);
}

template size_t run_mean_value_blocks(SelfPlayState<FixedBall>&, size_t, size_t);
template void run_enclosed_rounds(SelfPlayState<Real>&, size_t);
template void run_enclosed_rounds(SelfPlayState<FixedBall>&, size_t);

}  // namespace nashcert
