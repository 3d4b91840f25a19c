// Compares the optimised Algorithms 1 to 4 with the reference implementation on random games.

#include "nashcert/zhao/reference.hpp"

#include "../../../proofs_checks/zhao-2021/reference/sampling.hpp"
#include "nashcert/linalg/exact_linear.hpp"
#include "nashcert/zhao/online.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

/// The certified decimal places of the reference values. The optimised results have only 20, so the
/// width of a reference enclosure is negligible in comparison.
constexpr int reference_digit_count = 90;

template <class Function>
Vector compute_vector_to_digits(int digit_count, const Function& compute_vector) {
  return with_rising_precision(digit_count, [&] {
    Vector result = compute_vector();
    require_digits(result, digit_count);
    return result;
  });
}

/// Evaluates `compute_optimised_values` to 20 decimal places, and returns whether each enclosure,
/// widened by 1e-89, contains the corresponding entry of `reference_values`.
template <class Function>
bool encloses_reference(const Function& compute_optimised_values, const Vector& reference_values) {
  const Vector optimised_values = compute_vector_to_digits(20, compute_optimised_values);
  const PrecisionScope scope(1024);
  return std::ranges::equal(
      optimised_values, reference_values, [](const Real& enclosure, const Real& reference_value) {
        return is_enclosure_of(
            enclosure.with_error(negative_power_of_ten(reference_digit_count - 1)),
            reference_value);
      });
}

Vector flatten_outer_steps(const std::vector<OuterStep>& outer_steps) {
  Table rows;
  for (const auto& [x, f, V] : outer_steps) {
    rows.insert(rows.end(), {flatten_table(x), flatten_table(f), V});
  }
  return flatten_table(rows);
}

Errata generate_errata() {
  const auto generate_flag = [] { return *rc::gen::arbitrary<bool>(); };
  return {generate_flag(), generate_flag(), generate_flag(),
          generate_flag(), generate_flag(), generate_flag()};
}

size_t generate_count(size_t max_count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(1, max_count + 1));
}

/// Returns a game with features and a positive sigma, as the online algorithms require.
Game generate_online_game() {
  const Game game = *testing::games({.effective_horizon = 5, .has_features = true});
  return game.with_setting({.discount = game.gamma()});
}

TEST(Reference, SelfPlayEnclosesAlgorithm2) {
  expect_property([] {
    const Game game = *testing::games({.max_state_count = 1, .effective_horizon = 4});
    // scale = 200 makes the step size adaptive, and a large T' selects the mean-value enclosure.
    const Matrix<Real> rewards = make_reward_matrices(game)[0];
    const int scale = *rc::gen::element(1, 1, 200);
    const Matrix<Real> A(rewards.row_count(), rewards.column_count(),
                         [&](size_t a, size_t b) { return scale * rewards(a, b); });
    const size_t T_prime = generate_count(*rc::gen::element<size_t>(4, 40, 40, 400));
    const Errata errata = generate_errata();
    const Real L = game.effective_horizon();
    RC_ASSERT(encloses_reference(
        [&] {
          return run_optimistic_self_play(A, T_prime, L, errata.to_self_play_variant()).output;
        },
        compute_vector_to_digits(reference_digit_count, [&] {
          return reference::run_algorithm_2(A, T_prime, L, errata).output;
        })));
  });
}

TEST(Reference, NaturalGradientEnclosesTheIterationStep) {
  expect_property([] {
    const Game game = *testing::games({.effective_horizon = 10});
    const Policy x = *testing::policies(game, Player::max);
    const Real eta = ratio(generate_count(8), 8) * (1 - game.gamma());
    const Real tau = ratio(*rc::gen::element(0, 0, 1, 4), 4);
    const size_t T = generate_count(8);
    const Mdp mdp(game, Player::min, x);
    const auto compute_optimised_iterates = [&] {
      return flatten_table(tabulate(T + 1, [&](size_t t) {
        return flatten_table(
            run_natural_gradient(mdp, game.sigma(), eta, tau, t, Arithmetic::enclosed));
      }));
    };
    RC_ASSERT(encloses_reference(
        compute_optimised_iterates, compute_vector_to_digits(reference_digit_count, [&] {
          return flatten_table(
              map_elements(reference::run_iteration_step(game, x, eta, tau, T), flatten_table));
        })));
  });
}

TEST(Reference, PopulationNpgEnclosesAlgorithm1AndItsRoundedFormIsClose) {
  expect_property([] {
    const Game game = *testing::games({.effective_horizon = 5});
    const Algorithm algorithm = *rc::gen::element(Algorithm::population, Algorithm::entropy);
    const Parameters parameters{.outer = generate_count(3),
                                .steps = generate_count(6),
                                .greedy_steps = generate_count(12),
                                .tau = ratio(1, 2)};
    const Errata errata = generate_errata();
    const Vector expected_values = compute_vector_to_digits(reference_digit_count, [&] {
      return flatten_outer_steps(reference::run_algorithm_1(game, algorithm, parameters, errata));
    });
    const auto run_optimised_algorithm = [&](Arithmetic arithmetic) {
      return flatten_outer_steps(
          run_population_npg(game, algorithm, parameters, errata, arithmetic));
    };
    RC_ASSERT(encloses_reference([&] { return run_optimised_algorithm(Arithmetic::enclosed); },
                                 expected_values));
    RC_ASSERT(are_near(run_optimised_algorithm(Arithmetic::rounded), expected_values, 8));
  });
}

TEST(Reference, PopulationNpgDoesNotEncloseAnotherAlgorithm) {
  const Game game = make_garnet_game(2);
  const Parameters parameters{.outer = 2, .steps = 3, .greedy_steps = 5};
  const auto run_optimised_algorithm = [&] {
    return flatten_outer_steps(run_population_npg(game, Algorithm::population, parameters, {}));
  };
  for (const Errata& errata :
       {Errata{.missing_discount = true}, Errata{.descending_max_player = true},
        Errata{.last_iterate = true}}) {
    EXPECT_FALSE(encloses_reference(
        run_optimised_algorithm, compute_vector_to_digits(reference_digit_count, [&] {
          return flatten_outer_steps(
              reference::run_algorithm_1(game, Algorithm::population, parameters, errata));
        })));
  }
}

// OnlineSampler computes in float64 from the same random numbers as the reference, so the test
// compares the results to 10 decimal places instead of checking containment.
TEST(Reference, OnlineSamplerAgreesWithAlgorithms3And4) {
  expect_property([] {
    const Game game = generate_online_game();
    const Parameters parameters{.outer = generate_count(3),
                                .steps = generate_count(4),
                                .greedy_steps = generate_count(4),
                                .radius = ratio(*rc::gen::element(0, 1, 4, 16), 4),
                                .samples = generate_count(6),
                                .greedy_samples = generate_count(6),
                                .seed = generate_count(1000)};
    const Errata errata = generate_errata();
    const Vector expected_values = compute_vector_to_digits(20, [&] {
      return flatten_outer_steps(reference::run_algorithm_3(game, parameters, errata));
    });
    const OnlineSetting online_setting(game, parameters, errata);
    RC_ASSERT(are_near(flatten_outer_steps(online_setting.run_algorithm_3(parameters.seed)),
                       expected_values, 10));
  });
}

/// Returns w - Proj[w - grad], which is zero exactly at a fixed point of the expected SGD step.
/// Proj projects onto ||w|| <= W, and grad is the sum over (s, b) of
/// (weights(s, b) w . psi(s, b) - weighted_targets(s, b)) psi(s, b).
Vector compute_sgd_residual(const reference::FeatureMap& phi, const Policy& pi,
                            const Table& weights, const Table& weighted_targets, const Vector& w,
                            const Real& W) {
  Vector unprojected_w = w;
  for (size_t s = 0; s < pi.size(); ++s) {
    for (size_t b = 0; b < pi[s].size(); ++b) {
      const Vector psi = reference::compute_score(phi, pi, s, b);
      unprojected_w = unprojected_w - (weights[s][b] * dot(w, psi) - weighted_targets[s][b]) * psi;
    }
  }
  return w - W / max(W, l2_norm(unprojected_w)) * unprojected_w;
}

TEST(Reference, InfiniteSampleDirectionsAreFixedPointsOfTheExpectedSgdStep) {
  expect_property([] {
    const PrecisionScope scope(512);
    const Game game = generate_online_game();
    const PerPlayer<Policy> pi{*testing::policies(game, Player::max, true),
                               *testing::policies(game, Player::min, true)};
    const Real W = ratio(*rc::gen::element(1, 8, 800), 8);
    const OnlineSetting online_setting(game, {.radius = W, .samples = {}, .greedy_samples = {}},
                                       {});
    const Vector V = policy_value(game, pi.max, pi.min);
    const JointTable Q = q_values(game, V);
    const Vector sigma = game.sigma();
    const auto is_fixed_point = [&](Player player, const Table& weights, const Vector& w) {
      const Table weighted_targets = tabulate(game.states(), [&](size_t s) {
        const Vector Qbar = player == Player::max ? Q[s] * pi.min[s] : pi.max[s] * Q[s];
        return tabulate(Qbar.size(), [&](size_t b) { return weights[s][b] * (Qbar[b] - V[s]); });
      });
      return are_near(compute_sgd_residual(reference::make_game_features(game, player), pi[player],
                                           weights, weighted_targets, w, W),
                      Vector(w.size()), 20);
    };
    for (const Player player : both_players) {
      const Table weights =
          tabulate(game.states(), [&](size_t s) { return sigma[s] * pi[player][s]; });
      RC_ASSERT(is_fixed_point(player, weights,
                               online_setting.make_greedy_direction_function(&pi)(pi, player)));
    }
    const JointTable nu =
        joint_visitation(game, pi.max, pi.min, start_distribution(game, pi.max, {}));
    const Table weights = map_elements(
        nu, [](const Matrix<Real>& nu_s) { return Vector(nu_s.row_count(), 1) * nu_s; });
    RC_ASSERT(is_fixed_point(Player::min, weights, online_setting.compute_iteration_direction(pi)));
  });
}

TEST(Reference, FisherPseudoInverseEqualsTheExactMoorePenroseInverse) {
  expect_property([] {
    const PrecisionScope scope(512);
    const Game game = *testing::games();
    const Policy f = *testing::policies(game, Player::min, true);
    const Vector d = *testing::distributions(game.states());
    const Matrix<Real> F =
        reference::compute_fisher_matrix(reference::make_one_hot_features(game, Player::min), f, d);
    const Matrix<Real> actual_inverse = reference::compute_fisher_pseudo_inverse(F, f, d);
    const Matrix<Real> expected_inverse = compute_pseudo_inverse(F);
    RC_ASSERT(are_near({actual_inverse.begin(), actual_inverse.end()},
                       {expected_inverse.begin(), expected_inverse.end()}, 40));
  });
}

TEST(Reference, RejectsADrawThatTheEnclosuresDoNotDetermine) {
  const PrecisionScope scope(128);
  const Game game = make_garnet_game(2);
  Random random(0);
  reference::SamplingOracle oracle(game, random);
  EXPECT_EQ(oracle.sample_index({0, 1}), 1);
  const Real unknown_probability = Real::hull(0, 1);
  EXPECT_THROW(oracle.sample_index({unknown_probability, 1 - unknown_probability}), TooWide);
}

TEST(Reference, RejectsInfiniteSampleCountsAndLargeGames) {
  EXPECT_THAT(capture_error_message(
                  [] { reference::run_algorithm_3(make_garnet_game(2), {.samples = {}}); }),
              HasSubstr("samples is inf"));
  EXPECT_THAT(capture_error_message<LimitError>(
                  [] { reference::make_one_hot_features(make_garnet_game(600), Player::min); }),
              HasSubstr("take at most 512"));
}

}  // namespace
}  // namespace nashcert
