// Extragradient methods for matrix games with entropy.

#include <nashcert/proofs_checks/notation.hpp>
#include <nashcert/toolbox.hpp>

namespace nashcert {
namespace cen_wei_chi_2021 {
namespace {

/// The predictive update (PU), or optimistic multiplicative weights (OMWU) if `is_optimistic`.
struct Extragradient {
  Extragradient(const PerPlayer<Policy>& initial_policies, Real step_size, const Real& tau,
                bool uses_optimism)
      : z{SoftmaxPolicy(initial_policies.max), SoftmaxPolicy(initial_policies.min)},
        z_bar(initial_policies),
        eta(std::move(step_size)),
        c(1 - eta * tau),
        is_optimistic(uses_optimism) {}

  PerPlayer<Policy> policies() const { return {z.max.policy(), z.min.policy()}; }

  void step(const JointTable& A) {
    const auto update_policy = [&](Player player, const PerPlayer<Policy>& opponent_policies) {
      return z[player].with_update(
          eta, compute_action_payoffs(A, player, opponent_policies[get_opponent(player)]), c);
    };
    const PerPlayer<Policy> prediction = is_optimistic ? z_bar : policies();
    z_bar = {update_policy(Player::max, prediction).policy(),
             update_policy(Player::min, prediction).policy()};
    z = {update_policy(Player::max, z_bar), update_policy(Player::min, z_bar)};
  }

  PerPlayer<SoftmaxPolicy> z;
  PerPlayer<Policy> z_bar;
  Real eta;
  Real c;
  bool is_optimistic;
};

Real compute_max_step_size(const Real& tau, const Real& a, bool is_optimistic) {
  return 1 / (is_optimistic ? max(2 * tau + 2 * a, 4 * a) : tau + 2 * a);
}

/// Defines F.
constexpr std::string_view regularised_payoff =
    "For a payoff matrix `A`, the regularised payoff is `F(x, f) = x'A f + tau H(x) - tau H(f)`, "
    "where `H` is the entropy and `tau` is its weight.";

enum class ErrorMetric { iterate, midpoint, gap };

void check_theorem_1(bool is_optimistic, ErrorMetric metric, Experiment& experiment,
                     Evidence& evidence) {
  const Game& game = experiment.game();
  const JointTable A = make_reward_matrices(game);
  const Real a = compute_max_abs_entry(A);
  const Real tau = experiment.real("tau", ratio(1, 100), 10);
  const Real max_eta = compute_max_step_size(tau, a, is_optimistic);
  const Real eta = experiment.real("eta", max_eta / 1000, max_eta);
  Experiment::assume(is_at_most(eta, max_eta),
                     is_optimistic ? "eta <= 1/max(2 tau + 2a, 4a)" : "eta <= 1/(tau + 2a)");
  const PerPlayer<Policy> z_star =
      greedy_pair(game.with_infinite_horizon(0), Vector(game.states()), {tau, tau});
  Extragradient method(make_uniform_policies(game), eta, tau, is_optimistic);
  const Vector K = compute_kl_divergences(z_star, method.policies());
  for (size_t t = 1; t <= get_iteration_count(experiment, 12); ++t) {
    const Vector previous_bound = pow(method.c, t - 1) * K;
    method.step(A);
    evidence.at(format_step_label(t));
    if (metric == ErrorMetric::iterate)
      evidence.at_most(compute_kl_divergences(z_star, method.policies()),
                       method.c * previous_bound);
    if (metric == ErrorMetric::midpoint)
      evidence.at_most(compute_kl_divergences(z_star, method.z_bar), 2 * previous_bound);
    if (metric == ErrorMetric::gap)
      evidence.at_most(compute_matrix_gaps(A, method.z_bar, {tau, tau}),
                       (1 / eta + 2 * square(a) / tau) * previous_bound);
  }
}

Claims make_theorem_1_claims(bool is_optimistic) {
  const std::string_view algorithm_definition =
      is_optimistic ? "Optimistic multiplicative weights (OMWU) computes the midpoint `m_{t+1}` by "
                      "an update against `m_t`, and then `z_{t+1}` by an update against `m_{t+1}`. "
                      "Its step size must satisfy `eta <= 1/max(2 tau + 2 a, 4 a)`."
                    : "The predictive update (PU) computes the midpoint `m_{t+1}` by an update "
                      "against `z_t`, and then `z_{t+1}` by an update against `m_{t+1}`. Its step "
                      "size must satisfy `eta <= 1/(tau + 2 a)`.";
  const auto make_claim = [&](ErrorMetric metric, const char* id_suffix, const char* title,
                              const char* statement) {
    return Claim{
        .id = std::string(is_optimistic ? "theorem-1-omwu" : "theorem-1-pu") + id_suffix,
        .title =
            std::string("Linear convergence of ") + (is_optimistic ? "OMWU's " : "PU's ") + title,
        .reference = "our restatement of Theorem 1",
        .statement = append_notation(
            statement, {regularised_payoff,
                        "`A` is a state's reward matrix, `a` is its largest absolute entry, and "
                        "`z^*` is the saddle point of `F`.",
                        "`z_t = (x_t, f_t)` is the strategy pair at iteration `t`, and `z_0` is "
                        "uniform. With `c = 1 - eta tau`, an update against a pair `(x, f)` makes "
                        "the max strategy proportional to `x_t^c exp(eta A f)`, and the min "
                        "strategy proportional to `f_t^c exp(-eta A'x)`.",
                        algorithm_definition,
                        "`KL` is the Kullback-Leibler divergence summed over both players, and `K "
                        "= KL(z^* || z_0)`."}),
        .space = {.max_state_count = 1, .beyond_paper_form = true},
        .check = std::bind_front(check_theorem_1, is_optimistic, metric)};
  };
  return {make_claim(ErrorMetric::iterate, "", "iterates",
                     "Every iteration `t` satisfies `KL(z^* || z_t) <= c^t K`."),
          make_claim(ErrorMetric::midpoint, "-midpoint", "midpoints",
                     "Every iteration `t` satisfies `KL(z^* || m_t) <= 2 c^{t-1} K`."),
          make_claim(ErrorMetric::gap, "-gap", "duality gap",
                     "At every iteration `t`, the duality gap of `F` at `m_t` is at most `(1/eta + "
                     "2 a^2/tau) c^{t-1} K`.")};
}

void check_contraction(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Real tau = experiment.real("tau", ratio(1, 100), 10);
  const Vector& v = experiment.values().back().v;
  const Vector u = experiment.vector("u", v.size(), 0, game.effective_horizon());
  evidence.at_most(sup_norm(backup(game, {}, v, {tau, tau}) - backup(game, {}, u, {tau, tau})),
                   game.gamma() * sup_norm(v - u));
}

void check_entropy_bias(Experiment& experiment, Evidence& evidence) {
  const Game& game = experiment.game();
  const Real tau = experiment.real("tau", ratio(1, 100), 10);
  const size_t n = std::max(game.most_actions(Player::max), game.most_actions(Player::min));
  Experiment::assume(n > 1, "a player has more than one action");
  evidence.at_most(
      sup_norm(solve(game, {tau, tau}, experiment.digits()).value() - experiment.optimal_value()),
      tau * game.effective_horizon() * log(n));
}

Method make_extragradient_method(bool is_optimistic) {
  return {
      .name = is_optimistic ? "omwu" : "pu",
      .description =
          std::string(is_optimistic ? "Optimistic multiplicative weights"
                                    : "The predictive update") +
          " with entropy regularisation. The default entropy weight is `tau = 1/10`, and the "
          "default step size `eta` is the largest that Theorem 1 allows. We extend the algorithm "
          "to Markov games: each iteration updates both policies in the stage games of a value "
          "estimate, and then sets the estimate to the regularised payoff of the new policies.",
      .start = [=](Experiment& experiment) {
        const Real tau = experiment.get_parameter_or("tau", ratio(1, 10));
        const Real eta = experiment.get_parameter_or(
            "eta",
            compute_max_step_size(tau, compute_reward_scale(experiment.game()), is_optimistic));
        return make_iterate_generator(StagewiseMethod{
            experiment.game(),
            {tau, tau},
            Extragradient(get_input_policies(experiment), eta, tau, is_optimistic)});
      }};
}

}  // namespace
}  // namespace cen_wei_chi_2021

Paper cen_wei_chi_2021_paper() {
  using namespace cen_wei_chi_2021;
  Claims claims = make_theorem_1_claims(false);
  claims.append_range(make_theorem_1_claims(true));
  claims.push_back({.id = "contraction",
                    .title = "Contraction of the regularised operator",
                    .reference = "our restatement",
                    .statement = append_notation(
                        "The regularised Shapley operator maps a value function `v` to the saddle "
                        "value of `F` in the stage game of `v` at each state. This operator is a "
                        "contraction with the factor `gamma` in the sup norm.",
                        {regularised_payoff, notation::stage_game}),
                    .check = check_contraction});
  claims.push_back({.id = "bias",
                    .title = "Bias of entropy regularisation",
                    .reference = "our own corollary, not in the paper",
                    .statement = append_notation(
                        "Let `V^*_tau` be the value of the game when both players' entropies have "
                        "the weight `tau`. Then `||V^*_tau - V^*|| <= tau L ln max(nA, nB)`.",
                        {notation::sup_norm, notation::action_counts, notation::L}),
                    .check = check_entropy_bias});
  return {
      .id = "cen-wei-chi-2021",
      .introduction =
          "This page states results of Cen, Wei and Chi, \"Fast Policy Extragradient Methods for "
          "Competitive Games with Entropy Regularization\" (arXiv 2105.15186). The statements "
          "below are our restatements, and we record no errata for this paper. The paper has two "
          "algorithms for matrix games: the predictive update (PU) and optimistic multiplicative "
          "weights (OMWU). The claims about them are checked on the reward matrix of each state.",
      .parameters = {make_step_size_parameter(), make_entropy_parameter(),
                     make_iterations_parameter()},
      .claims = claims,
      .methods = {make_extragradient_method(false), make_extragradient_method(true)}};
}

}  // namespace nashcert
