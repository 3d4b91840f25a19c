#include "nashcert/support/suggestion.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Suggestion, FindsNameAfterOneEdit) {
  for (const char* name : {"slove", "solv", "sollve", "salve", "SOLVE"})
    EXPECT_EQ(find_nearest_name(name, {"verify", "solve", "eval"}), "solve") << name;
}

TEST(Suggestion, PrefersNearestThenEarliestName) {
  EXPECT_EQ(find_nearest_name("lema-14", {"lemma-1", "lemma-14", "lemma-15"}), "lemma-14");
  EXPECT_EQ(find_nearest_name("lemma-x", {"lemma-1", "lemma-2"}), "lemma-1");
  EXPECT_EQ(find_nearest_name("a_b", {"a.b", "a-b"}), "a-b");
}

TEST(Suggestion, MatchesPrefixOnlyIfNoNameIsNear) {
  EXPECT_EQ(find_nearest_name("shap", {"wei-2021", "shapley-1953"}), "shapley-1953");
  EXPECT_EQ(find_nearest_name("shap", {"shapley-1953", "ship"}), "ship");
  EXPECT_EQ(find_nearest_name("sh", {"shapley-1953"}), std::nullopt);
}

TEST(Suggestion, MatchesNameWithoutItsQualifier) {
  EXPECT_EQ(find_nearest_name("gap-lema", {"wei-2021/gap-lemma"}), "wei-2021/gap-lemma");
}

TEST(Suggestion, RejectsDistantEmptyAndOversizedNames) {
  EXPECT_EQ(find_nearest_name("s9", {"s0"}), std::nullopt);
  EXPECT_EQ(find_nearest_name("abcxyz", {"abcdef"}), std::nullopt);
  EXPECT_EQ(find_nearest_name("", {"solve"}), std::nullopt);
  EXPECT_EQ(find_nearest_name("solve", {}), std::nullopt);
  const std::string long_name(66, 'a');
  EXPECT_EQ(find_nearest_name(long_name.substr(2), {long_name}), long_name);
  EXPECT_EQ(find_nearest_name(long_name.substr(1), {long_name}), std::nullopt);
}

TEST(Suggestion, QuotesNameAndSuggestion) {
  EXPECT_EQ(quote_unknown_name("mxa", {"max", "min"}), "\"mxa\" (did you mean \"max\"?)");
  EXPECT_EQ(quote_unknown_name("row", {"max", "min"}), "\"row\"");
  EXPECT_EQ(quote_unknown_name("max", {"max", "min"}), "\"max\"");
}

}  // namespace
}  // namespace nashcert
