// Compares each stage of PairEvaluation with the explicit formulas and with exact differences.

#include "evaluation/helpers.hpp"
#include "nashcert/equilibrium/backups.hpp"
#include "nashcert/equilibrium/policy_values.hpp"
#include "nashcert/population/entropy.hpp"
#include "nashcert/population/gradient.hpp"
#include "nashcert/population/values.hpp"

namespace nashcert {
namespace {

Vector join_matrices(const JointTable& table) {
  return {std::from_range, table | std::views::join};
}

Game generate_game_with_any_objective() {
  const Game game = *make_game_generator();
  return game.with_setting(*rc::gen::element(
      GameSetting{.discount = ratio(9, 10)}, GameSetting{.discount = ratio(1, 2), .horizon = 3},
      GameSetting{.discount = 1, .horizon = 4}, GameSetting{.discount = 1, .average = true}));
}

/// A 3-cycle that pays 1 on its last step.
Game make_paying_cycle(GameSetting setting) {
  return parse_test_game(R"({"discount": 0, "states": [
      {"name": "a", "reward": [[0]], "next": [[{"b": 1}]]},
      {"name": "b", "reward": [[0]], "next": [[{"c": 1}]]},
      {"name": "c", "reward": [[1]], "next": [[{"a": 1}]]}]})")
      .with_setting(std::move(setting));
}

TEST(PairEvaluation, EnclosesTheExplicitDiscountedQuantities) {
  expect_property([] {
    const PrecisionScope scope(1024);
    const Game game = *make_game_generator();
    const PerPlayer<Policy> pi = generate_policy_pair(game);
    const Temperatures tau{*rc::gen::element<Real>(0, 0, ratio(1, 3)),
                           *rc::gen::element<Real>(0, 0, 2)};
    const Vector start = *testing::distributions(game.states());
    const int digits = generate_stage_digits();
    const PairEvaluation actual = make_pair_evaluation(game, pi, {digits, start, tau});
    const Vector V = backed_up_values(game, pi, tau)[0];
    RC_ASSERT(encloses_entries(actual.value(), V, digits));
    RC_ASSERT(encloses_entries(actual.q(), join_matrices(q_values(game, V)), digits));
    RC_ASSERT(encloses_entries(
        actual.advantage(), join_matrices(soft_advantages(q_values(game, V), V, pi, tau)), digits));
    for (const Player player : both_players) {
      const Mdp mdp = build_regularised_mdp(game, player, pi[get_opponent(player)], tau);
      const Vector d = visitation(mdp, pi[player], start);
      const Table Abar = soft_mean_advantages(mdp, pi[player], tau[player], V);
      RC_ASSERT(encloses_entries(actual.visitation(), d, digits));
      RC_ASSERT(encloses_entries(actual.gradient(player),
                                 flatten_table(policy_gradient(mdp, pi[player], d, Abar)), digits));
      RC_ASSERT(encloses_entries(actual.natural_gradient(player),
                                 flatten_table(natural_gradient(mdp, pi[player], d, Abar)),
                                 digits));
    }
  });
}

TEST(PairEvaluation, EnclosesTheExplicitQuantitiesOfLargerGames) {
  const PrecisionScope scope(512);
  const Game garnet_game = make_garnet_game(300, "99/100");
  for (const Game& game :
       {garnet_game, generate("torus", {{{"width", 8}}, make_real("0.999"), 1})}) {
    const PerPlayer<Policy> pi = make_uniform_policies(game);
    const Mdp mdp(game, Player::max, pi.min);
    const Vector start = make_unit_vector(game.states(), 0);
    const Vector V = policy_value(mdp, pi.max);
    const Table gradient =
        policy_gradient(mdp, pi.max, visitation(mdp, pi.max, start), mean_advantages(mdp, V));
    for (const int digits : {1, 6, 9, 20, 27}) {
      const PairEvaluation actual = make_pair_evaluation(game, pi, {digits, start});
      EXPECT_TRUE(encloses_entries(actual.value(), V, digits));
      EXPECT_TRUE(encloses_entries(actual.gradient(Player::max), flatten_table(gradient), digits));
      EXPECT_FALSE(encloses_entries(actual.value(),
                                    V + Vector(V.size(), negative_power_of_ten(digits)), digits));
    }
  }
}

TEST(PairEvaluation, EnclosesTheSolversValueForEachObjective) {
  expect_property([] {
    const Game game = generate_game_with_any_objective();
    const PerPlayer<Policy> pi = generate_policy_pair(game);
    const int digits = generate_stage_digits();
    const Vector V = solve_fixed_policies(game, pi, 90).value();
    RC_ASSERT(encloses_entries(make_pair_evaluation(game, pi, {digits}).value(), V, digits));
  });
}

// Multiplying a probability by 1 + epsilon and normalising raises its logit by about epsilon.
TEST(PairEvaluation, GradientEqualsAnExactDifferenceQuotientForEachObjective) {
  expect_property([] {
    const PrecisionScope scope(1024);
    const Game game = generate_game_with_any_objective();
    const Player player = *rc::gen::element(Player::max, Player::min);
    PerPlayer<Policy> pi = generate_policy_pair(game);
    for (size_t h = *rc::gen::element(1UZ, game.steps()); h < game.steps(); ++h)
      pi[player].append_range(*testing::policies(game, player));
    const Vector start = *testing::distributions(game.states());
    const auto compute_start_value = [&](const PerPlayer<Policy>& policies) {
      return dot(start, make_pair_evaluation(game, policies, {.arithmetic = PairArithmetic::exact})
                            .value()
                            .to_enclosures());
    };
    const Real epsilon = negative_power_of_ten(120);
    Vector quotients;
    for (size_t row = 0; row < pi[player].size(); ++row) {
      for (size_t action = 0; action < pi[player][row].size(); ++action) {
        PerPlayer<Policy> perturbed_pi = pi;
        perturbed_pi[player][row][action] *= 1 + epsilon;
        scale_to_unit_sum(perturbed_pi[player][row]);
        quotients.push_back((compute_start_value(perturbed_pi) - compute_start_value(pi)) /
                            epsilon);
      }
    }
    const int digits = generate_stage_digits();
    RC_ASSERT(encloses_entries(make_pair_evaluation(game, pi, {digits, start}).gradient(player),
                               quotients, digits));
  });
}

TEST(PairEvaluation, TinyRewardsKeepTheirSignificantDigits) {
  const Game game = parse_test_game(
      R"({"discount": 0.5, "states": [{"name": "a", "reward": [[1e-200]], "next": [[{"a": 1}]]}]})");
  const PairEvaluation actual = make_pair_evaluation(game, make_uniform_policies(game), {30});
  EXPECT_EQ(actual.value().to_floats()[0], 2e-200);
}

TEST(PairEvaluation, AverageOfALargerGameAgreesBetweenTheStages) {
  const PrecisionScope scope(512);
  const Game game = make_garnet_game(100).with_setting({.discount = 1, .average = true});
  const auto compute_bias = [&](int digits) {
    return make_pair_evaluation(game, make_uniform_policies(game), {digits}).differential_value();
  };
  const Vector h = compute_bias(85).to_enclosures();
  for (const int digits : {4, 20}) EXPECT_TRUE(encloses_entries(compute_bias(digits), h, digits));
}

TEST(PairEvaluation, DifferentialValueOfAPeriodicChainHasMeanZero) {
  const Game game = make_paying_cycle({.discount = 1, .average = true});
  for (const int digits : {6, 30, 60}) {
    const PairEvaluation actual = make_pair_evaluation(game, make_uniform_policies(game), {digits});
    EXPECT_TRUE(
        encloses_entries(actual.differential_value(), {ratio(-1, 3), 0, ratio(1, 3)}, digits));
    EXPECT_TRUE(encloses_entries(actual.q(), {ratio(-1, 3), 0, ratio(1, 3)}, digits));
    EXPECT_TRUE(encloses_entries(actual.visitation(), Vector(3, ratio(1, 3)), digits));
  }
}

TEST(PairEvaluation, TotalRewardHasAGradientOnlyIfItConverges) {
  const Game game = parse_test_game(R"({"discount": 1, "rho": {"a": 1}, "states": [
      {"name": "a", "reward": [[1], [0]], "next": [[{"a": 1}], [{"end": 1}]]},
      {"name": "end", "reward": [[0]], "next": [[{"end": 1}]]}]})");
  const PairEvaluation actual = make_pair_evaluation(game, make_uniform_policies(game));
  // V = p / (1 - p) = exp(logit difference).
  EXPECT_TRUE(encloses_entries(actual.value(), {1, 0}, 6));
  EXPECT_TRUE(encloses_entries(actual.gradient(Player::max), {1, -1, 0}, 6));
  EXPECT_THROW(actual.visitation().to_floats(), NotApplicable);
  const Game cycle = make_paying_cycle({.discount = 1});
  EXPECT_THAT(
      capture_error_message([&] {
        make_pair_evaluation(cycle, make_uniform_policies(cycle)).gradient(Player::max).to_floats();
      }),
      HasSubstr("not a convergent sum"));
}

// The sum of the discounted expected TD errors is truncated where its terms are below 1e-100.
TEST(PairEvaluation, GaeEqualsTheSumOfExpectedTdErrors) {
  expect_property([] {
    const PrecisionScope scope(1024);
    const Game game = (*make_game_generator()).with_infinite_horizon(ratio(1, 2));
    const Player player = *rc::gen::element(Player::max, Player::min);
    const PerPlayer<Policy> pi = generate_policy_pair(game);
    const Vector critic = 7 * *testing::distributions(game.states());
    const Real lambda = *rc::gen::element<Real>(0, ratio(1, 5), 1);
    const Mdp mdp(game, player, pi[get_opponent(player)]);
    const MarkovChain chain(mdp, pi[player]);
    Vector delta = apply_discounted_operator(chain.P, game.gamma(), chain.r, critic) - critic;
    Vector expected = flatten_table(mean_advantages(mdp, critic));
    for (int lag = 1; lag < 340; ++lag) {
      expected = apply_discounted_operator(mdp.P, game.gamma() * lambda, expected, delta);
      delta = map_elements(
          apply_discounted_operator(chain.P, game.gamma() * lambda, Vector(critic.size()), delta),
          std::mem_fn(&Real::to_ball));
    }
    const int digits = generate_stage_digits();
    RC_ASSERT(encloses_entries(
        make_pair_evaluation(game, pi, {digits}).compute_gae(player, lambda, critic), expected,
        digits));
  });
}

TEST(PairEvaluation, GaeWithLambdaOneIsQMinusTheCriticUnderAHorizon) {
  const Game game = make_paying_cycle({.discount = 1, .horizon = 2});
  const PairEvaluation actual = make_pair_evaluation(game, make_uniform_policies(game));
  EXPECT_TRUE(
      encloses_entries(actual.compute_gae(Player::max, 1, {5, 6, 7}), {-5, -5, -6, -5, -6, -6}, 6));
  EXPECT_TRUE(
      encloses_entries(actual.compute_gae(Player::max, 0, {5, 6, 7}), {1, 1, -1, -5, -6, -6}, 6));
}

TEST(PairEvaluation, SurrogateAndKlEqualTheirDefinitions) {
  expect_property([] {
    const PrecisionScope scope(1024);
    const Game game = *make_game_generator();
    const Player player = *rc::gen::element(Player::max, Player::min);
    const PerPlayer<Policy> pi = generate_policy_pair(game);
    const Policy new_pi = *testing::policies(game, player, true);
    const Real clip = ratio(1, 5);
    const Mdp mdp(game, player, pi[get_opponent(player)]);
    const Vector d = visitation(mdp, pi[player], game.sigma());
    const Table Abar = mean_advantages(mdp, policy_value(mdp, pi[player]));
    const int sign = player == Player::max ? 1 : -1;
    Vector expected(3);
    for (size_t s = 0; s < game.states(); ++s) {
      expected[2] += d[s] * kl_divergence(pi[player][s], new_pi[s]);
      for (size_t a = 0; a < new_pi[s].size(); ++a) {
        const Real& p = pi[player][s][a];
        if (p.is_zero()) continue;
        const Real rho = new_pi[s][a] / p;
        const Real A = sign * Abar[s][a];
        expected[0] += sign * d[s] * p * rho * A;
        expected[1] += sign * d[s] * p * min(rho * A, min(max(rho, 1 - clip), 1 + clip) * A);
      }
    }
    const int digits = generate_stage_digits();
    const PairEvaluation actual = make_pair_evaluation(game, pi, {digits, game.sigma()});
    const InputPolicy input = make_input_policy(game, player, new_pi);
    RC_ASSERT(encloses_entries(
        Vector{actual.compute_surrogate(player, input),
               actual.compute_surrogate(player, input, clip), actual.compute_kl(player, input)},
        expected, digits));
  });
}

TEST(PairEvaluation, KlIsInfiniteOnlyAtAVisitedState) {
  const Game game = parse_test_game(R"({"discount": 0.5, "states": [
      {"name": "a", "reward": [[1], [0]], "next": [[{"a": 1}], [{"a": 1}]]},
      {"name": "b", "reward": [[0]], "next": [[{"b": 1}]]}]})");
  const InputPolicy pure_policy = make_input_policy(game, Player::max, {{1, 0}, {1}});
  const auto compute_kl = [&](Vector start) {
    return make_pair_evaluation(game, make_uniform_policies(game), {6, std::move(start)})
        .compute_kl(Player::max, pure_policy);
  };
  EXPECT_TRUE(compute_kl({1, 0}).is_infinite());
  EXPECT_THAT(compute_kl({0, 1}), IsNear(0, 6));
}

// With one feature phi and uniform weights, w = phi' r / phi' (phi - gamma P phi) for lambda = 0,
// and w is the projection of the value for lambda = 1.
TEST(PairEvaluation, TdFixedPointHasItsClosedForms) {
  const Game game = make_paying_cycle({.discount = ratio(1, 2)});
  const Matrix<Real> phi(3, 1, [](size_t s, size_t) { return s + 1; });
  for (const int digits : {6, 30, 60}) {
    const PairEvaluation actual = make_pair_evaluation(game, make_uniform_policies(game), {digits});
    EXPECT_TRUE(encloses_entries(actual.compute_td_fixed_point(phi, 0), {ratio(6, 17)}, digits));
    EXPECT_TRUE(encloses_entries(actual.compute_td_fixed_point(phi, 1), {ratio(17, 49)}, digits));
    EXPECT_TRUE(
        encloses_entries(actual.compute_td_fixed_point(phi, 1, {1, 0, 0}), {ratio(2, 7)}, digits));
  }
}

TEST(PairEvaluation, ErrorsNameTheInvalidArgument) {
  const Game game = make_paying_cycle({.discount = ratio(1, 2)});
  const PerPlayer<Policy> pi = make_uniform_policies(game);
  const PairEvaluation actual = make_pair_evaluation(game, pi);
  const PairEvaluation average =
      make_pair_evaluation(make_paying_cycle({.discount = 1, .average = true}), pi);
  const InputPolicy policy = make_input_policy(game, Player::max, pi.max);
  const Matrix<Real> equal_columns(3, 2, [](size_t, size_t) { return 1; });
  const std::vector<std::pair<std::function<void()>, std::string>> cases{
      {[&] { actual.compute_gae(Player::max, 2); }, "gae_lambda is 2"},
      {[&] { actual.compute_gae(Player::max, 1, {1}); }, "critic has 1 entries; expected 3"},
      {[&] { average.compute_gae(Player::max, 1, {1, 2, 3}); }, "GAE with a critic is undefined"},
      {[&] { actual.compute_surrogate(Player::max, policy, -1); }, "clip is -1"},
      {[&] { actual.compute_kl(Player::max, {}); }, "new_policy has 0 entries"},
      {[&] { actual.differential_value(); }, "differential_value is undefined"},
      {[&] { actual.step_values(); }, "step_values is undefined"},
      {[&] { average.compute_td_fixed_point(equal_columns, 0); }, "TD fixed point is undefined"},
      {[&] { actual.compute_td_fixed_point({2, 1}, 0); }, "features is 2 x 1"},
      {[&] { actual.compute_td_fixed_point(equal_columns, 0, {1, 1, 1}); }, "state_weights"},
      {[&] { actual.compute_td_fixed_point(equal_columns, 0).to_floats(); },
       "linearly independent"},
      {[&] { make_pair_evaluation(game, pi, {6, {1}}); }, "start"},
      {[&] { PairEvaluation(game, {policy, {}}); }, "min_policy has 0 entries"}};
  for (const auto& [call, expected_text] : cases)
    EXPECT_THAT(capture_error_message(call), HasSubstr(expected_text));
  EXPECT_THROW(actual.compute_td_fixed_point({3, limits::inverted_parameters + 1}, 0), LimitError);
}

}  // namespace
}  // namespace nashcert
