#include "nashcert/equilibrium/evaluate.hpp"

#include <fmt/format.h>

#include <mutex>

#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/exploitability.hpp"
#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/equilibrium/regularised.hpp"
#include "nashcert/equilibrium/solve.hpp"
#include "nashcert/game/objective.hpp"
#include "nashcert/number/float_ball.hpp"
#include "nashcert/population/gradient.hpp"
#include "nashcert/population/values.hpp"
#include "regularised/regularised.hpp"

namespace nashcert {
namespace {

/// Returns true if rational arithmetic on `game` takes milliseconds.
bool is_small_game(const Game& game) { return game.nonzero_count() <= 10'000 / game.steps(); }

/// Validates `options`, and converts those that a PairEvaluation uses.
PairOptions to_pair_options(const Game& game, const EvaluateOptions& options,
                            PairArithmetic arithmetic) {
  if (is_regularised(TemperatureOptions{{}, options.tau, options.max_tau}.to_temperatures())) {
    require_regularisable_objective(game);
    if (options.exact && (options.max_tau || !game.is_discounted()))
      throw make_exact_entropy_error(options.get_temperatures());
  }
  if (options.fisher && !game.is_discounted()) {
    throw InputError(fmt::format(
        "fisher is only for discounted games; expected a discount below 1 and no horizon, got {}",
        describe_objective(game)));
  }
  if (options.start)
    require_state_distribution("start", options.start->probabilities, game.states());
  return {options.digits, options.start ? options.start->probabilities : Vector(),
          options.get_temperatures(), options.exact ? PairArithmetic::exact : arithmetic};
}

Solution compute_optimal_solution(const Game& game, const EvaluateOptions& options) {
  try {
    if (options.exact) return solve_exactly(game);
  } catch (const LimitError&) {  // NOLINT(bugprone-empty-catch): V* is enclosed below instead.
  }
  return solve(game, options.get_gap_temperatures(),
               options.digits + (game.is_discounted() ? 1 : 2));
}

/// Returns the guarantee of `policy`, with two more digits than requested for the sake of the gaps.
Guarantee compute_policy_guarantee(const Game& game, Player player, const InputPolicy& policy,
                                   const EvaluateOptions& options) {
  const int digits = options.digits + 2;
  const Temperatures tau = options.get_gap_temperatures();
  const Exactness exactness = to_exactness(options.exact);
  const bool is_plain = !options.exact && !is_regularised(tau);
  if (game.is_discounted() && is_plain && !is_small_game(game))
    return compute_guarantee(game, player, policy, digits);
  return with_rising_precision(digits, [&]() -> Guarantee {
    const PerPlayer<Policy> profile = make_one_sided_profile(player, policy.to_policy());
    if (game.is_discounted() || is_regularised(tau)) {
      Vector value = std::move(backed_up_values(game, profile, tau, exactness)[0]);
      require_digits(value, options.digits + 1);
      return {std::move(value)};
    }
    if (!std::ranges::all_of(profile[player], are_all_exact))
      return compute_guarantee(game, player, policy, digits);
    const SolutionData solution = solve_fixed_policies(game, profile, digits, tau, exactness);
    return {solution.value(), {}, solution.shortfall};
  });
}

Vector flatten_joint_table(const JointTable& table) {
  return {std::from_range, table | std::views::join};
}

JointTable split_by_joint_action(const Game& game, Vector entries) {
  return parallel_tabulate(game.states(), 64, [&](size_t s) {
    return Matrix<Real>(game.row_count(s), game.column_count(s), [&](size_t a, size_t b) {
      return std::move(entries[game.state_action_index(s, a, b)]);
    });
  });
}

/// Splits `array` into rows that have the lengths of the rows of `shape`.
Table split_like(const Table& shape, const LazyArray& array) {
  Vector entries = array.to_enclosures();
  auto next_entry = std::make_move_iterator(entries.begin());
  return map_elements(shape, [&](const Vector& row) {
    next_entry += std::ssize(row);
    return Vector(next_entry - std::ssize(row), next_entry);
  });
}

/// Accepts a policy whose probabilities are enclosures. Its floats have no useful error bound.
InputPolicy to_input_policy(const Game& game, Player player, const Policy& policy) {
  if (std::ranges::all_of(policy, are_all_exact)) return make_input_policy(game, player, policy);
  return {map_elements(flatten_table(policy), std::mem_fn(&Real::estimate)), size_t{1} << 50U,
          [policy](RoundingSummary&) { return policy; }};
}

}  // namespace

struct LazyEvaluation::Cache {
  std::mutex mutex;
  PerPlayer<std::optional<Guarantee>> guarantees;
  std::optional<SolutionData> optimal_solution;
  /// The solution for both fixed policies, if the total reward is not a convergent sum.
  std::optional<SolutionData> limit_solution;

  std::string get_shortfall() const {
    for (const auto* solution : {&limit_solution, &optimal_solution}) {
      if (*solution && !(*solution)->shortfall.empty()) return (*solution)->shortfall;
    }
    return Exploitability{guarantees}.shortfall();
  }
};

LazyEvaluation::LazyEvaluation(const Game& game, const PerPlayer<InputPolicy>& policies,
                               EvaluateOptions options)
    : LazyEvaluation(game, policies, std::move(options), PairArithmetic::fastest,
                     std::make_shared<Cache>()) {}

LazyEvaluation::LazyEvaluation(const Game& game, const PerPlayer<InputPolicy>& policies,
                               EvaluateOptions options, PairArithmetic arithmetic,
                               std::shared_ptr<Cache> cache)
    : PairEvaluation(game, policies, to_pair_options(game, options, arithmetic)),
      options_(std::move(options)),
      cache_(std::move(cache)) {}

LazyArray LazyEvaluation::add_total_reward_fallback(
    LazyArray array, std::function<Vector(const Game&, const SolutionData&)> compute_limit) const {
  if (game().objective() != Objective::total) return array;
  const auto compute_enclosures = [self = *this, compute_limit = std::move(compute_limit)] {
    const int digits = self.options_.digits;
    const std::scoped_lock lock(self.cache_->mutex);
    std::optional<SolutionData>& solution = self.cache_->limit_solution;
    if (!solution) {
      solution = solve_fixed_policies(
          self.game(), {self.policies().max.to_policy(), self.policies().min.to_policy()},
          digits + 2, {}, to_exactness(self.options_.exact));
    }
    return with_rising_precision(digits + 2, [&] {
      Vector entries = compute_limit(self.game(), *solution);
      if (solution->shortfall.empty()) require_digits(entries, digits);
      return entries;
    });
  };
  const auto compute_floats = [compute_enclosures, digits = options_.digits] {
    return map_elements(compute_enclosures(), [&](const Real& x) {
      return round_if_accurate(x, digits).value_or(std::numeric_limits<double>::quiet_NaN());
    });
  };
  const auto combine = [](const auto& compute_sum, const auto& compute_fallback) {
    return [=] {
      try {
        return compute_sum();
      } catch (const NotApplicable&) {
        return compute_fallback();
      }
    };
  };
  return {combine(array.to_enclosures, compute_enclosures),
          combine(array.to_floats, compute_floats)};
}

LazyArray LazyEvaluation::value() const {
  return add_total_reward_fallback(
      PairEvaluation::value(),
      [](const Game&, const SolutionData& solution) { return solution.value(); });
}

LazyArray LazyEvaluation::q() const {
  return add_total_reward_fallback(
      PairEvaluation::q(), [](const Game& game, const SolutionData& solution) {
        return flatten_joint_table(compute_step_q_values(game, solution, 0));
      });
}

LazyArray LazyEvaluation::advantage() const {
  return add_total_reward_fallback(
      PairEvaluation::advantage(), [](const Game& game, const SolutionData& solution) {
        return flatten_joint_table(compute_step_advantages(game, solution, 0, {}, {}));
      });
}

Vector LazyEvaluation::compute_guarantee(Player player) const {
  const std::scoped_lock lock(cache_->mutex);
  std::optional<Guarantee>& guarantee = cache_->guarantees[player];
  if (!guarantee)
    guarantee = compute_policy_guarantee(game(), player, policies()[player], options_);
  return guarantee->value;
}

Real LazyEvaluation::compute_gap() const {
  const Vector max_guarantee = compute_guarantee(Player::max);
  const std::scoped_lock lock(cache_->mutex);
  std::optional<SolutionData>& solution = cache_->optimal_solution;
  if (!solution) solution = compute_optimal_solution(game(), options_).data();
  return compute_optimality_gap(game(), Player::max, max_guarantee, solution->value(),
                                options_.digits);
}

Real LazyEvaluation::compute_duality_gap() const {
  return compute_optimality_gap(game(), Player::max, compute_guarantee(Player::max),
                                compute_guarantee(Player::min), options_.digits);
}

void LazyEvaluation::add_discounted_quantities(Evaluation& result) const {
  if (options_.exact && !are_all_exact(result.value)) {
    if (!options_.tau.is_zero()) throw make_exact_entropy_error(options_.get_temperatures());
    throw LimitError(fmt::format(
        "exact: {}_policy has inexact probabilities, so the values are enclosures; expected "
        "rational probabilities, or omit --exact",
        std::ranges::all_of(result.policies.max, are_all_exact) ? "min" : "max"));
  }
  result.natural_gradient = split_like(result.policies.min, natural_gradient(Player::min));
  result.max_natural_gradient = split_like(result.policies.max, natural_gradient(Player::max));
  if (!options_.fisher) return;
  // The inverse divides by the visitation, which therefore needs a small relative error.
  with_rising_precision(options_.digits, [&] {
    const Policy& f = result.policies.min;
    const Vector d =
        nashcert::visitation(Mdp(game(), Player::min, result.policies.max), f,
                             result.options.start->probabilities, to_exactness(options_.exact));
    result.fisher = tabulate(d.size(), [&](size_t s) { return fisher_block(d[s], f[s]); });
    result.fisher_inverse =
        tabulate(d.size(), [&](size_t s) { return fisher_block_inverse(d[s], f[s]); });
    require_digits(result.fisher, options_.digits);
    require_digits(result.fisher_inverse, options_.digits);
  });
}

void LazyEvaluation::add_undiscounted_quantities(Evaluation& result) const {
  if (game().setting().average) result.differential_value = differential_value().to_enclosures();
  if (game().setting().horizon)
    result.step_values = split_like(Table(game().steps(), Vector(game().states())), step_values());
}

Evaluation LazyEvaluation::to_evaluation(RoundingSummary& rounding) const {
  const PrecisionScope scope(compute_initial_precision(options_.digits));
  const LazyEvaluation source = is_small_game(game())
                                    ? LazyEvaluation(game(), policies(), options_,
                                                     PairArithmetic::rational_where_cheap, cache_)
                                    : *this;
  Evaluation result{{policies().max.compute_rows(rounding), policies().min.compute_rows(rounding)},
                    options_,
                    source.value().to_enclosures()};
  if (std::ranges::none_of(result.value, &Real::is_infinite)) {
    result.q = split_by_joint_action(game(), source.q().to_enclosures());
    result.advantage = split_by_joint_action(game(), source.advantage().to_enclosures());
  }
  if (game().objective() != Objective::total) {
    if (!options_.start) result.options.start = get_default_start_distribution(game());
    result.visitation = source.visitation().to_enclosures();
    result.gradient = split_like(result.policies.min, source.gradient(Player::min));
    result.max_gradient = split_like(result.policies.max, source.gradient(Player::max));
  }
  game().is_discounted() ? source.add_discounted_quantities(result)
                         : source.add_undiscounted_quantities(result);
  result.guarantee = {compute_guarantee(Player::max), compute_guarantee(Player::min)};
  result.gap = compute_gap();
  result.duality_gap = compute_duality_gap();
  const std::scoped_lock lock(cache_->mutex);
  result.shortfall = cache_->get_shortfall();
  return result;
}

Evaluation evaluate(const Game& game, const PerPlayer<Policy>& policies, EvaluateOptions options) {
  RoundingSummary rounding;
  return LazyEvaluation(game,
                        {to_input_policy(game, Player::max, policies.max),
                         to_input_policy(game, Player::min, policies.min)},
                        std::move(options))
      .to_evaluation(rounding);
}

}  // namespace nashcert
