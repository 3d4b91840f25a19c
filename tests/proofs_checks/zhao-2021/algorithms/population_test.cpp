// Compares Algorithms 1 and 2 with an independent implementation in MPFR with 150 digits.

#include <boost/multiprecision/mpfr.hpp>

#include "nashcert/zhao/population.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

using Float = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<150>,
                                            boost::multiprecision::et_off>;
using Floats = std::vector<Float>;

Float convert_to_mpfr(const Real& x) {
  return Float(x.to_fraction().numerator.to_string()) /
         Float(x.to_fraction().denominator.to_string());
}

/// Returns whether each enclosure has 30 decimal places and is within 1e-110 of its reference.
bool contains_reference(const Vector& enclosures, const Floats& reference_values) {
  return std::ranges::equal(enclosures, reference_values, [](const Real& x, const Float& expected) {
    const Real point = parse_real(expected.str(140, std::ios::scientific));
    return has_digits(x, 30) &&
           !surely_not(is_equal(x, point.with_error(negative_power_of_ten(110))));
  });
}

Floats apply_multiplicative_weights(Floats p, const Float& rate, const Floats& loss,
                                    const Float& power = 1) {
  Float weight_sum = 0;
  for (size_t i = 0; i < p.size(); ++i)
    weight_sum += p[i] = pow(p[i], power) * exp(-rate * loss[i]);
  for (Float& entry : p) entry /= weight_sum;
  return p;
}

struct MpfrLearner {
  MpfrLearner(size_t n, size_t T, const Float& L)
      : f(n, Float(1) / n), g_prime(f), round_count(T), max_step_size(1 / (1 + 10 * L * L)) {}

  Float compute_step_size() const {
    const Float root_sum = sqrt(Z) + sqrt(previous_Z);
    return root_sum == 0 ? max_step_size
                         : std::min(max_step_size,
                                    log(Float(f.size() * round_count * round_count)) / root_sum);
  }

  void observe_loss(const Floats& loss) {
    const Float beta = Float(1) / (round_count * round_count);
    g_prime = apply_multiplicative_weights(g_prime, compute_step_size(), loss);
    for (Float& g : g_prime) g = (1 - beta) * g + beta / f.size();
    Float loss_change = 0;
    for (size_t i = 0; i < previous_loss.size(); ++i)
      loss_change = std::max(loss_change, abs(loss[i] - previous_loss[i]));
    previous_Z = std::exchange(Z, Z + loss_change * loss_change);
    previous_loss = loss;
    f = apply_multiplicative_weights(g_prime, compute_step_size(), loss);
  }

  Floats f;
  Floats g_prime;
  size_t round_count;
  Float max_step_size;
  Floats previous_loss;
  Float Z = 0;
  Float previous_Z = 0;
};

struct MpfrAlgorithm {
  Float compute_q_value(size_t s, size_t a, size_t b, const Floats& v) const {
    Float q_value = convert_to_mpfr(game.reward(game.state_action_index(s, a, b)));
    game.for_each_successor(game.state_action_index(s, a, b), [&](Index next_state, const Real& p) {
      q_value += convert_to_mpfr(game.gamma() * p) * v[next_state];
    });
    return q_value;
  }

  Floats compute_mean_q_values(size_t s, const Floats& x, const Floats& v) const {
    return tabulate(game.column_count(s), [&](size_t b) {
      Float q_value = 0;
      for (size_t a = 0; a < x.size(); ++a) q_value += x[a] * compute_q_value(s, a, b, v);
      return q_value;
    });
  }

  Floats run_greedy_step(size_t s, const Floats& v, size_t round_count) const {
    MpfrLearner max_learner(game.row_count(s), round_count,
                            convert_to_mpfr(game.effective_horizon()));
    MpfrLearner min_learner(game.column_count(s), round_count,
                            convert_to_mpfr(game.effective_horizon()));
    Floats average(max_learner.f.size());
    for (size_t t = 0; t < round_count; ++t) {
      Floats loss(max_learner.f.size());
      for (size_t a = 0; a < loss.size(); ++a) {
        average[a] += max_learner.f[a] / round_count;
        for (size_t b = 0; b < min_learner.f.size(); ++b)
          loss[a] -= compute_q_value(s, a, b, v) * min_learner.f[b];
      }
      min_learner.observe_loss(compute_mean_q_values(s, max_learner.f, v));
      max_learner.observe_loss(loss);
    }
    return average;
  }

  /// Returns V_tau^{x,f} by value iteration. At gamma = 1/100, 60 sweeps give 120 digits.
  Floats evaluate_policies(const std::vector<Floats>& x, const std::vector<Floats>& f,
                           const Float& tau) const {
    Floats v(game.states());
    for (int sweep = 0; sweep < 60; ++sweep) {
      for (size_t s = 0; s < v.size(); ++s) {
        const Floats Q = compute_mean_q_values(s, x[s], v);
        v[s] = 0;
        for (size_t b = 0; b < Q.size(); ++b) v[s] += f[s][b] * (Q[b] + tau * log(f[s][b]));
      }
    }
    return v;
  }

  Game game;
};

TEST(Algorithm1, EnclosesMpfrIterates) {
  const MpfrAlgorithm reference{generate(
      "garnet", {{{"states", 2}, {"actions", 2}, {"min_actions", 3}}, make_real("1/100"), 5})};
  const Parameters parameters{
      .outer = 2, .steps = 6, .greedy_steps = 120, .eta = 3, .tau = make_real("1/5")};
  for (const Algorithm algorithm : {Algorithm::population, Algorithm::entropy}) {
    const Float tau = algorithm == Algorithm::entropy ? convert_to_mpfr(parameters.tau) : 0;
    const Float rate = 3 * convert_to_mpfr(reference.game.effective_horizon());
    Floats V(2);
    for (const Iteration& iteration :
         run_algorithm(reference.game, algorithm, parameters).iterations) {
      const auto x = tabulate(
          2, [&](size_t s) { return reference.run_greedy_step(s, V, parameters.greedy_steps); });
      std::vector<Floats> f(2, Floats(3, Float(1) / 3));
      for (size_t t = 0; t < parameters.steps; ++t) {
        V = reference.evaluate_policies(x, f, tau);
        for (size_t s = 0; s < 2; ++s)
          f[s] = apply_multiplicative_weights(
              f[s], rate, reference.compute_mean_q_values(s, x[s], V), 1 - rate * tau);
      }
      V = reference.evaluate_policies(x, f, 0);
      EXPECT_TRUE(contains_reference(iteration.max_policy[0], x[0]) &&
                  contains_reference(iteration.value, V));
    }
  }
}

TEST(Algorithm2, AdaptiveStepSizeFallsBelowCapForAlternatingLosses) {
  constexpr size_t round_count = 9000;
  const PrecisionScope scope(1024);
  OptimisticLearner learner(2, round_count, 1);
  MpfrLearner reference(2, round_count, 1);
  for (size_t t = 0; t < 200; ++t) {
    const int loss = t % 2 == 0 ? 12 : 0;
    learner.observe_loss({loss, 11 - loss});
    reference.observe_loss({loss, 11 - loss});
    ASSERT_TRUE(contains_reference({learner.step_size()}, {reference.compute_step_size()}) &&
                contains_reference(learner.strategy(), reference.f))
        << t;
  }
  EXPECT_THAT(learner.step_size(), IsAtMost(compute_max_step_size(1) * make_real("0.7")));
}

TEST(Algorithm2, LongRunNearMixedEquilibriumEnclosesMpfrAverageTightly) {
  const MpfrAlgorithm reference{parse_test_game(R"({"discount": 0, "states": [{"name": "s",
      "reward": [[0.9, 0, 0.6], [0.1, 0.7, 0.8]], "next": [[{"s": 1}, {"s": 1}, {"s": 1}],
      [{"s": 1}, {"s": 1}, {"s": 1}]]}]})")};
  constexpr size_t round_count = 6000;
  const Floats expected_average = reference.run_greedy_step(0, Floats(1), round_count);
  // At 192 bits the run uses FixedBall, and at 832 bits it uses Arb. The test allows a loss of 70
  // bits, whereas ball arithmetic without the mean-value form would lose over 300.
  for (const long bits : {192, 832}) {
    const PrecisionScope scope(bits);
    const Vector x = run_greedy_step(reference.game, Vector(1), round_count, {})[0];
    EXPECT_TRUE(contains_reference(x, expected_average) &&
                has_digits(x[0], static_cast<int>(bits - 70) * 3 / 10));
  }
}

TEST(Algorithm1, RoundedRunMatchesEnclosedRun) {
  const Parameters parameters{.outer = 2, .steps = 12, .greedy_steps = 60};
  for (const size_t state_count : {size_t{4}, size_t{60}}) {
    for (const Algorithm algorithm : {Algorithm::population, Algorithm::entropy}) {
      const Game game = make_garnet_game(state_count, "3/4");
      const OuterStep enclosed_step = run_population_npg(game, algorithm, parameters, {}).back();
      const OuterStep rounded_step =
          run_population_npg(game, algorithm, parameters, {}, Arithmetic::rounded).back();
      EXPECT_TRUE(are_all_exact(flatten_table(rounded_step.x)) &&
                  are_all_exact(flatten_table(rounded_step.f)));
      EXPECT_TRUE(are_near(flatten_table(rounded_step.x), flatten_table(enclosed_step.x), 10));
      EXPECT_TRUE(are_near(flatten_table(rounded_step.f), flatten_table(enclosed_step.f), 9));
    }
  }
}

TEST(Algorithm1, FixedPointAndArbEncloseTheSameIterates) {
  const Game game = make_garnet_game(5);
  const auto compute_value = [&](long bits, const Real& eta) {
    const PrecisionScope scope(bits);
    const Parameters parameters{.outer = 2, .steps = 30, .greedy_steps = 50, .eta = eta};
    return run_population_npg(game, Algorithm::population, parameters, {}).back().value[0];
  };
  // eta = 1e12 exceeds the range of FixedBall.
  for (const Real& eta : {make_real("1/10"), make_real("1e12")}) {
    const Real arb_value = compute_value(1024, eta);
    for (const long bits : {192, 256, 768}) {
      const Real fixed_point_value = compute_value(bits, eta);
      EXPECT_TRUE(has_digits(fixed_point_value, 20) &&
                  !surely_not(is_equal(fixed_point_value, arb_value)))
          << bits;
    }
  }
}

TEST(Algorithm1, LongRunRetainsSixtyDigitsAt512Bits) {
  const Game game = make_garnet_game(5);
  const PrecisionScope scope(512);
  const Parameters parameters{.outer = 1, .steps = 1000, .greedy_steps = 2000};
  EXPECT_TRUE(
      has_digits(run_population_npg(game, Algorithm::population, parameters, {})[0].value[0], 60));
}

}  // namespace
}  // namespace nashcert
