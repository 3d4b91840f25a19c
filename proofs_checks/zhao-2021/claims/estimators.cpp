// Eq. 78 and Lemma 14: the gradient estimators of Algorithms 4 and 3 are unbiased. Expectations are
// computed by enumerating all outcomes. The claim alg-3-start checks that one-hot features have
// zero approximation error if the initial distribution nu_0 draws the max player's action from x.

#include "nashcert/population/values.hpp"
#include "nashcert/zhao/online_losses.hpp"
#include "nashcert/zhao/setting.hpp"
#include "zhao_notation.hpp"

namespace nashcert {
namespace {

void compare_score_sums(Evidence& evidence, const Features& features, const Policy& pi,
                        const Table& lhs_weights, const Table& rhs_weights) {
  const Vector lhs_sum = features.sum_weighted_scores(pi, lhs_weights);
  const Vector rhs_sum = features.sum_weighted_scores(pi, rhs_weights);
  for (size_t i = 0; i < lhs_sum.size(); ++i) evidence.equal(lhs_sum[i], rhs_sum[i]);
}

void check_eq_78(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Vector& V = experiment.values().back().v;
  const JointTable A = q_values(game, V);
  for (const Player player : both_players) {
    const Features features(game, player);
    for (const Probe& probe : experiment.probes()) {
      const PerPlayer<Policy> policies{probe.x, probe.f};
      compare_score_sums(
          evidence.at("the " + std::string(to_name(player)) + " player, " + probe.label), features,
          policies[player], compute_greedy_estimator_mean(game, V, policies, player),
          greedy_regression(A, game.sigma(), policies, player).moment);
    }
  }
}

void check_lemma_14(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Features features(game, Player::min);
  for (const Probe& probe : experiment.probes()) {
    for (const bool uniform_start : {true, false}) {
      if (experiment.as_printed() && !uniform_start) continue;
      const IterationProblem problem(
          game, probe.x, probe.f,
          {.biased_estimator = experiment.as_printed(), .uniform_start = uniform_start});
      compare_score_sums(evidence.at(probe.label), features, probe.f,
                         problem.estimator_regression.moment, problem.regression.moment);
    }
  }
}

// The conditional mean of the target given (s, b) minimises the squared loss, and one-hot scores
// span the functions whose mean under f is zero at each state. So min Loss = 0 follows if the
// conditional mean has zero loss and zero mean under f, which are the two comparisons below.
void check_alg_3_start(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  for (const Probe& probe : experiment.probes()) {
    const ScoreRegression loss = IterationProblem(game, probe.x, probe.f, {}).regression;
    const Table conditional_mean = tabulate(game.states(), [&](size_t s) {
      return tabulate(probe.f[s].size(),
                      [&](size_t b) { return loss.moment[s][b] / loss.weight[s][b]; });
    });
    evidence.at(probe.label)
        .equal(loss.second_moment,
               dot(flatten_table(conditional_mean), flatten_table(loss.moment)));
    evidence.aside([&] {
      evidence.equal(compute_expectations(probe.f, conditional_mean), Vector(game.states()));
    });
  }
}

}  // namespace

Claims estimators_claims() {
  return {
      {.id = "eq-78",
       .title = "Unbiasedness of Algorithm 4's estimator",
       .algorithm = "online",
       .reference = "Eq. 75 to 78, Appendix C",
       .statement = append_notation(
           "The max player's sampled gradient term `g_n` in Algorithm 4 has the mean `E g_n = E_{s "
           "~ sigma, a ~ x} [((A_s f)_a - x'A_s f) psi(s,a)]`. The corresponding equation holds "
           "for the min player.",
           {notation::stage_matrix, notation::score, notation::sigma, notation::transpose}),
       .erratum = "The equations that lead to Eq. 78 have two notation errors. Eq. 71 prints the "
                  "stage game's payoff as `f'A_s x`, which should be `x'A_s f`. The sums over "
                  "states in Eq. 73 and 74 omit the weights `sigma(s)` of the start distribution.",
       .space = {.has_features = true},
       .check = check_eq_78},
      {.id = "lemma-14",
       .title = "Unbiasedness of Algorithm 3's estimator",
       .algorithm = "online",
       .reference = "Lemma 14, Appendix C",
       .statement = append_notation(
           "Draw `(s,a,b)` from `nu`, and let `g_n = (Qhat(s,a,b) - Vhat(s)) psi(s,b)`. Then `E "
           "g_n = E_nu [A(s,a,b) psi(s,b)]`, where `A` is the advantage of `(x, f)`.",
           {"`nu` is the discounted visitation distribution of states and joint actions, from any "
            "start distribution `nu_0` over states and joint actions.",
            "`Qhat(s,a,b)` is a rollout estimate of the Q-value, and `Vhat(s)` is an independent "
            "rollout estimate of the value that draws new actions at `s`.",
            notation::score}),
       .erratum =
           "Algorithm 3 prints the gradient estimator `Qhat (psi(s,b) - psi(s,b'))`, where `Qhat` "
           "estimates the Q-value, `psi` is the score, and `b'` is a second action drawn from `f`. "
           "Lemma 14 says that this estimator is unbiased. The proof needs `b` to be drawn from "
           "`f` too, but the first action of a rollout is drawn from the start distribution "
           "`nu_0`. The estimator therefore has the bias `(1 - gamma) E_{nu_0} [V(s) psi(s,b)]`, "
           "where `V` is the value of `(x, f)`. The correction subtracts a rollout estimate of "
           "`V(s)` from `Qhat`, and omits the second score.",
       .fault = Fault::false_as_stated,
       .has_printed_form = true,
       .space = {.has_features = true},
       .check = check_lemma_14},
      {.id = "alg-3-start",
       .title = "Zero approximation error of one-hot features",
       .algorithm = "online",
       .reference = "a variant of Eq. 10, not in the paper",
       .statement = append_notation(
           "Let each rollout of Algorithm 3 start from `nu_0(s,a,b) = sigma(s) x(a|s)/nB`, which "
           "draws the max player's first action from `x`, and let the regression target be "
           "`Abar(s,b)`. Then one-hot features have no approximation error: the least regression "
           "loss is 0. The paper instead draws the max player's first action uniformly and fits "
           "the advantage `A(s,a,b)` of the joint action. The paper's bounds include the "
           "approximation error that this choice causes.",
           {notation::mean_advantage, notation::sigma,
            "`nB` is the number of the min player's actions at state `s`."}),
       .needs_positive_sigma = true,
       .check = check_alg_3_start}};
}

}  // namespace nashcert
