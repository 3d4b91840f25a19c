#include "nashcert/support/text.hpp"

#include "support/helpers.hpp"

namespace nashcert {
namespace {

TEST(Text, EscapesControlCharactersAndInvalidUtf8) {
  EXPECT_EQ(escape_controls("a\x1b[2Jb\xC2\x9B"), "a\\u001b[2Jb\\u009b");
  EXPECT_EQ(escape_controls("état 状態"), "état 状態");
  EXPECT_EQ(escape_controls("\xFF\xE2("), "\\ufffd\\ufffd(");
}

TEST(Text, EscapesMarkupAndQuotesShellArguments) {
  EXPECT_EQ(escape_markup("<b a=\"&\">"), "&#60;b a=&#34;&#38;&#34;&#62;");
  EXPECT_EQ(escape_markup("\xEF\xBF\xBF\xED\xA0\x80"), "\\uffff\\ufffd\\ufffd\\ufffd");
  EXPECT_EQ(quote_shell_argument("out/a.json"), "out/a.json");
  EXPECT_EQ(quote_shell_argument("it's $(x)"), "'it'\\''s $(x)'");
}

TEST(Text, WrapsAtSpacesAndKeepsLongWords) {
  using Lines = std::vector<std::string_view>;
  EXPECT_EQ(wrap_text("ab cd ef", 5), (Lines{"ab cd", "ef"}));
  EXPECT_EQ(wrap_text("abcdefg h ijklmno", 5), (Lines{"abcdefg", "h", "ijklmno"}));
  EXPECT_EQ(wrap_text("", 5), Lines{""});
}

}  // namespace
}  // namespace nashcert
