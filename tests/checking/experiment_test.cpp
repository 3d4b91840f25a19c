#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Experiment, SamplesNegativeValuesForNegativeRewards) {
  const Paper paper{.id = "test", .parameters = {make_seed_parameter()}};
  Experiment experiment(paper, {read_test_game("negative-rewards")}, false, 10);
  EXPECT_TRUE(std::ranges::any_of(experiment.values(), [](const ProbeValue& value) {
    return surely_less(min_of(value.v), 0);
  }));
}

TEST(Experiment, CachesByVariantAndLambdaType) {
  const Paper paper{.id = "test", .parameters = {make_seed_parameter()}};
  Experiment experiment(paper, {read_test_game("big-match")}, false, 10);
  int call_count = 0;
  const auto count_call = [&] { return ++call_count; };
  EXPECT_EQ(experiment.cached("a", count_call), 1);
  EXPECT_EQ(experiment.cached("a", count_call), 1);
  EXPECT_EQ(experiment.cached("b", count_call), 2);
  EXPECT_EQ(experiment.cached("a", [] { return std::string("another type"); }), "another type");
}

}  // namespace
}  // namespace nashcert
