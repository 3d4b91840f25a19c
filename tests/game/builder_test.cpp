#include "nashcert/game/builder.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Builder, RejectsInvalidGames) {
  const auto capture_build_error = [](const auto& mutate_draft) {
    GameDraft draft = to_draft(read_test_game("big-match"));
    mutate_draft(draft);
    return capture_error_message([&] { build_game(draft); });
  };
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.setting.discount = 2; }),
              HasSubstr("from 0 to 1"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.setting.rho = {1, 1, -1}; }),
              HasSubstr("rho is not"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.setting.sigma = {1}; }),
              HasSubstr("1 entries for 3"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.states.clear(); }),
              HasSubstr("no state"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.states.pop_back(); }),
              HasSubstr("successor index 2"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.states[1].name = "s0"; }),
              HasSubstr("two states"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.states[1].name = "$end"; }),
              HasSubstr("reserved for termination"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) { draft.states[1].entries = {}; }),
              HasSubstr("has no action"));
  EXPECT_THAT(
      capture_build_error([](GameDraft& draft) { draft.states[0].details.max.labels = {"a"}; }),
      HasSubstr("max_actions has 1"));
  EXPECT_THAT(capture_build_error(
                  [](GameDraft& draft) { draft.states[0].details.min.labels = {"a", "a"}; }),
              HasSubstr("twice"));
  EXPECT_THAT(capture_build_error([](GameDraft& draft) {
                draft.states[0].details.min.features = {2, 2};
                draft.states[1].details.min.features = {1, 3};
              }),
              HasSubstr("min_features have length 3"));
  GameBuilder incomplete_builder;
  incomplete_builder.add_state("s", 1, 2);
  EXPECT_THAT(capture_error_message([&] { incomplete_builder.add_state("t", 1, 1); }),
              HasSubstr("entry is missing"));
}

}  // namespace
}  // namespace nashcert
