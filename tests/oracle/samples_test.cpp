#include "nashcert/oracle/samples.hpp"

#include <cmath>
#include <random>

#include "nashcert/game/families.hpp"
#include "nashcert/report/samples_report.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr size_t test_sample_count = 20'000;

Game make_sampled_game(std::optional<size_t> horizon = {}) {
  const Game game =
      generate("garnet", {{{"states", 3}, {"actions", 2}, {"successors", 1}}, ratio(3, 4), 1});
  return game.with_setting({.discount = game.gamma(), .sigma = {1, 0, 0}, .horizon = horizon});
}

PerPlayer<InputPolicy> make_uniform_inputs(const Game& game) {
  return {make_input_policy(game, Player::max, make_uniform_policy(game, Player::max)),
          make_input_policy(game, Player::min, make_uniform_policy(game, Player::min))};
}

/// Returns samples that alternate between `mean` + `noise` and `mean` - `noise`.
std::vector<double> make_samples_around(const std::vector<double>& mean, double noise) {
  return tabulate(test_sample_count * mean.size(), [&](size_t i) {
    return mean[i % mean.size()] + (i / mean.size() % 2 == 0 ? noise : -noise);
  });
}

std::vector<double> compute_uniform_gradient(const Game& game, double factor = 1,
                                             Player player = Player::max) {
  const PairEvaluation evaluation(game, make_uniform_inputs(game), {.digits = 9});
  return map_elements(evaluation.gradient(player).to_floats(),
                      [&](double x) { return factor * x; });
}

SampleComparison compare_expectation(const Game& game, const std::vector<double>& mean,
                                     SampleOptions options = {}) {
  return compare_samples(game, make_uniform_inputs(game), make_samples_around(mean, 0.01),
                         mean.size(), std::move(options));
}

/// Returns the max player's REINFORCE estimates under uniform policies, from rollouts of `length`
/// steps. Step t has the weight `weight_decay`^t, and the game's value is the baseline.
std::vector<double> sample_reinforce(const Game& game, size_t length, double weight_decay) {
  const GameData& data = game.data();
  const std::vector<double> V = PairEvaluation(game, make_uniform_inputs(game)).value().to_floats();
  const size_t k = data.action_offsets.max.back();
  const double gamma = game.gamma().estimate();
  std::mt19937_64 generator(0);  // NOLINT(bugprone-random-generator-seed): a test is repeatable.
  std::vector<double> samples(test_sample_count * k);
  std::vector<std::array<size_t, 3>> steps(length);
  for (size_t i = 0; i < test_sample_count; ++i) {
    for (size_t s = 0; auto& step : steps) {
      const size_t a = generator() % 2;
      step = {s, a, game.state_action_index(s, a, generator() % 2)};
      s = game.next_states(step[2])[0];
    }
    double G = 0;
    for (size_t t = length; t-- > 0;) {
      const auto [s, a, entry] = steps[t];
      G = data.float_reward[entry] + gamma * G;
      const double term = std::pow(weight_decay, t) * (G - V[s]) / 2;
      samples[i * k + 2 * s + a] += term;
      samples[i * k + 2 * s + 1 - a] -= term;
    }
  }
  return samples;
}

std::string get_sample_cause_id(const SampleComparison& result) {
  return result.get_likely_cause() != nullptr ? result.get_likely_cause()->id : "";
}

/// Returns the text of the report without line breaks, followed by its JSON document.
std::string render_sample_report(const Game& game, const SampleComparison& result) {
  const Report report = make_samples_report(game, result);
  EXPECT_EQ(report.status, result.has_passed() ? Status::success : Status::refuted);
  std::string text =
      write_to_string([&](Output& out) { write_terminal(out, report.page(false), false); });
  std::ranges::replace(text, '\n', ' ');
  return text + write_to_string([&](Output& out) { report.write_json(out); });
}

TEST(Samples, CorrectRolloutsPassWithAStatisticalVerdict) {
  const Game game = make_sampled_game();
  const SampleComparison result =
      compare_samples(game, make_uniform_inputs(game), sample_reinforce(game, 32, 0.75), 6);
  EXPECT_TRUE(result.has_passed());
  EXPECT_TRUE(result.fits.empty());
  EXPECT_THAT(render_sample_report(game, result),
              ::testing::AllOf(HasSubstr("Statistical, not proved: the samples pass"),
                               HasSubstr("\"statistical\""), HasSubstr("state s0, action 1")));
}

TEST(Samples, RolloutBugsAreNamed) {
  const auto diagnose = [](const Game& game, size_t length, double weight_decay,
                           std::optional<size_t> rollout_length) {
    return get_sample_cause_id(compare_samples(game, make_uniform_inputs(game),
                                               sample_reinforce(game, length, weight_decay), 6,
                                               {.rollout_length = rollout_length}));
  };
  EXPECT_EQ(diagnose(make_sampled_game(), 30, 1, {}), "missing-gamma-t");
  EXPECT_EQ(diagnose(make_sampled_game(8), 8, 1, {}), "missing-gamma-t");
  EXPECT_EQ(diagnose(make_sampled_game(), 2, 0.75, 2), "truncation-as-termination");
}

TEST(Samples, ConventionBugsAreNamed) {
  const Game game = make_sampled_game();
  const auto diagnose = [&](const std::vector<double>& mean) {
    return get_sample_cause_id(compare_expectation(game, mean));
  };
  EXPECT_EQ(diagnose(compute_uniform_gradient(game, -1)), "sign-flipped");
  EXPECT_EQ(diagnose(compute_uniform_gradient(game, 0.25)), "wrong-normalisation");
  EXPECT_EQ(diagnose(compute_uniform_gradient(game, -37)), "scaled-gradient");
  EXPECT_EQ(diagnose(compute_uniform_gradient(game, 1, Player::min)), "players-swapped");
  EXPECT_EQ(diagnose(compute_uniform_gradient(game.with_infinite_horizon(game.gamma()))),
            "other-start");
}

TEST(Samples, TerminatingGameHasAnUndiscountedOccupancy) {
  // The one state continues with the probability 1/2, so its occupancy is 1 / (1 - gamma / 2).
  const Game game = generate("ratio");
  const double occupancy_ratio = (1 - game.gamma().estimate() / 2) / (1 - 0.5);
  const SampleComparison result =
      compare_expectation(game, compute_uniform_gradient(game, occupancy_ratio));
  EXPECT_EQ(get_sample_cause_id(result), "missing-gamma-t");
  EXPECT_THAT(render_sample_report(game, result), HasSubstr("complete episodes"));
}

TEST(Samples, ReportListsTiesAndUnknownCauses) {
  const Game game = make_sampled_game();
  const SampleComparison tie = compare_expectation(game, std::vector(6, 0.0));
  EXPECT_EQ(tie.get_likely_cause(), nullptr);
  EXPECT_THAT(render_sample_report(game, tie),
              ::testing::AllOf(HasSubstr("Possible cause (action-dependent-baseline)"),
                               HasSubstr("Possible cause (gae-shifted)"), HasSubstr("tied_causes"),
                               HasSubstr("also fits (scaled-gradient)")));
  EXPECT_THAT(render_sample_report(game, compare_expectation(game, std::vector(6, 1.0))),
              HasSubstr("No known bug"));
  EXPECT_TRUE(
      compare_expectation(game, std::vector(6, 0.0), {.diagnoses_failure = false}).fits.empty());
}

TEST(Samples, JacobianMapsTheGradientAndItsBugs) {
  const Game game = make_sampled_game();
  const std::vector<double> entries{1, 0, 0, 2, 3, 1, 4, 0, 0, 0, -1, 5};
  const Jacobian J = make_jacobian({.data = entries.data(), .shape = {6, 2}}, 2);
  std::vector<double> g =
      PolicyGradient({game, make_uniform_inputs(game)}, Player::min, J).gradient().to_floats();
  const SampleOptions options{.player = Player::min, .jacobian = J};
  EXPECT_TRUE(compare_expectation(game, g, options).has_passed());
  for (double& x : g) x = -x;
  const SampleComparison result = compare_expectation(game, g, options);
  EXPECT_THAT(render_sample_report(game, result), HasSubstr("Likely cause (sign-flipped)"));
}

TEST(Samples, DetectableBiasIsRejectedAndTheToleranceIsNot) {
  const Game game = generate("garnet", {{{"states", 6}, {"actions", 2}}});
  std::vector<double> mean = compute_uniform_gradient(game);
  const SampleComparison result = compare_expectation(game, mean);
  ASSERT_TRUE(result.has_passed());
  mean[11] += result.detectable_biases[11];
  const SampleComparison biased = compare_expectation(game, mean, {.diagnoses_failure = false});
  EXPECT_THAT(render_sample_report(game, biased),
              ::testing::AllOf(HasSubstr("is biased"), HasSubstr("10 of 12 parameters")));
  const SampleComparison tolerant = compare_expectation(game, mean, {.tolerance = 100});
  EXPECT_TRUE(tolerant.has_passed());
  EXPECT_THAT(render_sample_report(game, tolerant), HasSubstr("draw more samples"));
}

TEST(Samples, AverageObjectiveIsTested) {
  const Game game = generate("garnet", {{{"states", 3}, {"actions", 2}}})
                        .with_setting({.discount = 1, .average = true});
  EXPECT_TRUE(compare_expectation(game, compute_uniform_gradient(game)).has_passed());
  EXPECT_EQ(get_sample_cause_id(compare_expectation(game, compute_uniform_gradient(game, -1))),
            "sign-flipped");
}

TEST(Samples, InvalidInputsAreNamed) {
  const auto expect_error = [](const Game& game, const std::vector<double>& samples, size_t k,
                               const SampleOptions& options, const char* message) {
    EXPECT_THAT([&] { compare_samples(game, make_uniform_inputs(game), samples, k, options); },
                ThrowsMessage<InputError>(HasSubstr(message)));
  };
  const Game game = make_sampled_game();
  std::vector<double> samples(6'000);
  expect_error(game, samples, 5, {}, "in 5 columns; expected whole rows of 6");
  expect_error(game, std::vector<double>(60), 6, {}, "samples has 10 rows; expected at least");
  expect_error(game, samples, 6, {.level = 1}, "level is 1");
  expect_error(game, samples, 6, {.relative_tolerance = -1}, "relative_tolerance is -1");
  expect_error(game, samples, 6, {.rollout_length = 0}, "rollout_length is 0");
  expect_error(make_sampled_game(4), samples, 6, {.rollout_length = 3}, "objective is \"finite\"");
  samples[8] = std::nan("");
  expect_error(game, samples, 6, {}, "nan in row 1 for parameter 2");
}

}  // namespace
}  // namespace nashcert
