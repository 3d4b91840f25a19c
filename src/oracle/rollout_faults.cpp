#include "rollout_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "mean_intervals.hpp"
#include "rollout_model.hpp"

namespace nashcert {
namespace {

constexpr std::array gae_lambdas{0.0, 0.5, 0.7, 0.8, 0.9, 0.92, 0.95, 0.97, 0.98, 0.99, 1.0};

/// Evaluates the policies of `problem` from `start`, under the objective of `setting`.
PairEvaluation evaluate_variant(const EstimatorProblem& problem, const GameSetting& setting,
                                Vector start) {
  return {problem.evaluation.game().with_setting(setting),
          problem.evaluation.policies(),
          {.digits = problem.digits, .start = std::move(start)}};
}

/// Visits the bugs whose expectation is a multiple of the gradient, or the opponent's gradient.
void visit_convention_faults(const EstimatorProblem& problem, const FaultVisitor& visit) {
  using enum Cause::Flexibility;
  const FloatVector& g = problem.gradient;
  visit({"sign-flipped", none, "the negated gradient", scale_floats(-1, g)});
  visit({"scaled-gradient", affine, "c times the gradient", FloatVector(g.size()), g});
  const Game& game = problem.evaluation.game();
  if (const double factor = 1 - game.gamma().estimate(); factor > 0) {
    visit({"wrong-normalisation", none, "the gradient times 1 - gamma", scale_floats(factor, g)});
    visit({"wrong-normalisation", none, "the gradient divided by 1 - gamma",
           scale_floats(1 / factor, g)});
  }
  const PerPlayer<InputPolicy>& policies = problem.evaluation.policies();
  if (policies.max.float_probabilities.size() != policies.min.float_probabilities.size()) return;
  const Player opponent = get_opponent(problem.options.player);
  visit({"players-swapped", none, fmt::format("the gradient of the {} player", to_name(opponent)),
         problem.scores.to_parameters(problem.evaluation.gradient(opponent).to_floats())});
}

void visit_start_faults(const EstimatorProblem& problem, const FaultVisitor& visit) {
  using enum Cause::Flexibility;
  const Game& game = problem.evaluation.game();
  const auto visit_start = [&](Cause::Flexibility flexibility, const std::string& name,
                               Vector start) {
    const PairEvaluation evaluation = evaluate_variant(problem, game.setting(), std::move(start));
    visit({"other-start", flexibility, "rollouts that start from " + name,
           problem.scores.to_parameters(evaluation.gradient(problem.options.player).to_floats())});
  };
  visit_start(none, "the uniform distribution", make_uniform_distribution(game.states()));
  visit_start(none, "the game's rho", game.rho());
  visit_start(none, "the game's sigma", game.sigma());
  const size_t affordable_count = RolloutModel::compute_step_limit(game) / (10 * game.steps());
  for (size_t s = 0; s < std::min(game.states(), std::clamp(affordable_count, 1UZ, 100UZ)); ++s) {
    Vector start(game.states());
    start[s] = 1;
    visit_start(discrete, fmt::format("the state \"{}\"", game.state_name(s)), std::move(start));
  }
  if (game.data().can_terminate || game.setting().horizon) return;
  const PairEvaluation long_run = evaluate_variant(problem, {.discount = 1, .average = true},
                                                   problem.options.start->probabilities);
  visit_start(none, "the stationary distribution",
              round_distribution(long_run.visitation().to_enclosures(), 30));
}

/// Visits the bugs in the weights and returns of sum_t gamma^t psi(s_t, a_t) Q_t.
class RolloutFaults {
 public:
  RolloutFaults(const EstimatorProblem& problem, const FaultVisitor& visit)
      : problem_(problem),
        visit_(visit),
        game_(problem.evaluation.game()),
        model_(problem.evaluation, problem.options.player, problem.scores),
        gamma_(game_.gamma().estimate()),
        start_(flatten_to_floats({problem.options.start->probabilities})),
        next_values_(model_.expect_next(problem.values)),
        Q_(add_multiple(model_.get_rewards(), gamma_, next_values_)) {
    start_.resize(problem.scores.row_count());
    occupancy_ = game_.setting().horizon ? compute_step_occupancy(gamma_)
                                         : problem.evaluation.occupancy().to_floats();
  }

  void visit_faults() const {
    visit_baseline_faults();
    visit_shifted_returns();
    for (const double lambda : gae_lambdas) visit_shifted_gae(lambda);
    if (game_.setting().horizon) {
      visit_missing_weights(none, "complete episodes",
                            model_.compute_expectation(compute_step_occupancy(1), Q_),
                            game_.steps());
      return;
    }
    visit_length_faults();
    if (!game_.data().can_terminate) return;
    const PairEvaluation undiscounted =
        evaluate_variant(problem_, {.discount = 1}, problem_.options.start->probabilities);
    visit_missing_weights(none, "complete episodes",
                          model_.compute_expectation(undiscounted.occupancy().to_floats(), Q_), 1);
  }

 private:
  using enum Cause::Flexibility;

  FloatVector compute_step_occupancy(double discount) const {
    FloatVector d = start_;
    model_.propagate_distribution(d, discount, d);
    return d;
  }

  /// Returns the expectation of an estimator with the right weights and the mean return `q`.
  FloatVector compute_expectation(const FloatVector& q) const {
    return model_.compute_expectation(occupancy_, q);
  }

  void visit_baseline_faults() const {
    FloatVector action_indices;
    for (size_t row = 0; row < start_.size(); ++row) {
      for (size_t a = 0; a < problem_.scores.get_action_indices(row).size(); ++a)
        action_indices.push_back(static_cast<double>(a));
    }
    const auto visit_baseline = [&](std::string_view name, const FloatVector& baseline) {
      const FloatVector slope = scale_floats(-1, compute_expectation(baseline));
      visit_({"action-dependent-baseline", none, fmt::format("the baseline is {}", name),
              add_multiple(problem_.gradient, 1, slope)});
      // Any other multiple of Q only rescales the gradient, which has its own cause.
      visit_({"action-dependent-baseline", continuous,
              fmt::format("the baseline is c times {}", name), problem_.gradient, slope,
              &baseline == &Q_});
    };
    visit_baseline("Q(s, a)", Q_);
    visit_baseline("the reward", model_.get_rewards());
    visit_baseline("the value of the next state", next_values_);
    visit_baseline("the index of the action", action_indices);
  }

  void visit_shifted_returns() const {
    visit_({"gae-shifted", none, "step t uses the advantage of step t + 1",
            FloatVector(problem_.gradient.size())});
    visit_({"gae-shifted", none, "step t uses the return of step t + 1, as with a critic of 0",
            compute_expectation(next_values_)});
  }

  /// GAE is sum_l kappa^l (r_{t+l} + gamma V_{t+l+1} - V_{t+l}) with kappa = gamma lambda. A term
  /// that precedes the action has the expectation 0 once it is multiplied by the score, so a delay
  /// of one step multiplies the sum of the rewards, or that of the values, by kappa.
  void visit_shifted_gae(double lambda) const {
    const double kappa = gamma_ * lambda;
    const ScoreMap& scores = problem_.scores;
    const FloatVector next_rewards =
        model_.expect_next(model_.sum_series(scores.average_actions(model_.get_rewards()), kappa));
    const FloatVector rewards = add_multiple(model_.get_rewards(), kappa, next_rewards);
    const FloatVector omega = model_.expect_next(model_.sum_series(problem_.values, kappa));
    const FloatVector values = scale_floats(gamma_ - kappa, omega);
    const FloatVector next_values = add_multiple(scale_floats(-1, omega), gamma_,
                                                 model_.expect_next(scores.average_actions(omega)));
    const auto visit_shift = [&](std::string_view shift, FloatVector expectation) {
      visit_({"gae-shifted", continuous,
              fmt::format("step t uses {}, with lambda = {}", shift, lambda),
              std::move(expectation)});
    };
    visit_shift("the reward of step t + 1",
                compute_expectation(add_multiple(values, 1, next_rewards)));
    visit_shift("the reward of step t - 1",
                compute_expectation(add_multiple(values, kappa, rewards)));
    visit_shift("the values of step t + 1",
                compute_expectation(add_multiple(rewards, 1, next_values)));
    visit_shift("the values of step t - 1",
                compute_expectation(add_multiple(rewards, kappa, values)));
    visit_shift(
        "the advantage of step t - 1",
        scale_floats(kappa, model_.compute_expectation(add_multiple(occupancy_, -1, start_), Q_)));
  }

  /// `sum` is the expectation without gamma^t. If `length` is above 1, it may be divided by that.
  void visit_missing_weights(Cause::Flexibility flexibility, const std::string& rollouts,
                             const FloatVector& sum, size_t length) const {
    if (gamma_ == 1) return;
    visit_({"missing-gamma-t", flexibility, "the sum over " + rollouts, sum});
    if (length > 1) {
      visit_({"missing-gamma-t", flexibility, "the mean over " + rollouts,
              scale_floats(1 / static_cast<double>(length), sum)});
    }
    visit_({"missing-gamma-t", flexibility == none ? continuous : affine,
            "c times the sum over " + rollouts, FloatVector(sum.size()), sum});
  }

  std::vector<size_t> list_rollout_lengths() const {
    if (problem_.options.rollout_length) return {*problem_.options.rollout_length};
    std::vector<size_t> lengths;
    const size_t max_length = std::clamp(RolloutModel::compute_step_limit(game_), 1UZ, 1024UZ);
    for (size_t T = 1; T <= max_length; T += T < 128 ? 1 : std::bit_floor(T) / 32)
      lengths.push_back(T);
    return lengths;
  }

  /// Visits the bugs of rollouts with T steps. d[t] is the distribution of s_t, and tails[m - 1] is
  /// the part of Q that follows the first m rewards.
  void visit_length_faults() const {
    const std::vector<size_t> lengths = list_rollout_lengths();
    std::vector<FloatVector> d{start_};
    std::vector<FloatVector> tails{scale_floats(gamma_, next_values_)};
    while (d.size() < lengths.back()) {
      FloatVector next(start_.size());
      model_.propagate_distribution(d.back(), 1, next);
      d.push_back(std::move(next));
      tails.push_back(
          scale_floats(gamma_, model_.expect_next(problem_.scores.average_actions(tails.back()))));
    }
    const Cause::Flexibility flexibility = problem_.options.rollout_length ? none : continuous;
    for (const size_t T : lengths) {
      // Returns the expectation with the weights discount^t. With `lambda`, the estimator is GAE
      // with the value 0 after step T - 1, and otherwise it bootstraps with the true value.
      const auto sum_steps = [&](double discount, std::optional<double> lambda) {
        FloatVector sums(Q_.size());
        FloatVector weights(start_.size());
        for (size_t t = 0; t < T; ++t) {
          const double weight = std::pow(discount, t);
          weights = add_multiple(std::move(weights), weight, d[t]);
          if (!lambda) continue;
          model_.add_weighted_values(-weight * std::pow(*lambda, T - 1 - t), d[t], tails[T - 1 - t],
                                     sums);
        }
        model_.add_weighted_values(1, weights, Q_, sums);
        return problem_.scores.sum_scores(sums);
      };
      const std::string rollouts = fmt::format("rollouts of length {}", T);
      // Below the effective horizon, truncation explains most of the bias, so it is preferred.
      const bool is_short = static_cast<double>(T) * (1 - gamma_) < 0.99;
      const Cause::Flexibility next_flexibility = flexibility == none ? continuous : affine;
      const Cause::Flexibility weight_flexibility = is_short ? next_flexibility : flexibility;
      visit_missing_weights(weight_flexibility, rollouts, sum_steps(1, 1), T);
      visit_missing_weights(weight_flexibility, "bootstrapped " + rollouts, sum_steps(1, {}), T);
      if (std::pow(gamma_, T) < 1e-4) continue;
      visit_({"truncation-as-termination", flexibility, "bootstrapped " + rollouts,
              sum_steps(gamma_, {})});
      visit_({"truncation-as-termination", flexibility, rollouts, sum_steps(gamma_, 1)});
      for (const double lambda : {0.0, 0.5, 0.8, 0.9, 0.95}) {
        visit_({"truncation-as-termination", std::max(flexibility, discrete),
                fmt::format("{} and GAE with lambda = {}", rollouts, lambda),
                sum_steps(gamma_, lambda)});
      }
    }
  }

  const EstimatorProblem& problem_;
  const FaultVisitor& visit_;
  const Game& game_;
  RolloutModel model_;
  double gamma_;
  /// The probability of each row at step 0.
  FloatVector start_;
  /// E[V(s') | s, a].
  FloatVector next_values_;
  FloatVector Q_;
  FloatVector occupancy_;
};

}  // namespace

void for_each_estimator_fault(const EstimatorProblem& problem, const FaultVisitor& visit) {
  visit_convention_faults(problem, visit);
  visit_start_faults(problem, visit);
  const Game& game = problem.evaluation.game();
  if (!game.setting().average && game.steps() <= RolloutModel::compute_step_limit(game))
    RolloutFaults(problem, visit).visit_faults();
}

}  // namespace nashcert
