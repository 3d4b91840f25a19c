#include <set>

#include "nashcert/proofs_checks/race.hpp"
#include "support/helpers.hpp"

namespace nashcert {
namespace {

AlgorithmComparison run_single_method(const Instance& instance, const std::string& id,
                                      const Choices& choices) {
  return compare_algorithms(instance, {id}, {}, choices, 10);
}

TEST(CompareAlgorithms, EveryMethodReducesItsGap) {
  std::set<std::string> paper_ids;
  for (const NamedMethod& named_method : get_methods("all")) {
    paper_ids.insert(named_method.paper->id);
    GameSetting setting{.discount = ratio(1, 2)};
    if (named_method.method->objective == Objective::finite)
      setting = {.discount = 1, .horizon = 2};
    const Game game = make_garnet_game(2).with_setting(setting);
    const MethodRun run =
        run_single_method({game}, named_method.id, {{"iterations", 8}}).runs.at(0);
    const auto gap_field = named_method.method->is_one_sided ? &MethodRun::Step::response_gap
                                                             : &MethodRun::Step::duality_gap;
    EXPECT_TRUE(surely_less(run.steps.back().*gap_field, run.steps.front().*gap_field))
        << named_method.id;
  }
  EXPECT_GE(paper_ids.size(), 11);
}

// The expected duality gap, 0.192, is that of a float64 run after 100 iterations from the policies
// that select action 0.
TEST(CompareAlgorithms, ExtragradientConvergesSlowlyOnRatioGame) {
  const Instance start_instance{read_test_game("ratio-game"), {}, {{{1, 0}}, {{1, 0}}}};
  EXPECT_THAT(run_single_method(start_instance, "daskalakis-2020/extragradient", {})
                  .runs[0]
                  .steps.back()
                  .duality_gap,
              RoundsTo("0.192"));
}

TEST(CompareAlgorithms, NewtonCyclesOnVanDerWalGameUnlessSafeguarded) {
  const auto compute_last_value = [](const char* id, long iteration_count) {
    return run_single_method({read_test_game("van-der-wal")}, id, {{"iterations", iteration_count}})
        .runs[0]
        .last_iterate.value[0];
  };
  EXPECT_THAT(compute_last_value("shapley-1953/pollatschek-avi-itzhak", 9), IsExactly(12));
  EXPECT_THAT(compute_last_value("shapley-1953/pollatschek-avi-itzhak", 10), IsExactly(4));
  EXPECT_THAT(compute_last_value("shapley-1953/rcpi", 20), IsNear(8, 6));
}

TEST(CompareAlgorithms, RejectsUnusedParameterWrongObjectiveAndUnknownId) {
  EXPECT_THAT(capture_error_message(
                  [] { run_single_method({make_garnet_game(2)}, "wei-2021/ogda", {{"tau", 1}}); }),
              HasSubstr("has the parameter \"tau\""));
  EXPECT_THAT(capture_error_message(
                  [] { run_single_method({make_garnet_game(2)}, "yang-ma-2023/oftrl", {}); }),
              HasSubstr("finite objective"));
  EXPECT_THAT(
      capture_error_message([] { run_single_method({make_garnet_game(2)}, "wei-2021/adam", {}); }),
      HasSubstr("choose from"));
}

}  // namespace
}  // namespace nashcert
