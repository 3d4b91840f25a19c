#include "nashcert/support/error.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(QuoteText, TruncatesAtUtf8CharacterBoundary) {
  std::string name = "x";
  for (int i = 0; i < 50; ++i) name += "é";
  EXPECT_EQ(quote_text(name), '"' + name.substr(0, 59) + "...\"");
}

}  // namespace
}  // namespace nashcert
