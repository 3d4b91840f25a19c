// Optimistic follow-the-regularised-leader, for a finite horizon.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace yang_ma_2023 {
namespace {

Table update_running_mean(const Table& mean, const Real& alpha, const Table& sample) {
  return tabulate(mean.size(), [&](size_t s) {
    return map_elements((1 - alpha) * mean[s] + alpha * sample[s], enclose_if_oversized);
  });
}

Table make_zero_table(const Table& table) {
  return map_elements(table, [](const Vector& row) { return Vector(row.size()); });
}

/// The learner's state at one time step h. Each mean over the rounds is a running mean that gives
/// round t the weight alpha_t = (H + 1) / (H + t).
struct Stage {
  PerPlayer<Policy> mean_policy;
  PerPlayer<Table> payoffs{make_zero_table(mean_policy.max), make_zero_table(mean_policy.min)};
  PerPlayer<Table> mean_payoffs = payoffs;
  /// The mean of the values at step h + 1. Since alpha_1 = 1, Q_h = r + P mean_next_value.
  Vector mean_next_value = Vector(mean_policy.max.size());

  /// Returns the sum of both players' mean regrets at each state. The realised payoffs of the two
  /// players sum to zero, so only the best fixed actions contribute.
  Vector compute_regret_sums() const {
    return map_elements(mean_payoffs.max, max_of) + map_elements(mean_payoffs.min, max_of);
  }
};

struct OptimisticFtrl {
  Game game;
  Real eta;
  std::vector<Stage> stages = std::vector(game.steps(), Stage{make_uniform_policies(game)});
  size_t t = 0;

  Iterate iterate() const {
    Iterate output;
    for (const Stage& stage : stages) {
      for (const Player player : both_players)
        output.policies[player].append_range(stage.mean_policy[player]);
    }
    return output;
  }

  // Runs round t. With w_i the weight of round i and u_i its payoffs, the FTRL term
  // (sum_{i < t} w_i u_i) / w_t equals the running mean of u times (1 - alpha_t) / alpha_t.
  void step() {
    const Real alpha = ratio(game.steps() + 1, game.steps() + ++t);
    Vector next_value = game.terminal_values();
    for (size_t h = game.steps(); h-- > 0;) {
      Stage& stage = stages[h];
      PerPlayer<Policy> z;
      for (const Player player : both_players) {
        z[player] = map_elements(
            update_running_mean(stage.mean_payoffs[player], alpha, stage.payoffs[player]),
            [&](const Vector& u) { return softmax(eta / alpha * u); });
      }
      stage.mean_next_value = update_running_mean({stage.mean_next_value}, alpha, {next_value})[0];
      const JointTable Q = q_values(game.at_step(h), stage.mean_next_value);
      for (const Player player : both_players) {
        stage.payoffs[player] = compute_action_payoffs(Q, player, z[get_opponent(player)]);
        stage.mean_payoffs[player] =
            update_running_mean(stage.mean_payoffs[player], alpha, stage.payoffs[player]);
        stage.mean_policy[player] =
            update_running_mean(stage.mean_policy[player], alpha, z[player]);
      }
      next_value = compute_expectations(z.max, stage.payoffs.max);
    }
  }
};

/// Returns the sum over h of the maximum duality gap of the mean policies in the matrices Q*_h.
Real sum_stage_gaps(const OptimisticFtrl& method) {
  Real gap_sum;
  Vector V_star = method.game.terminal_values();
  for (size_t h = method.game.steps(); h-- > 0;) {
    const Game step_game = method.game.at_step(h);
    gap_sum +=
        max_of(compute_matrix_gaps(q_values(step_game, V_star), method.stages[h].mean_policy));
    V_star = map_elements(bellman_optimal(step_game, V_star), enclose_if_oversized);
  }
  return gap_sum;
}

void assume_paper_setting(const Game& game) {
  Experiment::assume(surely_equal(game.gamma(), 1) && game.data().terminal_values.empty(),
                     "the discount is 1 and the game has no terminal values");
  Experiment::assume(game.data().state_action_count() > game.states(),
                     "a player has more than one action");
  for (size_t h = 0; h < game.steps(); ++h) {
    for (const Matrix<Real>& r : make_reward_matrices(game.at_step(h))) {
      Experiment::assume(
          surely_at_most(0, min_of(r.entries())) && surely_at_most(max_of(r.entries()), 1),
          "the rewards are in [0, 1]");
    }
  }
}

enum class ErrorMetric { stage_gap, regret, rate };

void check_error_bound(ErrorMetric metric, Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  assume_paper_setting(game);
  const Real H = game.steps();
  const Real max_eta = 1 / (8 * square(H));
  const Real eta = experiment.real("eta", max_eta / 100, max_eta);
  Experiment::assume(is_at_most(eta, max_eta), "eta <= 1/(8 H^2)");
  const Real log_action_factor =
      log(game.most_actions(Player::max) * game.most_actions(Player::min)) / (eta * square(H));
  const size_t T = get_iteration_count(experiment, 40);
  OptimisticFtrl method{game, eta};
  while (method.t < T) {
    method.step();
    for (size_t h = 0; h < game.steps() && metric == ErrorMetric::regret; ++h) {
      evidence.at(format_step_label(method.t) + ", time step h = " + std::to_string(h))
          .at_most(method.stages[h].compute_regret_sums(),
                   Vector(game.states(), 3 * pow(H, 3) * log_action_factor / method.t), H);
    }
  }
  if (metric == ErrorMetric::regret) return;
  const auto [x, f] = method.iterate().policies;
  evidence.at(format_step_label(T))
      .at_most(
          duality_gap(game, backed_up_values(game, {x, {}})[0], backed_up_values(game, {{}, f})[0]),
          metric == ErrorMetric::rate ? 320 * pow(H, 5) * log_action_factor / T
                                      : 2 * sum_stage_gaps(method),
          H);
}

Claim make_claim(ErrorMetric metric, const char* id, const char* title, const char* statement) {
  return {
      .id = id,
      .title = title,
      .reference = "our restatement of Yang and Ma",
      .statement = append_notation(
          statement,
          {"`H` is the horizon, and `T` is the number of iterations of optimistic "
           "follow-the-regularised-leader (OFTRL), whose step size is `eta = C/H^2` with `C <= "
           "1/8`.",
           "Every average over the iterations is a running average that gives iteration `t` the "
           "weight `alpha_t = (H + 1)/(H + t)`. The output is the pair of average policies.",
           notation::action_counts}),
      .space = {.max_state_count = 2,
                .objective = Objective::finite,
                .is_episodic = true,
                .local_search_steps_per_case = 2},
      .check = std::bind_front(check_error_bound, metric)};
}

std::function<Iterate()> start_optimistic_ftrl(Experiment& experiment) {
  const Game& game = experiment.game();
  return make_iterate_generator(OptimisticFtrl{
      game, experiment.get_parameter_or("eta", ratio(1, 8 * game.steps() * game.steps()))});
}

}  // namespace
}  // namespace yang_ma_2023

Paper yang_ma_2023_paper() {
  using namespace yang_ma_2023;
  return {
      .id = "yang-ma-2023",
      .introduction =
          "This page states results of Yang and Ma, \"O(1/T) Convergence of "
          "Optimistic-Follow-the-Regularized-Leader in Two-Player Zero-Sum Markov Games\" (arXiv "
          "2209.12430). The statements below are our restatements, and we record no errata for "
          "this paper. The claims apply to games with a finite horizon `H`, the discount 1, "
          "rewards in [0, 1] and no terminal values.",
      .parameters = {make_step_size_parameter(), make_iterations_parameter()},
      .claims = {make_claim(ErrorMetric::stage_gap, "gap-lemma",
                            "Duality gap bounded by stage game gaps",
                            "The duality gap of the output is at most `2 sum_h g_h`. Here `g_h` is "
                            "the largest duality gap of the output, over all states, in the matrix "
                            "games of the optimal Q-function at time step `h`."),
                 make_claim(ErrorMetric::regret, "regret", "Sum of both regrets at a state",
                            "After `t` iterations, the two players' average regrets at any time "
                            "step and state sum to at most `3 H^3 ln(nA nB)/(C t)`."),
                 make_claim(ErrorMetric::rate, "theorem-1", "Convergence of OFTRL at the rate 1/T",
                            "The duality gap of the output is at most `320 H^5 ln(nA nB)/(C T)`.")},
      .methods = {
          {.name = "oftrl",
           .description =
               "Optimistic follow-the-regularised-leader for a finite horizon `H`, with the "
               "default step size `eta = 1/(8 H^2)`. Every average gives iteration `t` the weight "
               "`alpha_t = (H + 1)/(H + t)`. At each time step and state, `x_t` is the softmax of "
               "`eta/alpha_t` times the average payoff vector `Q f`, in which the previous "
               "iteration's payoffs stand in for the current ones. The min player minimises in the "
               "same way. `Q` is the average of the reward plus the expected value `x'Q f` at the "
               "next time step. The reported policies are the average policies.",
           .start = start_optimistic_ftrl,
           .objective = Objective::finite}}};
}

}  // namespace nashcert
