#include "certificate/fixed_width_verifier.hpp"

#include "candidates.hpp"
#include "support/float_arrays.hpp"

namespace nashcert {
namespace {

FixedWidthCandidate to_fixed_width(const Candidate& candidate) {
  const Integer offset = limbs_to_integer(FixedWidthVerifier::value_offset);
  return {map_elements(candidate.v, [&](const Integer& v) { return to_limbs<3>(v + offset); }),
          {map_elements(candidate.weights.max, to_limbs<3>),
           map_elements(candidate.weights.min, to_limbs<3>)}};
}

/// Returns a verifier whose active set is every action if `is_all_active`, and otherwise the
/// support of the policies of `candidate`.
FixedWidthVerifier make_verifier(const Game& game, const Candidate& candidate, bool is_all_active,
                                 const FixedPolicy* fixed_policy = nullptr) {
  const auto is_active = [&](const Integer& w) -> char { return is_all_active || w > 0 ? 1 : 0; };
  return {game,
          candidate.value_scale,
          candidate.policy_scale,
          {map_elements(candidate.weights.max, is_active),
           map_elements(candidate.weights.min, is_active)},
          fixed_policy};
}

std::optional<Solution> certify_fixed_width(const Game& game, const Candidate& candidate,
                                            bool is_all_active, int digits,
                                            const FixedPolicy* fixed_policy = nullptr) {
  return certify(make_verifier(game, candidate, is_all_active, fixed_policy),
                 to_fixed_width(candidate), digits);
}

Game draw_exact_or_float_game(Random& random) {
  if (random.draw_one_in(2)) return *make_game_generator();
  return FloatArrays(random, 3, 2)
      .with_termination(random.draw_element({0.0, 0.3}))
      .to_game(make_real("0.9"));
}

TEST(Limbs, AccumulatesProductsExactly) {
  Random random(1);
  const auto draw_limb = [&] {
    return random.draw_element<mp_limb_t>({0, 1, ~0UL, ~0UL, random.draw_uint64()});
  };
  for (int iteration = 0; iteration < 300; ++iteration) {
    ProductAccumulator<2, 3> sum;
    Integer expected_sum;
    for (int term = 0; term < 8; ++term) {
      const Limbs<2> a{draw_limb(), draw_limb()};
      const Limbs<3> b{draw_limb(), draw_limb(), draw_limb() >> 3U};
      sum.add_product(a, b);
      expected_sum += limbs_to_integer(a) * limbs_to_integer(b);
    }
    ASSERT_TRUE(limbs_to_integer(sum.get_sum()) == expected_sum);
  }
  EXPECT_EQ(limbs_to_signed_double(subtract_limbs(Limbs<3>{}, {0, 5, 0})), -5 * 0x1p64);
}

TEST(FixedWidthVerifier, UnderestimatesResidualsByLessThanThreeUnits) {
  expect_property([] {
    Random random(*rc::gen::arbitrary<std::uint64_t>());
    const Game game = draw_exact_or_float_game(random);
    const Candidate candidate = make_rounded_candidate(game, 35);
    const auto residuals =
        make_verifier(game, candidate, true).compute_residuals(to_fixed_width(candidate));
    const Vector v =
        map_elements(candidate.v, [&](auto& x) { return ratio(x, candidate.value_scale); });
    for (size_t s = 0; s < game.states(); ++s) {
      const auto get_strategy = [&](Player player) {
        return map_elements(get_state_slice(game, player, s, candidate.weights[player]),
                            [&](const Integer& w) { return ratio(w, candidate.policy_scale); });
      };
      const Matrix<Real> Q = q_matrix(game, s, v, game.gamma());
      const PerPlayer<Vector> payoffs{Q * get_strategy(Player::min), get_strategy(Player::max) * Q};
      for (const Player player : both_players) {
        for (size_t k = 0; k < payoffs[player].size(); ++k) {
          const Real exact_residual = (payoffs[player][k] - v[s]) * candidate.value_scale;
          const Real underestimate = exact_residual - Real::from_double(get_state_slice(
                                                          game, player, s, residuals[player])[k]);
          const Real rounding_error = abs(exact_residual) * negative_power_of_ten(14);
          RC_ASSERT(surely_at_most(-rounding_error, underestimate) &&
                    surely_less(underestimate, 3 + rounding_error));
        }
      }
    }
  });
}

TEST(FixedWidthVerifier, AcceptedPerturbedCandidatesPassVerify) {
  expect_property([] {
    Random random(*rc::gen::arbitrary<std::uint64_t>());
    const Game game = draw_exact_or_float_game(random);
    Candidate candidate = make_rounded_candidate(game, 30);
    RC_ASSERT(certify_fixed_width(game, candidate, true, 20).has_value());
    for (int iteration = 0; iteration < 4; ++iteration) {
      const auto solution = certify_fixed_width(game, candidate, random.draw_one_in(2), 0);
      RC_ASSERT((!solution || !verify(game, *solution)));
      const size_t s = random.draw_index(game.states());
      const Player player = random.draw_element({Player::max, Player::min});
      const auto weights = get_state_slice(game, player, s, candidate.weights[player]);
      const Integer shift = Integer::power_of_ten(random.draw_integer(0, 27));
      if (random.draw_one_in(2)) {
        candidate.v[s] += shift * random.draw_integer(-3, 3);
      } else {
        *std::ranges::max_element(weights) -= shift;
        weights[random.draw_index(weights.size())] += shift;
      }
    }
  });
}

TEST(FixedWidthVerifier, EnclosesFixedPolicyGuaranteeForArbitraryValues) {
  expect_property([] {
    Random random(*rc::gen::arbitrary<std::uint64_t>());
    const Game game = draw_exact_or_float_game(random);
    const Player player = random.draw_element({Player::max, Player::min});
    const Policy policy = *testing::policies(game, player);
    const Vector expected_guarantee = guarantee(game, player, policy);
    Candidate candidate = make_rounded_candidate(game, 30);
    // A small policy scale makes the rounding error of the fixed policy significant.
    if (random.draw_one_in(2)) {
      candidate.policy_scale = Integer::power_of_ten(10);
      for (const Player reset_player : both_players) {
        std::ranges::fill(candidate.weights[reset_player], 0);
        for (size_t s = 0; s < game.states(); ++s)
          get_state_slice(game, reset_player, s, candidate.weights[reset_player])[0] =
              candidate.policy_scale;
      }
    }
    const Real shift = random.draw_integer(-1, 1) *
                       negative_power_of_ten(static_cast<int>(random.draw_integer(2, 30)));
    candidate.v = map_elements(expected_guarantee, [&](const Real& v) {
      return (v + shift).floor_scaled(candidate.value_scale);
    });
    const FixedPolicy fixed_policy{player, policy};
    const auto result = certify_fixed_width(game, candidate, true, 0, &fixed_policy);
    const SolutionData solution = result ? result->data() : SolutionData();
    RC_ASSERT(solution.lower.size() == expected_guarantee.size());
    for (size_t s = 0; s < expected_guarantee.size(); ++s) {
      RC_ASSERT(surely_at_most(Real(solution.lower[s]), expected_guarantee[s]) &&
                surely_at_most(expected_guarantee[s], Real(solution.upper[s])));
    }
  });
}

Game make_single_row_game(const std::string& rewards) {
  return parse_test_game(R"({"discount": 0.5, "states": [{"name": "s", "reward": [[)" + rewards +
                         R"(]], "next": [[{}, {}]]}]})");
}

TEST(FixedWidthVerifier, RequiresInactiveActionsToBeProvablySuboptimal) {
  const Integer scale = Integer::power_of_ten(30);
  const Candidate candidate{scale, 1, {scale}, {{1}, {1, 0}}};
  const auto is_accepted = [&](const char* rewards) {
    const Game game = make_single_row_game(rewards);
    return certify_fixed_width(game, candidate, false, 20).has_value();
  };
  EXPECT_TRUE(is_accepted("1, 1.001"));
  EXPECT_FALSE(is_accepted("1, 0.999"));
  EXPECT_FALSE(is_accepted("1, 1.000000000000001"));
}

TEST(FixedWidthVerifier, IncludesRoundingErrorOfFixedPolicy) {
  const Game game = make_single_row_game("0, 0.003");
  const Policy policy{{ratio(1, 3), ratio(2, 3)}};
  const FixedPolicy fixed_policy{Player::min, policy};
  // At policy scale 1, the policy is rounded to its first action, whose reward is 0.
  const Candidate candidate{Integer::power_of_ten(30), 1, {0}, {{1}, {1, 0}}};
  const auto solution = certify_fixed_width(game, candidate, true, 0, &fixed_policy);
  ASSERT_TRUE(solution);
  EXPECT_TRUE(surely_at_most(make_real("0.002"), Real(solution->data().upper[0])));
}

TEST(FixedWidthVerifier, RejectsWeightsWhoseSumOverflows) {
  const Game game = parse_test_game(R"({"discount": 0.5, "states": [{"name": "s",
      "reward": [[0, 0, 0, 0, 0]], "next": [[{}, {}, {}, {}, {}]]}]})");
  const Candidate valid_candidate{1000, 2, {0}, {{2}, {2, 0, 0, 0, 0}}};
  const FixedWidthVerifier verifier = make_verifier(game, valid_candidate, true);
  FixedWidthCandidate overflowing_candidate = to_fixed_width(valid_candidate);
  EXPECT_TRUE(certify(verifier, overflowing_candidate, 0));
  overflowing_candidate.weights.min.assign(5, subtract_limbs(Limbs<3>{}, {1, 0, 0}));
  overflowing_candidate.weights.min[0] = {6, 0, 0};
  EXPECT_FALSE(certify(verifier, overflowing_candidate, 0));
}

TEST(FixedWidthVerifier, RejectsMalformedOrUnrepresentableInput) {
  const Game game = make_single_row_game("1, 1");
  const Candidate valid_candidate{1000, 2, {1000}, {{2}, {1, 1}}};
  const FixedWidthVerifier verifier = make_verifier(game, valid_candidate, true);
  EXPECT_TRUE(certify(verifier, to_fixed_width(valid_candidate), 1));
  EXPECT_FALSE(certify(verifier, to_fixed_width(valid_candidate), 3));
  EXPECT_FALSE(certify(verifier, to_fixed_width({1000, 2, {1000}, {{2}, {1, 0}}}), 0));
  const Game unequal_column_game = make_single_row_game("1, 2");
  const Candidate pure_candidate{1000, 2, {1000}, {{2}, {2, 0}}};
  EXPECT_TRUE(certify_fixed_width(unequal_column_game, pure_candidate, false, 1));
  EXPECT_FALSE(certify(make_verifier(unequal_column_game, pure_candidate, false),
                       to_fixed_width(valid_candidate), 0));
  const Integer magnitude_limit = Integer::from_scaled_double(1, 189);
  const Candidate out_of_range_candidate{magnitude_limit, 1, {magnitude_limit}, {{1}, {1, 0}}};
  const Game near_limit_game = make_single_row_game("0.99, 0.99");
  EXPECT_FALSE(certify_fixed_width(near_limit_game, out_of_range_candidate, true, 0));
  EXPECT_TRUE(
      make_verifier(make_single_row_game("1, 1e53"), valid_candidate, true).is_representable());
  EXPECT_FALSE(
      make_verifier(make_single_row_game("1, 1e54"), valid_candidate, true).is_representable());
  EXPECT_FALSE(make_verifier(game.with_infinite_horizon(1 - negative_power_of_ten(39)),
                             valid_candidate, true)
                   .is_representable());
  Random random(1);
  FloatArrays arrays(random, 2, 1);
  arrays.transition = {1, 1.2345e-36, 0.5, 0.5};
  EXPECT_FALSE(make_verifier(arrays.to_game(0), {1000, 1, {0, 0}, {{1, 1}, {1, 1}}}, true)
                   .is_representable());
}

}  // namespace
}  // namespace nashcert
