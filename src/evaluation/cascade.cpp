#include "cascade.hpp"

#include "nashcert/linalg/float_linear_solver.hpp"

namespace nashcert::evaluation {
namespace {

constexpr int max_float_digits = 13;
constexpr int max_fixed_digits = 36;
constexpr long fixed_stage_bits = 128;

/// Returns true if float64 can represent the rewards and solve the linear systems of `game`.
bool is_in_float_range(const Game& game) {
  const double max_reward = game.data().max_abs_reward;
  return max_reward < 1e100 && (max_reward > 1e-100 || max_reward == 0) &&
         (!game.is_discounted() ||
          game.effective_horizon().estimate() < max_float_effective_horizon);
}

/// Applies `convert` to each entry, and returns std::nullopt if it does so for any.
template <class T, class Convert>
auto convert_entries(const std::vector<T>& balls, const Convert& convert) {
  using Entry = decltype(convert(balls[0]))::value_type;
  std::atomic<bool> are_all_accurate = true;
  std::vector<Entry> entries = parallel_tabulate(balls.size(), task_size<T>, [&](size_t i) {
    std::optional<Entry> entry = convert(balls[i]);
    if (!entry) are_all_accurate = false;
    return std::move(entry).value_or(Entry());
  });
  return are_all_accurate ? std::optional(std::move(entries)) : std::nullopt;
}

struct FloatConverter {
  int digits;
  double max_radius = std::pow(10.0, -digits) / 2.5;

  std::optional<double> operator()(const Real& x) const { return round_if_accurate(x, digits); }
  std::optional<double> operator()(FloatBall x) const {
    if (!(x.radius <= max_radius)) return std::nullopt;
    return std::abs(x.midpoint) <= x.radius ? 0 : x.midpoint;
  }
};

struct EnclosureConverter {
  int digits;

  std::optional<Real> operator()(const Real& x) const {
    return has_digits(x, digits) ? std::optional(x) : std::nullopt;
  }
  std::optional<Real> operator()(FloatBall x) const { return (*this)(x.to_real()); }
};

}  // namespace

template <>
std::vector<FloatBall> enclose_policy(const InputPolicy& policy) {
  const double relative_error = 1.01 * static_cast<double>(policy.rounding_count) * 0x1p-53;
  if (policy.has_underflow || !(relative_error < 1e-3))
    throw TooWide(
        "a probability is not accurate in float64; expected logits within 100 of each other");
  return compute_entries(policy.float_probabilities.size(), [&](size_t i) {
    const double p = policy.float_probabilities[i];
    return p == 0 ? FloatBall() : FloatBall(p, p * relative_error);
  });
}

template <>
Vector enclose_policy(const InputPolicy& policy) {
  return policy.to_enclosures();
}

Cascade::Cascade(Game game, PerPlayer<InputPolicy> policies, PairOptions options)
    : problem_{std::move(game), options.tau,
               to_exactness(options.arithmetic == PairArithmetic::exact),
               [this] {
                 return options_.start.empty()
                            ? get_default_start_distribution(this->game()).probabilities
                            : options_.start;
               }},
      policies_(std::move(policies)),
      options_(std::move(options)) {}

PairSolution<FloatBall>& Cascade::get_float_stage() {
  if (float_stage_) return *float_stage_;
  return float_stage_.emplace(
      problem_,
      PerPlayer{enclose_policy<FloatBall>(policies_.max), enclose_policy<FloatBall>(policies_.min)},
      make_float_dynamics);
}

PairSolution<Real>& Cascade::get_fixed_stage() {
  if (fixed_stage_) return *fixed_stage_;
  return fixed_stage_.emplace(
      problem_, PerPlayer{policies_.max.to_enclosures(), policies_.min.to_enclosures()},
      make_fixed_dynamics);
}

PairSolution<Real>& Cascade::get_explicit_stage() {
  if (explicit_stage_ && explicit_stage_bits_ == working_bits()) return *explicit_stage_;
  const auto get_probabilities = [&](const InputPolicy& policy) {
    return options_.arithmetic == PairArithmetic::fastest ? policy.to_enclosures()
                                                          : flatten_table(policy.to_policy());
  };
  explicit_stage_.emplace(
      problem_, PerPlayer{get_probabilities(policies_.max), get_probabilities(policies_.min)},
      [this](const Game& step_game, const StepPolicies<Real>& step_policies) {
        return make_explicit_dynamics(step_game, step_policies, problem_.exactness);
      });
  explicit_stage_bits_ = working_bits();
  constexpr long rounding_error_bits = 16;
  explicit_stage_->require_tolerance(
      {static_cast<double>(rounding_error_bits - working_bits()), false});
  return *explicit_stage_;
}

// A relative residual t gives the values an error of about t L max |r|. A float needs 17
// significant digits. The smallest value is assumed to be max |r| / 100, and the smallest of n
// differences max |r| / n. If that is wrong, the tightest tolerance follows.
std::vector<Tolerance> Cascade::choose_tolerances(Sensitivity sensitivity, bool is_for_floats,
                                                  double log2_floor) const {
  const Tolerance tightest{log2_floor, true};
  if (sensitivity == Sensitivity::sum || !game().is_discounted()) return {tightest};
  const double float_resolution =
      1e-17 / (100 + (sensitivity == Sensitivity::value
                          ? 0
                          : static_cast<double>(game().data().state_action_count())));
  const double relative_error =
      std::max(std::pow(10.0, -options_.digits) /
                   ((is_for_floats ? 2.5 : 8) * std::max(game().data().max_abs_reward, 1.0)),
               is_for_floats ? float_resolution : 0);
  const double log2_residual =
      std::log2(relative_error / (2 * game().effective_horizon().estimate()));
  if (log2_residual <= log2_floor + 1) return {tightest};
  return {{log2_residual, false}, tightest};
}

template <class Convert>
auto Cascade::run_stages(const Formula& formula, bool is_for_floats, const Convert& convert) {
  const std::scoped_lock lock(mutex_);
  using Result = decltype(convert_entries(Vector(), convert));
  const auto try_stage = [&](auto get_stage, const auto& compute, double log2_floor) -> Result {
    try {
      const PrecisionScope scope(fixed_stage_bits);
      auto& stage = (this->*get_stage)();
      for (const Tolerance& tolerance :
           choose_tolerances(formula.sensitivity, is_for_floats, log2_floor)) {
        stage.require_tolerance(tolerance);
        if (Result result = convert_entries(compute(stage), convert)) return result;
      }
    } catch (const TooWide&) {  // NOLINT(bugprone-empty-catch): the next stage is more accurate.
    }
    return std::nullopt;
  };
  const int digits = options_.digits;
  Result result;
  if (options_.arithmetic == PairArithmetic::fastest && is_in_float_range(game())) {
    if (digits <= max_float_digits)
      result = try_stage(&Cascade::get_float_stage, formula.compute_float_balls, -50);
    if (!result && (is_for_floats || digits <= max_fixed_digits))
      result = try_stage(&Cascade::get_fixed_stage, formula.compute_reals, -124);
  }
  if (result) return std::move(*result);
  const long max_singular_bits =
      std::max(4 * compute_initial_precision(digits), explicit_stage_bits_);
  return with_rising_precision(digits, [&] {
    // An earlier formula may have left its solutions at a higher precision.
    if (working_bits() < explicit_stage_bits_) throw TooWide();
    if (!formula.singular_message.empty() && working_bits() > max_singular_bits)
      throw InputError(formula.singular_message);
    result = convert_entries(formula.compute_reals(get_explicit_stage()), convert);
    if (!result) throw TooWide();
    return std::move(*result);
  });
}

LazyArray Cascade::make_array(Formula formula) {
  const auto shared_formula = std::make_shared<const Formula>(std::move(formula));
  const std::shared_ptr<Cascade> self = shared_from_this();
  const int digits = options_.digits;
  return {[=] { return self->run_stages(*shared_formula, false, EnclosureConverter{digits}); },
          [=] { return self->run_stages(*shared_formula, true, FloatConverter{digits}); }};
}

}  // namespace nashcert::evaluation
