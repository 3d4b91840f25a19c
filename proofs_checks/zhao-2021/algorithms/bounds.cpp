#include "nashcert/algorithms/bounds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "nashcert/equilibrium/shapley.hpp"
#include "nashcert/game/builder.hpp"
#include "nashcert/number/format.hpp"
#include "nashcert/number/precision.hpp"

namespace nashcert {
namespace {

/// Returns ln nB, where nB is the min player's maximum action count.
Real compute_log_nB(const Game& game) { return log(game.most_actions(Player::min)); }

/// Returns the greedy error bound e' = R(T') / T', where R is regret_bound and T' = `greedy_steps`.
Real compute_greedy_error_bound(const Game& game, const Real& greedy_steps) {
  return regret_bound(most_actions(game), greedy_steps, game.effective_horizon()) / greedy_steps;
}

ViolatedHypothesis check_positive_sigma(const auto& setting) {
  const Vector sigma = setting.game.sigma();
  if (!min_of(sigma).is_zero()) return {};
  return fmt::format("sigma must be positive at every state (got 0 at {})",
                     format_state_location(setting.game.state_name(argmin(sigma))));
}

ViolatedHypothesis check_corrected_algorithm(const Schedule& schedule) {
  const std::vector<std::string> ids = schedule.errata.get_applicable_ids(Algorithm::population);
  if (ids.empty()) return check_positive_sigma(schedule);
  return fmt::format("the algorithm must run in its corrected form (got {} as printed)",
                     fmt::join(ids, ", "));
}

ViolatedHypothesis check_theorem_1_hypotheses(const Schedule& schedule) {
  if (ViolatedHypothesis violation = check_corrected_algorithm(schedule)) return violation;
  const Real min_eta = compute_theorem_1_min_step_size(schedule.game);
  const Truth is_allowed = is_at_most(min_eta, schedule.eta);
  if (is_allowed == Truth::unknown) {
    throw TooWide(fmt::format(
        "cannot decide whether eta ({}) is at least (1 - gamma)^2 ln nB ({}) at {} bits of working "
        "precision",
        format_certified_digits(schedule.eta), format_certified_digits(min_eta), working_bits()));
  }
  return surely(is_allowed)
             ? ViolatedHypothesis()
             : fmt::format("eta must be at least (1 - gamma)^2 ln nB = {} (got {})",
                           format_upper_bound(min_eta), format_certified_digits(schedule.eta));
}

ViolatedHypothesis check_soft_step_hypotheses(const auto& setting) {
  if (surely_equal(setting.eta * setting.tau, 1 - setting.game.gamma()))
    return check_positive_sigma(setting);
  return fmt::format("eta must be (1 - gamma)/tau (got eta = {}, gamma = {}, tau = {})",
                     format_certified_digits(setting.eta),
                     format_certified_digits(setting.game.gamma()),
                     format_certified_digits(setting.tau));
}

ViolatedHypothesis check_theorem_2_hypotheses(const Schedule& schedule) {
  const ViolatedHypothesis violation = check_corrected_algorithm(schedule);
  return violation ? violation : check_soft_step_hypotheses(schedule);
}

Vector compute_iteration_errors(const NpgSetting& /*setting*/, const IterationErrorInputs& values) {
  return values.value - values.guarantee;
}

/// Returns L gamma^T, which bounds the distance to V*_tau after T regularised steps.
Real compute_soft_distance_bound(const Game& game, size_t T) {
  return game.effective_horizon() * pow(game.gamma(), T);
}

/// Returns the optimality gap of Eq. 2.
Real compute_output_gap(const auto& setting, const OptimalityGapInputs& values) {
  return gap(setting.game, values.V_star, values.guarantee);
}

Real get_value_range(const auto& setting) { return setting.game.effective_horizon(); }

Real compute_eq_11_bound(const Concentrability& c, size_t k, const ErrorLevels& levels) {
  const PropagatedErrors terms(c, k, levels);
  return terms.iteration + terms.greedy + terms.initialisation;
}

}  // namespace

constinit const Theorem<PropagationSetting, OptimalityGapInputs> lemma_2({
    .name = "Lemma 2",
    .statement =
        "Take any sequence of policy pairs `(x^1, f^1), (x^2, f^2), ...`, one for each outer "
        "iteration. Then `gap(x^k) <= 2 S(1,k) e + S(0,k) e' + 2 S(k,k+1)` for every `k`. Here `e` "
        "is the largest iteration error of the iterations before `k`, and `e'` is the largest "
        "greedy error of the iterations up to `k`. Each error is averaged over `sigma`. The stage "
        "games of an iteration use the value of the previous pair, or 0 in the first iteration.",
    .check_hypotheses = check_positive_sigma,
    .lhs = compute_output_gap,
    .rhs =
        [](const PropagationSetting& setting) {
          return compute_eq_11_bound(*setting.c, setting.k, setting.levels);
        },
    .trivial = get_value_range,
});

constinit const Theorem<PropagationSetting, OptimalityGapInputs> sharp_lemma_2({
    .name = "a sharper form of Lemma 2",
    .statement = "For any sequence of policy pairs, the max policy of outer iteration `k` has "
                 "`gap(x^k) <= S(1,k) e + S(0,k) e' + gamma^k L`. As in Lemma 2, `e` is the "
                 "largest iteration error of the iterations before `k`, and `e'` is the largest "
                 "greedy error of the iterations up to `k`. Each error is averaged over `sigma`.",
    .check_hypotheses = check_positive_sigma,
    .lhs = compute_output_gap,
    .rhs =
        [](const PropagationSetting& setting) {
          return setting.c->S(1, setting.k) * setting.levels.iteration +
                 setting.c->S(0, setting.k) * setting.levels.greedy +
                 pow(setting.game.gamma(), setting.k) * setting.game.effective_horizon();
        },
    .trivial = get_value_range,
});

constinit const Theorem<Schedule, OptimalityGapInputs> theorem_1({
    .name = "Theorem 1",
    .statement = "If `eta >= (1 - gamma)^2 ln nB`, then the output of Algorithm 1 has `gap(x^K) <= "
                 "2 S(1,K) e + S(0,K) e' + 2 S(K,K+1)`, where `e = 2 L^2/T` and `e' = R(T')/T'`.",
    .check_hypotheses = check_theorem_1_hypotheses,
    .lhs = compute_output_gap,
    .rhs =
        [](const Schedule& schedule) {
          return compute_eq_11_bound(
              *schedule.c, schedule.K,
              compute_theorem_1_error_levels(schedule.game, schedule.T, schedule.greedy_steps));
        },
    .trivial = get_value_range,
});

constinit const Theorem<Schedule, OptimalityGapInputs> sup_norm_theorem_1({
    .name = "Theorem 1 without concentrability",
    .statement = "If `eta >= (1 - gamma)^2 ln nB`, then the output of Algorithm 1 has `V^*(s) - "
                 "V^{x^K}(s) <= L^2 ((gamma - gamma^K) e + (1 - gamma^K) e') + L gamma^K` at every "
                 "state `s`, where `e = 2 L^2/T` and `e' = R(T')/T'`.",
    .check_hypotheses = check_theorem_1_hypotheses,
    .lhs =
        [](const Schedule&, const OptimalityGapInputs& values) {
          return max_of(values.V_star - values.guarantee);
        },
    .rhs =
        [](const Schedule& schedule) {
          const ErrorLevels levels =
              compute_theorem_1_error_levels(schedule.game, schedule.T, schedule.greedy_steps);
          const Real L = schedule.game.effective_horizon();
          const Real gamma_power = pow(schedule.game.gamma(), schedule.K);
          return square(L) * ((schedule.game.gamma() - gamma_power) * levels.iteration +
                              (1 - gamma_power) * levels.greedy) +
                 L * gamma_power;
        },
    .trivial = get_value_range,
});

constinit const Theorem<Schedule, OptimalityGapInputs> theorem_2({
    .name = "Theorem 2",
    .statement = "Let Algorithm 1 regularise the min player with the entropy weight `tau`, and let "
                 "`eta = (1 - gamma)/tau`. Then the output has `gap(x^K) <= 2 S(1,K) e + S(0,K) e' "
                 "+ 2 S(K,K+1)`, where `e = L (tau ln nB + gamma^T)` and `e' = R(T')/T'`.",
    .check_hypotheses = check_theorem_2_hypotheses,
    .lhs = compute_output_gap,
    .rhs =
        [](const Schedule& schedule) {
          // The bound is non-increasing in T, so capping T at 2^62 keeps it valid.
          const size_t T = to_count(min(schedule.T, pow(Real(2), 62)));
          return compute_eq_11_bound(*schedule.c, schedule.K,
                                     compute_theorem_2_error_levels(schedule.game, schedule.tau, T,
                                                                    schedule.greedy_steps));
        },
    .trivial = get_value_range,
});

constinit const Theorem<SelfPlaySetting, Real> lemma_5({
    .name = "Lemma 5",
    .statement = "Run Algorithm 2 (optimistic mirror descent in self-play) for `T'` steps on a "
                 "payoff matrix `A` with entries in `[0, L]`. Then the two players' regrets sum to "
                 "at most `R(T')`: the average strategies `xbar` and `fbar` satisfy `T' (max_a (A "
                 "fbar)_a - min_b (xbar'A)_b) <= R(T')`.",
    .lhs = [](const SelfPlaySetting& setting,
              const Real& saddle_gap) { return setting.round_count * saddle_gap; },
    .rhs =
        [](const SelfPlaySetting& setting) {
          return regret_bound(setting.n, setting.round_count, setting.L);
        },
    .trivial = [](const SelfPlaySetting& setting) { return setting.round_count * setting.L; },
});

constinit const Theorem<NpgSetting, IterationErrorInputs, Vector> lemma_7({
    .name = "Lemma 7",
    .statement =
        "Fix `x`, and let `f^T` be the min policy after `T` natural policy gradient (NPG) steps of "
        "size `eta` from the uniform policy. Then `V^{x,f^T}(s) - V^x(s) <= ln(nB)/(eta T) + "
        "L^2/T` at every state `s`. No NPG step increases the value of any state.",
    .check_hypotheses = check_positive_sigma,
    .lhs = compute_iteration_errors,
    .rhs =
        [](const NpgSetting& setting) {
          return compute_log_nB(setting.game) / (setting.eta * setting.T) +
                 square(setting.game.effective_horizon()) / setting.T;
        },
    .trivial = get_value_range,
});

constinit const Theorem<NpgSetting, IterationErrorInputs, Vector> soft_distance({
    .name = "eq-64-sup",
    .statement = "With the entropy weight `tau` and the step size `eta = (1 - gamma)/tau`, the "
                 "regularised value after `T` NPG steps from the uniform policy exceeds its "
                 "minimum by at most `L gamma^T` at every state.",
    .check_hypotheses = check_soft_step_hypotheses,
    .lhs = compute_iteration_errors,
    .rhs =
        [](const NpgSetting& setting) {
          return compute_soft_distance_bound(setting.game, setting.T);
        },
    .trivial = get_value_range,
});

constinit const Theorem<NpgSetting, IterationErrorInputs, Vector> soft_iteration_error({
    .name = "Theorem 2",
    .statement = "With the entropy weight `tau` and the step size `eta = (1 - gamma)/tau`, the min "
                 "policy after `T` NPG steps from the uniform policy has `V^{x,f^T}(s) - V^x(s) <= "
                 "L (tau ln nB + gamma^T)` at every state `s`.",
    .check_hypotheses = check_soft_step_hypotheses,
    .lhs = compute_iteration_errors,
    .rhs =
        [](const NpgSetting& setting) {
          return compute_theorem_2_error_levels(setting.game, setting.tau, setting.T, 1).iteration;
        },
    .trivial = get_value_range,
});

Schedule Schedule::from_parameters(const Game& game, const Concentrability* c, Algorithm algorithm,
                                   const Parameters& parameters, size_t K, const Errata& errata) {
  const Real eta = IterationStepParameters(game, algorithm, parameters).eta;
  return {game, c, K, parameters.steps, parameters.greedy_steps, eta, parameters.tau, errata};
}

size_t most_actions(const Game& game) {
  return std::max(game.most_actions(Player::max), game.most_actions(Player::min));
}

Real regret_bound(size_t action_count, const Real& round_count, const Real& L) {
  return 6 + (4 + 40 * square(L)) * log(action_count * square(round_count)) +
         40 * square(L) / round_count;
}

PropagatedErrors::PropagatedErrors(const Concentrability& c, size_t k, const ErrorLevels& levels)
    : iteration(2 * c.S(1, k) * levels.iteration),
      greedy(c.S(0, k) * levels.greedy),
      initialisation(2 * c.S(k, k + 1)) {}

Real compute_theorem_1_min_step_size(const Game& game) {
  return square(1 - game.gamma()) * compute_log_nB(game);
}

ErrorLevels compute_theorem_1_error_levels(const Game& game, const Real& T,
                                           const Real& greedy_steps) {
  return {2 * square(game.effective_horizon()) / T, compute_greedy_error_bound(game, greedy_steps)};
}

Real compute_entropy_bias(const Game& game, const Real& tau) {
  return tau * game.effective_horizon() * compute_log_nB(game);
}

ErrorLevels compute_theorem_2_error_levels(const Game& game, const Real& tau, size_t T,
                                           const Real& greedy_steps) {
  return {compute_entropy_bias(game, tau) + compute_soft_distance_bound(game, T),
          compute_greedy_error_bound(game, greedy_steps)};
}

}  // namespace nashcert
