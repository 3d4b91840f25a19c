// Tests Algorithms 3 and 4 with finitely many samples.

#include "nashcert/zhao/sampling.hpp"
#include "nashcert/zhao/online.hpp"
#include "proofs_checks/zhao-2021/helpers.hpp"

namespace nashcert {
namespace {

// The seed is fixed, and the tolerance 0.025 is about five standard errors.
TEST(OnlineSampler, DirectionsConvergeToInfiniteSampleLimits) {
  const Game game = make_garnet_game(3, "1/2").with_setting(
      {.discount = make_real("1/2"),
       .sigma = {make_real("0.2"), make_real("0.3"), make_real("0.5")}});
  const Vector min_strategy{make_real("0.5"), make_real("0.3"), make_real("0.2")};
  const PerPlayer<Policy> policies{
      Policy(3, {make_real("0.2"), make_real("0.2"), make_real("0.6")}), Policy(3, min_strategy)};
  const Parameters parameters{.samples = 2'000'000, .greedy_samples = 2'000'000};
  const auto is_within_tolerance = [](const std::vector<double>& w, const Vector& limit_direction) {
    return surely_at_most(sup_norm(convert_to_reals(w) - limit_direction), make_real("0.025"));
  };
  for (const Errata& errata : {Errata(), Errata::make_all_enabled()}) {
    GameSimulator simulator(game);
    OnlineSampler sampler(simulator, parameters, errata);
    SampledPolicyPair sampled_policies{sampler.make_policy(Player::max, policies.max),
                                       sampler.make_policy(Player::min, policies.min)};
    const OnlineSetting online_setting(game, parameters, errata);
    const IterationProblem problem(game, policies.max, policies.min, errata);
    EXPECT_TRUE(is_within_tolerance(
        sampler.compute_iteration_direction(sampled_policies),
        online_setting.find_minimiser(Player::min, problem.estimator_regression)));
    const Player player = errata == Errata() ? Player::max : Player::min;
    EXPECT_TRUE(is_within_tolerance(
        sampler.compute_greedy_direction(sampled_policies, player, &sampled_policies),
        online_setting.find_minimiser(
            player, greedy_regression(problem.Q, game.sigma(), policies, player))));
  }
}

TEST(OnlineSampler, IsDeterministicForFixedSeed) {
  const auto compute_iteration_error = [](std::uint64_t seed) {
    return run_algorithm(make_garnet_game(3), Algorithm::online,
                         {.outer = 2, .steps = 5, .greedy_steps = 5, .seed = seed})
        .iterations[1]
        .iteration_error;
  };
  EXPECT_THAT(compute_iteration_error(1), IsExactly(compute_iteration_error(1)));
  EXPECT_THAT(compute_iteration_error(1), Not(IsExactly(compute_iteration_error(2))));
}

/// A one-state game with reward 1 if the max player takes action 1, and reward 0 otherwise.
struct BanditSimulator : Simulator {
  Description get_description() const override { return {0, {2, 2}, {1, 1}, 1, 4}; }
  size_t sample_initial_state(Random& /*random*/) override { return 0; }
  Transition sample_transition(size_t /*s*/, size_t a, size_t /*b*/, Random& /*random*/) override {
    return {a == 1 ? 1.0 : 0.0, 0};
  }
  LocalFeatures<double> get_features(Player /*player*/, size_t /*s*/) override {
    return {{0}, {2, 1, [](size_t a, size_t) { return static_cast<double>(a); }}};
  }
};

TEST(OnlineSampler, LearnsOptimalActionFromCustomSimulator) {
  BanditSimulator simulator;
  EXPECT_GT(OnlineSampler(simulator, {.outer = 1, .greedy_steps = 400}, {})
                .run_algorithm_3()[0]
                .max.get_probabilities(0)[1],
            0.85);
}

}  // namespace
}  // namespace nashcert
