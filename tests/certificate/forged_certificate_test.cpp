// Forged certificates for the finite-horizon, total and average objectives must be rejected.

#include "nashcert/certificate/certify.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

Game read_undiscounted_case(const std::string& name) {
  return read_game(NASHCERT_ROOT "/tests/cases/undiscounted/" + name + ".json");
}

Fraction add_shift(const Fraction& x, const Real& shift) { return (Real(x) + shift).to_fraction(); }

TEST(ForgedCertificate, ZeroRewardLoopProvesOnlyValueZero) {
  const Game game = read_undiscounted_case("idle-loop");
  for (const long value : {-1, 0, 5}) {
    for (const long second_bias : {-1000, 0, 1000}) {
      const LaurentExpansion claimed_expansion{{{0}}, {{value}}, {{second_bias}}};
      const SolutionData solution{
          {{value}}, {{value}}, {{{1}, {0}}, {{1}}}, {claimed_expansion, claimed_expansion}};
      EXPECT_EQ(!verify(game, solution), value == 0);
    }
  }
}

TEST(ForgedCertificate, RejectsBoundShiftedPastValue) {
  for (const char* name : {"lake-reach", "courier", "seesaw", "average-reward", "gate-reach"}) {
    const Game game = read_undiscounted_case(name);
    const SolutionData valid_solution = solve(game, 30).data();
    for (const Player player : both_players) {
      const Real shift = negative_power_of_ten(20) * (player == Player::max ? 1 : -1);
      const auto bound_member = player == Player::max ? &SolutionData::lower : &SolutionData::upper;
      const auto term_member =
          game.setting().average ? &LaurentExpansion::gain : &LaurentExpansion::bias;
      SolutionData forged_solution = valid_solution;
      (forged_solution.*bound_member).back() =
          add_shift((valid_solution.*bound_member).back(), shift);
      EXPECT_THAT(verify(game, forged_solution).value_or(Violation()).reason,
                  HasSubstr("its expansion"))
          << name;
      for (Fraction& x : forged_solution.expansions[player].*term_member)
        x = add_shift(x, 2 * shift);
      EXPECT_THAT(verify(game, forged_solution).value_or(Violation()).reason,
                  HasSubstr("the action"))
          << name;
    }
  }
}

TEST(ForgedCertificate, InfiniteBoundRequiresNonzeroGain) {
  const Game game = read_undiscounted_case("infinite-total");
  const SolutionData valid_solution = solve(game, 30).data();
  SolutionData forged_solution = valid_solution;
  forged_solution.lower[2] = {1, 0};
  EXPECT_TRUE(verify(game, forged_solution));
  forged_solution.expansions.max.gain[2] = {1, 1000};
  EXPECT_TRUE(verify(game, forged_solution));
  forged_solution = valid_solution;
  forged_solution.upper[0] = {1'000'000};
  EXPECT_TRUE(verify(game, forged_solution));
}

TEST(ForgedCertificate, ChecksEveryStepOfFiniteHorizon) {
  const Game game = read_undiscounted_case("stock-horizon");
  const SolutionData valid_solution = solve(game, 30).data();
  for (size_t h = 0; h < game.steps(); ++h) {
    auto steps = tabulate(game.steps(), [&](size_t i) { return valid_solution.at_step(i); });
    steps[h].lower[2] = add_shift(steps[h].lower[2], negative_power_of_ten(40));
    EXPECT_EQ(verify(game, SolutionData::from_steps(steps)).value_or(Violation{.step = 9}).step, h);
    steps.pop_back();
    EXPECT_THAT(capture_error_message([&] { verify(game, SolutionData::from_steps(steps)); }),
                HasSubstr("shape"));
  }
}

TEST(ForgedCertificate, CertifyExpansionAgreesWithVerify) {
  size_t accepted_count = 0;
  size_t rejected_count = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Objective objective = seed % 2 == 0 ? Objective::total : Objective::average;
    const Game game = build_game(
        generate_game_draft(random, {.beyond_paper_form = true, .objective = objective}));
    const SolutionData solution = solve(game, 3).data();
    const std::vector<Fraction>& x = solution.probabilities.max;
    const Game mdp = build_induced_mdp(game, Player::max, x);
    for (const auto term :
         {&LaurentExpansion::gain, &LaurentExpansion::bias, &LaurentExpansion::second_bias}) {
      LaurentExpansion bound = solution.expansions.max;
      Fraction& entry = (bound.*term)[random.draw_index(game.states())];
      entry = add_shift(entry, ratio(random.draw_integer(-2, 1), 7));
      const bool is_valid = certify_expansion(mdp, bound);
      EXPECT_EQ(is_valid, !verify(game, Player::max, x, bound)) << seed;
      ++(is_valid ? accepted_count : rejected_count);
    }
  }
  EXPECT_GT(std::min(accepted_count, rejected_count), 200);
}

TEST(ForgedCertificate, InducedMdpRejectsInvalidDistribution) {
  const Game game = read_undiscounted_case("idle-loop");
  for (const std::vector<Fraction>& x : {std::vector<Fraction>{{1}, {1}}, {{2}, {-1}}})
    EXPECT_THAT(capture_error_message([&] { build_induced_mdp(game, Player::max, x); }),
                HasSubstr("distribution"));
  EXPECT_THAT(capture_error_message(
                  [&] { build_induced_mdp(game, Player::max, std::vector<Fraction>{{1}}); }),
              HasSubstr("max_policy has 1 probabilities; expected 2"));
}

TEST(ForgedCertificate, AcceptedPerturbedStepsPassVerify) {
  const Game game = read_undiscounted_case("stock-horizon");
  const SolutionData valid_solution = solve(game, 30).data();
  for (const int decimal_places : {9, 40}) {
    const Integer scale = Integer::power_of_ten(decimal_places);
    const auto steps = tabulate(game.steps(), [&](size_t h) {
      const SolutionData step = valid_solution.at_step(h);
      const auto get_numerator = [](const Fraction& p) { return p.numerator; };
      return Candidate{
          scale,
          1,
          map_elements(step.lower, [&](const Fraction& v) { return Real(v).floor_scaled(scale); }),
          {map_elements(step.probabilities.max, get_numerator),
           map_elements(step.probabilities.min, get_numerator)}};
    });
    EXPECT_TRUE(certify_finite_horizon(game, steps, decimal_places - 3));
    for (size_t h = 0; h < game.steps(); ++h) {
      std::vector<Candidate> corrupted_steps = steps;
      for (size_t i = 0; i <= h; ++i) {
        for (Integer& v : corrupted_steps[i].v) v += Integer::power_of_ten(decimal_places - 3);
      }
      EXPECT_FALSE(certify_finite_horizon(game, corrupted_steps, 4));
      const std::optional<Solution> solution = certify_finite_horizon(game, corrupted_steps, 1);
      EXPECT_TRUE(solution && !verify(game, *solution));
      corrupted_steps[h].weights.max[0] += 1;
      EXPECT_FALSE(certify_finite_horizon(game, corrupted_steps, 0));
    }
  }
}

}  // namespace
}  // namespace nashcert
