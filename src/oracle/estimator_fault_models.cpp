// The fault models of bugs in policy gradients, GAE and the mean KL divergence.

#include "fault_models.hpp"
#include "float_game.hpp"
#include "pair_tables.hpp"

namespace nashcert {
namespace {

constexpr int fault_model_digits = 14;

using TablePredictor = std::function<Table(ReferenceSolution&, Quantity)>;

Table compute_model_table(const Game& game, const OracleRequest& request, Quantity quantity) {
  return ReferenceSolution(game, request, fault_model_digits).get_table(quantity);
}

/// Returns the gradient of a finite horizon with the term of each step h divided by gamma^h.
Table compute_unweighted_step_gradient(const Game& game, OracleRequest request, Quantity quantity) {
  Policy& policy = request.policies[get_quantity_player(quantity)];
  Table gradient = map_elements(policy, [](const Vector& row) { return Vector(row.size()); });
  policy = tabulate(game.steps() * game.states(),
                    [&](size_t row) { return policy[row % gradient.size()]; });
  const Table step_gradients = compute_model_table(game, request, quantity);
  for (size_t row = 0; row < step_gradients.size(); ++row) {
    Vector& sum = gradient[row % gradient.size()];
    sum = sum + (1 / pow(game.gamma(), row / game.states())) * step_gradients[row];
  }
  return gradient;
}

/// Returns `factor` mu(s) pi(action | s) Abar(s, action), where Abar is discounted and mu is not:
/// it is the long-run frequency of s if `is_long_run`, and else the expected number of visits.
Table compute_undiscounted_occupancy_gradient(const Game& game, const OracleRequest& request,
                                              Player player, bool is_long_run, const Real& factor) {
  GameSetting setting = game.setting();
  setting.discount = 1;
  setting.average = is_long_run;
  const Vector mu =
      make_pair_evaluation(game.with_setting(std::move(setting)),
                           {.policies = request.policies, .start = request.get_start(game)},
                           fault_model_digits)
          .occupancy()
          .to_enclosures();
  OracleRequest advantage_request = request;
  advantage_request.estimator = {};
  const Table Abar = compute_model_table(
      game, advantage_request, player == Player::max ? Quantity::max_gae : Quantity::min_gae);
  return tabulate(mu.size(), [&](size_t s) {
    const Vector& pi = request.policies[player][s];
    return tabulate(pi.size(), [&](size_t i) { return factor * mu[s] * pi[i] * Abar[s][i]; });
  });
}

std::vector<TablePredictor> list_missing_gamma_t_predictors(const Game& game,
                                                            const OracleRequest& request) {
  const auto is_plain_gradient = [](Quantity quantity) {
    return quantity == Quantity::gradient || quantity == Quantity::max_gradient;
  };
  if (game.setting().horizon && surely_less(0, game.gamma()) && surely_less(game.gamma(), 1)) {
    return {[=](ReferenceSolution&, Quantity quantity) {
      return is_plain_gradient(quantity) ? compute_unweighted_step_gradient(game, request, quantity)
                                         : Table();
    }};
  }
  if (!game.is_discounted()) return {};
  const auto make_predictor = [&](bool is_long_run, const Real& factor) -> TablePredictor {
    return [=](ReferenceSolution&, Quantity quantity) {
      if (!is_plain_gradient(quantity)) return Table();
      return compute_undiscounted_occupancy_gradient(game, request, get_quantity_player(quantity),
                                                     is_long_run, factor);
    };
  };
  if (game.data().can_terminate) return {make_predictor(false, 1)};
  return {make_predictor(false, 1), make_predictor(true, 1),
          make_predictor(true, game.effective_horizon())};
}

/// Returns E[A_{t+1} | s_t, action], by solving A_t = delta_t + gamma lambda A_{t+1}.
Table compute_shifted_gae(ReferenceSolution& reference, OracleRequest request, Quantity quantity) {
  const Real decay = reference.game().gamma() * request.estimator.gae_lambda.value_or(0);
  if (!is_gae(quantity) || decay.is_zero()) return {};
  request.estimator.gae_lambda = 0;
  const Table delta = compute_model_table(reference.game(), request, quantity);
  const Table& A = reference.get_table(quantity);
  return tabulate(A.size(), [&](size_t row) { return (1 / decay) * (A[row] - delta[row]); });
}

/// Returns E_{s ~ d} KL(new(. | s) || old(. | s)), if it is finite and both policies are
/// stationary.
Table compute_reversed_kl(ReferenceSolution& reference, const OracleRequest& request) {
  const Policy& old_policy = request.policies[request.estimator.get_player("kl")];
  const Policy& new_policy = request.estimator.new_policy;
  const Table& d = reference.get_table(Quantity::visitation);
  if (old_policy.size() != d.size() || new_policy.size() != d.size()) return {};
  Real divergence;
  for (size_t s = 0; s < d.size(); ++s) {
    for (size_t i = 0; i < new_policy[s].size() && !d[s][0].is_zero(); ++i) {
      const Real& p = new_policy[s][i];
      if (p.is_zero()) continue;
      if (old_policy[s][i].is_zero()) return {};
      divergence += d[s][0] * p * log(p / old_policy[s][i]);
    }
  }
  return {Vector{divergence}};
}

/// Returns the model whose GAE is sum_l lambda^l delta_{t+l}. That is the GAE with the decay
/// lambda / gamma, and also the action value for the discount lambda and the rewards delta.
std::vector<FaultModel> build_undiscounted_trace_models(const Game& game, OracleRequest request) {
  EstimatorInputs& inputs = request.estimator;
  const Real lambda = inputs.gae_lambda.value_or(0);
  if (lambda.is_zero() || inputs.critic.empty()) return {};
  if (surely_at_most(lambda, game.gamma())) {
    inputs.gae_lambda = lambda / game.gamma();
    return {{game, request}};
  }
  if (!game.is_discounted() || !surely_less(lambda, 1)) return {};
  const FloatVector c = flatten_to_floats({inputs.critic});
  const FloatVector Q = RequestOperator(game, request, game.gamma().estimate()).compute_q_values(c);
  const std::optional<Game> residual_game =
      rebuild_game(game, false, 1, [&](size_t s, size_t a, size_t b, FloatEntry& entry) {
        entry.load_from_game(game, game.state_action_index(s, a, b));
        entry.reward = Q[game.state_action_index(s, a, b)] - c[s];
      });
  if (!residual_game) return {};
  inputs.gae_lambda = 1;
  inputs.critic = Vector(c.size());
  return {{with_discount(*residual_game, lambda), request}};
}

}  // namespace

std::vector<FaultModel> build_estimator_fault_models(std::string_view cause_id, const Game& game,
                                                     const OracleRequest& request) {
  if (cause_id == "lambda-without-gamma") return build_undiscounted_trace_models(game, request);
  std::vector<TablePredictor> predictors;
  if (cause_id == "missing-gamma-t" && (request.task == Task::gradient || !request.start.empty()))
    predictors = list_missing_gamma_t_predictors(game, request);
  if (cause_id == "gae-shifted" && !request.estimator.critic.empty()) {
    predictors.emplace_back([request](ReferenceSolution& reference, Quantity quantity) {
      return compute_shifted_gae(reference, request, quantity);
    });
  }
  if (cause_id == "reversed-kl" && !request.estimator.new_policy.empty()) {
    predictors.emplace_back([request](ReferenceSolution& reference, Quantity quantity) {
      return quantity == Quantity::kl ? compute_reversed_kl(reference, request) : Table();
    });
  }
  return map_elements(predictors, [&](const TablePredictor& predictor) {
    FaultModel model(game, request);
    model.predict_table = predictor;
    return model;
  });
}

}  // namespace nashcert
