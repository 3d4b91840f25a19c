#include "pair_tables.hpp"

#include <ranges>

#include "nashcert/equilibrium/evaluate.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

/// Computes the value, q or advantage. `evaluation` is a PairEvaluation or a LazyEvaluation.
Vector compute_value_entries(const auto& evaluation, Quantity quantity) {
  if (quantity == Quantity::value) return evaluation.value().to_enclosures();
  return (quantity == Quantity::q ? evaluation.q() : evaluation.advantage()).to_enclosures();
}

Vector compute_estimator_entries(const PairEvaluation& evaluation, const EstimatorInputs& inputs,
                                 Quantity quantity) {
  if (is_gae(quantity)) {
    return evaluation
        .compute_gae(get_quantity_player(quantity), inputs.gae_lambda.value_or(0), inputs.critic)
        .to_enclosures();
  }
  if (quantity == Quantity::td_fixed_point) {
    return evaluation
        .compute_td_fixed_point(inputs.features, inputs.td_lambda.value_or(0), inputs.state_weights)
        .to_enclosures();
  }
  const Player player = inputs.get_player(get_quantity_name(quantity));
  const InputPolicy new_policy = with_error_context("new_policy", [&] {
    return make_input_policy(evaluation.game(), player, inputs.new_policy);
  });
  return {quantity == Quantity::kl ? evaluation.compute_kl(player, new_policy)
                                   : evaluation.compute_surrogate(player, new_policy, inputs.clip)};
}

Vector compute_pair_entries(const PairEvaluation& evaluation, const OracleRequest& request,
                            Quantity quantity, int digits) {
  if (is_estimator_target(quantity))
    return compute_estimator_entries(evaluation, request.estimator, quantity);
  const Player player = get_quantity_player(quantity);
  if (quantity == Quantity::gradient || quantity == Quantity::max_gradient)
    return evaluation.gradient(player).to_enclosures();
  if (is_gradient(quantity)) return evaluation.natural_gradient(player).to_enclosures();
  if (quantity == Quantity::visitation) return evaluation.visitation().to_enclosures();
  if (quantity == Quantity::differential_value)
    return evaluation.differential_value().to_enclosures();
  try {
    return compute_value_entries(evaluation, quantity);
  } catch (const NotApplicable&) {
    // The total reward is not a convergent sum. LazyEvaluation takes the limit of discounted
    // values.
    const Temperatures tau = request.get_temperatures();
    return compute_value_entries(
        LazyEvaluation(evaluation.game(), evaluation.policies(),
                       {.tau = tau.min, .digits = digits, .max_tau = tau.max}),
        quantity);
  }
}

}  // namespace

PairEvaluation make_pair_evaluation(const Game& game, const OracleRequest& request, int digits) {
  const bool is_small = game.nonzero_count() <= 10'000 / game.steps();
  return {game,
          {make_input_policy(game, Player::max, request.policies.max),
           make_input_policy(game, Player::min, request.policies.min)},
          {digits, request.get_start(game), request.get_temperatures(),
           is_small ? PairArithmetic::rational_where_cheap : PairArithmetic::fastest}};
}

Table split_into_rows(const Game& game, Quantity quantity, Vector entries) {
  if (has_single_row(quantity)) return {entries};
  Table table;
  for (std::span remaining_entries(entries); !remaining_entries.empty();) {
    const size_t length = count_state_entries(game, quantity, table.size() % game.states());
    table.emplace_back(std::from_range, remaining_entries.first(length) | std::views::as_rvalue);
    remaining_entries = remaining_entries.subspan(length);
  }
  return table;
}

Table compute_pair_table(const PairEvaluation& evaluation, const OracleRequest& request,
                         Quantity quantity, int digits) {
  return split_into_rows(evaluation.game(), quantity,
                         compute_pair_entries(evaluation, request, quantity, digits));
}

Table compute_pair_step_tables(const PairEvaluation& evaluation, Quantity quantity,
                               size_t step_count) {
  const Game& game = evaluation.game();
  const size_t n = game.states();
  Vector values = evaluation.step_values().to_enclosures();
  values.append_range(game.terminal_values());
  if (quantity == Quantity::value) {
    values.resize(std::min(values.size(), step_count * n));
    return split_into_rows(game, quantity, std::move(values));
  }
  Table table;
  for (size_t h = 0; h < std::min(step_count, game.steps()); ++h) {
    const Vector next_values(std::from_range, RealSpan(values).subspan((h + 1) * n, n));
    for (const Matrix<Real>& Q : q_values(game.at_step(h), next_values))
      table.emplace_back(Q.begin(), Q.end());
  }
  return table;
}

}  // namespace nashcert
