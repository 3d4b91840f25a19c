#include "nashcert/io/json.hpp"
#include "solver/test_games.hpp"

namespace nashcert {
namespace {

const Json& get_expected_cases() {
  static const Json document = Json::parse(read_bytes(NASHCERT_ROOT "/tests/cases/expected.json"));
  return document;
}

class ReferenceGame : public ::testing::TestWithParam<std::string> {};

TEST_P(ReferenceGame, EnclosesValueToFiftyDigitsAndRejectsModifiedBounds) {
  const Game game = read_test_game(GetParam());
  const Solution certified_solution = solve(game, 50);
  EXPECT_TRUE(is_certified(game, certified_solution, 50));
  const SolutionData& solution = certified_solution.data();
  const Json& expected_values = get_expected_cases().at(GetParam()).at("value");
  for (size_t s = 0; s < game.states(); ++s) {
    const Json& expected_value = expected_values.at(game.state_name(s));
    const size_t decimal_point_index = expected_value.text.find('.');
    const Real tolerance = decimal_point_index == std::string::npos
                               ? 0
                               : negative_power_of_ten(static_cast<int>(expected_value.text.size() -
                                                                        decimal_point_index - 1)) /
                                     2;
    EXPECT_THAT(Real(solution.lower[s]), IsAtMost(expected_value.as_real() + tolerance));
    EXPECT_THAT(expected_value.as_real() - tolerance, IsAtMost(Real(solution.upper[s])));
    EXPECT_TRUE(!tolerance.is_zero() ||
                surely_equal(solution.value()[s], expected_value.as_real()));
    if (s >= 4) continue;
    SolutionData raised_solution = solution;
    raised_solution.lower[s] = (Real(solution.upper[s]) + negative_power_of_ten(400)).to_fraction();
    SolutionData lowered_solution = solution;
    lowered_solution.upper[s] =
        (Real(solution.lower[s]) - negative_power_of_ten(400)).to_fraction();
    EXPECT_TRUE(verify(game, raised_solution) && verify(game, lowered_solution));
  }
}

INSTANTIATE_TEST_SUITE_P(, ReferenceGame, ::testing::ValuesIn(get_expected_cases().keys));

TEST(Solve, CertifiesRandomGames) {
  expect_property([] {
    const Game game =
        *testing::games({.max_state_count = 6, .max_action_count = 4, .beyond_paper_form = true});
    const int digits = *rc::gen::element(0, 8, 14, 60);
    RC_ASSERT(is_certified(game, solve(game, digits), digits));
  });
}

TEST(Solve, CertifiesLargeGamesAtLowAndHighPrecision) {
  for (const Game& game :
       {make_garnet_game(1500, "0.999"), generate("torus", {{{"width", 30}}, make_real("0.9999")}),
        generate("garnet", {{{"states", 45}, {"successors", 45}}}),
        generate("garnet", {{{"states", 12}, {"actions", 30}}}),
        generate("oshi-zumo", {{{"coins", 12}}})}) {
    for (const int digits : {7, 40})
      EXPECT_TRUE(is_certified(game, solve(game, digits), digits)) << game.setting().title;
  }
}

TEST(Solve, CertifiesIllConditionedGames) {
  for (const Game& game :
       {generate("purgatory", {{}, 1 - negative_power_of_ten(9)}),
        generate("purgatory", {{{"levels", 10}}, 1 - negative_power_of_ten(25)}),
        generate("big-match", {{}, 1 - negative_power_of_ten(30)}),
        make_garnet_game(30, "0.99999999999999999999"),
        parse_test_game(
            R"({"discount": 0.5, "states": [{"name": "s", "reward": [["1e400", 0], [0, "3e400"]],
                                         "next": [[{"s": 1}, {}], [{}, {"s": 1}]]}]})")}) {
    EXPECT_TRUE(is_certified(game, solve(game, 30), 30)) << game.setting().title;
  }
}

TEST(Solve, CertifiesSlowlyMixingGames) {
  for (const Game& game :
       {make_ring_game(300, 4, 1), make_ring_game(100, 12, 2), make_ring_game(30, 25, 3),
        make_garnet_game(100, "0.999999999999999999")}) {
    EXPECT_TRUE(is_certified(game, solve(game, 30), 30)) << game.states();
  }
}

// Gauss-Seidel iteration splits this MDP into two subdomains, which it updates in parallel.
TEST(Solve, GaussSeidelResultIsIndependentOfThreadCount) {
  const Game game = make_random_walk_mdp(4'200);
  set_thread_count(1);
  const SolutionData serial_solution = solve(game, 6).data();
  set_thread_count(0);
  const SolutionData parallel_solution = solve(game, 6).data();
  EXPECT_FALSE(verify(game, parallel_solution));
  EXPECT_TRUE(are_equal(map_elements(serial_solution.lower, to_extended_real),
                        map_elements(parallel_solution.lower, to_extended_real)));
}

TEST(Solve, ReportIsIndependentOfThreadCount) {
  const Game game = make_garnet_game(3000, "0.99");
  const auto format_report = [&](size_t thread_count) {
    set_thread_count(thread_count);
    return write_to_string([&](Output& out) {
      make_solve_report(game, std::make_shared<SolutionData>(solve(game, 25).data()), 25)
          .write_json(out);
    });
  };
  const std::string serial_report = format_report(1);
  EXPECT_TRUE(serial_report == format_report(0));
}

TEST(SolveExactly, FindsRationalValuesAndThrowsOnIrrationalValues) {
  const Game mdp = generate("garnet", {{{"states", 150}, {"min_actions", 1}}});
  EXPECT_TRUE(are_all_exact(solve_exactly(mdp).value()));
  EXPECT_THAT(
      capture_error_message<LimitError>([] { solve_exactly(read_test_game("irrational-sqrt13")); }),
      HasSubstr("may be irrational"));
}

// On the first game Newton's method converges only linearly. The second needs global continuation.
TEST(Solve, ConvergesAtDiscountNearOne) {
  for (const char* states_json : {R"([{"name": "0", "reward": [[3]], "next": [[{"0": 1}]]},
            {"name": "1", "reward": [[-2, 2], [-1, 3], [2, -2]],
             "next": [[{"1": 1}, {}], [{"1": 1}, {"1": 1}], [{"0": 0.5, "1": 0.5}, {"1": 1}]]}])",
                                  R"([{"name": "0", "reward": [[-3, -2], [-2, -2]],
             "next": [[{"3": 0.5, "0": 0.5}, {"0": "1/3", "3": "2/3"}], [{"3": 1}, {"2": 1}]]},
            {"name": "1", "reward": [[1, -1, 0], [2, -2, -3]],
             "next": [[{"0": 1}, {"0": "1/3", "3": "2/3"}, {"1": 1}],
                      [{"2": 1}, {"2": 1}, {"2": "1/3", "0": "2/3"}]]},
            {"name": "2", "reward": [[-1, -3]], "next": [[{"0": 1}, {"4": 1}]]},
            {"name": "3", "reward": [[1]], "next": [[{"3": 1}]]},
            {"name": "4", "reward": [[-3, 3, 1], [-1, -2, 3]],
             "next": [[{"1": 1}, {"4": 1}, {"4": 1}], [{"3": 0.5, "1": 0.5}, {"0": 1}, {"2": 1}]]}])"}) {
    const Game game =
        parse_test_game(std::string(R"({"discount": 1, "states": )") + states_json + "}");
    EXPECT_TRUE(reaches_precision(game.with_infinite_horizon(1 - negative_power_of_ten(48)), 9));
  }
}

}  // namespace
}  // namespace nashcert
