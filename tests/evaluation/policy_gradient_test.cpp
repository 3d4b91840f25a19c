// Compares PolicyGradient with the paper's reference implementation.

#include "evaluation/helpers.hpp"
#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/population/values.hpp"
#include "nashcert/zhao/reference.hpp"

namespace nashcert {
namespace {

Jacobian to_jacobian(const reference::FeatureMap& phi) {
  std::vector<Literal> entries;
  for (const Real& x : phi | std::views::join) entries.push_back({x.to_fraction(), true});
  return make_jacobian({NumberArray::Type::literal, entries.data(), {entries.size()}},
                       phi[0].column_count());
}

Jacobian to_float_jacobian(const std::vector<double>& entries, size_t parameter_count) {
  return make_jacobian({NumberArray::Type::float64, entries.data(), {entries.size()}},
                       parameter_count);
}

/// Draws features with small entries, so that their Fisher matrix is often rank-deficient.
reference::FeatureMap generate_feature_map(const Game& game, Player player) {
  const size_t dimension = *rc::gen::inRange(1UZ, 7UZ);
  return tabulate(game.states(), [&](size_t s) {
    return Matrix<Real>(game.action_count(player, s), dimension, [](size_t, size_t) {
      return ratio(*rc::gen::element(0, 0, 1, -2, 10), 3);
    });
  });
}

TEST(PolicyGradient, EnclosesTheReferenceImplementation) {
  expect_property([] {
    const PrecisionScope scope(1024);
    const Game game = *make_game_generator();
    const Player player = *rc::gen::element(Player::max, Player::min);
    const bool is_positive = *rc::gen::element(true, false);
    const PerPlayer<Policy> pi = generate_policy_pair(game, is_positive);
    const Vector start = *testing::distributions(game.states());
    const bool is_tabular = *rc::gen::element(false, false, true);
    const reference::FeatureMap phi = is_tabular ? reference::make_one_hot_features(game, player)
                                                 : generate_feature_map(game, player);
    const Real damping = *rc::gen::element<Real>(0, 0, ratio(1, 100), negative_power_of_ten(20));
    const int digits = generate_stage_digits();
    const PolicyGradient actual(make_pair_evaluation(game, pi, {digits, start}), player,
                                is_tabular ? std::nullopt : std::optional(to_jacobian(phi)),
                                damping);

    const Mdp mdp(game, player, pi[get_opponent(player)]);
    const Vector d = visitation(mdp, pi[player], start, Exactness::insisted);
    const Table Abar = mean_advantages(mdp, policy_value(mdp, pi[player]));
    const auto for_each_score = [&](const auto& visit) {
      for (size_t s = 0; s < game.states(); ++s) {
        for (size_t a = 0; a < Abar[s].size(); ++a)
          visit(d[s] * pi[player][s][a], reference::compute_score(phi, pi[player], s, a),
                Abar[s][a]);
      }
    };
    Vector g(phi[0].column_count());
    for_each_score([&](const Real& weight, const Vector& psi, const Real& advantage) {
      g = g + mdp.effective_horizon() * weight * advantage * psi;
    });
    // The reference takes the logarithm of each probability.
    if (is_positive)
      RC_ASSERT(are_near(g, reference::compute_value_gradient(mdp, phi, pi[player], d, 0), 200));
    Matrix<Real> F = reference::compute_fisher_matrix(phi, pi[player], d);
    RC_ASSERT(encloses_entries(actual.gradient(), g, digits));
    RC_ASSERT(encloses_entries(actual.fisher(), {F.begin(), F.end()}, digits));
    const Vector v = 5 * *testing::distributions(g.size());
    RC_ASSERT(encloses_entries(actual.multiply_fisher(v), F * v, digits));

    for (size_t k = 0; k < g.size(); ++k) F(k, k) += damping;
    const Vector direction = compute_pseudo_inverse(F) * g;
    RC_ASSERT(encloses_entries(actual.natural_gradient(), direction, digits));
    Real loss;
    for_each_score([&](const Real& weight, const Vector& psi, const Real& advantage) {
      loss += weight * square((1 - game.gamma()) * dot(direction, psi) - advantage);
    });
    RC_ASSERT(encloses_entries(Vector{actual.compute_approximation_error()}, {loss}, digits));
  });
}

TEST(PolicyGradient, OneHotFeaturesGiveTheTabularNaturalGradientUnderAHorizon) {
  const Game game = make_garnet_game(4).with_setting({.discount = 1, .horizon = 3});
  const PairEvaluation evaluation = make_pair_evaluation(game, make_uniform_policies(game), {20});
  const PolicyGradient actual(evaluation, Player::min, make_jacobian(Features(game, Player::min)));
  EXPECT_TRUE(are_near(actual.natural_gradient().to_enclosures(),
                       evaluation.natural_gradient(Player::min).to_enclosures(), 19));
  EXPECT_THAT(actual.compute_approximation_error(), IsNear(0, 19));
}

TEST(PolicyGradient, RejectsARankThatDependsOnRoundingErrors) {
  const Game game = parse_test_game(R"({"discount": 0.5, "states": [
      {"name": "a", "reward": [[1], [0], [3], [2]], "next": [[{"a": 1}], [{"a": 1}], [{"a": 1}], [{"a": 1}]]}]})");
  const PairEvaluation evaluation = make_pair_evaluation(game, make_uniform_policies(game));
  const auto compute_direction = [&](double perturbed_entry, const Real& damping) {
    const Jacobian J = to_float_jacobian({0, 0, 0.1, 0.1, 0.3, perturbed_entry, 1, 1}, 2);
    return PolicyGradient(evaluation, Player::max, J, damping).natural_gradient().to_floats();
  };
  EXPECT_THAT(capture_error_message([&] { compute_direction(0.1 + 0.2, 0); }),
              HasSubstr("rank cannot be established"));
  EXPECT_NEAR(compute_direction(0.1 + 0.2, negative_power_of_ten(9))[0],
              compute_direction(0.3, 0)[1], 1e-5);
}

TEST(PolicyGradient, ErrorsNameTheInvalidArgument) {
  const Game game = read_test_game("big-match");
  const PairEvaluation evaluation = make_pair_evaluation(game, make_uniform_policies(game));
  const auto capture_construction_error = [&](const Jacobian& J, const Real& damping = 0) {
    return capture_error_message([&] { PolicyGradient(evaluation, Player::max, J, damping); });
  };
  const Jacobian J = to_float_jacobian({1, 2, 3, 4}, 1);
  EXPECT_THAT(capture_construction_error(J, -1), HasSubstr("damping is -1"));
  EXPECT_THAT(capture_construction_error(to_float_jacobian({1, 2}, 1)),
              HasSubstr("jacobian has 2 rows"));
  EXPECT_THAT(capture_construction_error(to_float_jacobian({1, std::nan(""), 3, 4}, 1)),
              HasSubstr("the entry nan in row 1"));
  EXPECT_THAT(capture_construction_error({J.entries, {1}}), HasSubstr("CSR format"));
  EXPECT_THAT(capture_error_message([] { to_float_jacobian({1, 2, 3}, 2); }),
              HasSubstr("whole rows"));
  EXPECT_THAT(capture_error_message(
                  [&] { PolicyGradient(evaluation, Player::max, J).multiply_fisher({1, 2}); }),
              HasSubstr("vector has 2 entries; expected 1"));
  Jacobian wide_jacobian = J;
  wide_jacobian.entries.column_count = limits::fisher_parameters + 1;
  const PolicyGradient wide_gradient(evaluation, Player::max, wide_jacobian);
  EXPECT_THROW(wide_gradient.fisher(), LimitError);
  EXPECT_THROW(wide_gradient.natural_gradient().to_floats(), LimitError);
}

}  // namespace
}  // namespace nashcert
