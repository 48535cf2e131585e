#include "base/text.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace cognate {
namespace {

using std::string_literals::operator""s;

TEST(Text, DecodesWhatEditorsSave) {
  EXPECT_EQ(decode_text("\xef\xbb\xbf"
                        "café"),
            "café");
  EXPECT_EQ(decode_text("caf\xe9 ☃"), "café ☃");
  EXPECT_EQ(decode_text("\xff\xfeh\0\xe9\0\x3d\xd8\x00\xde"s), "hé😀");
  EXPECT_EQ(decode_text("\xfe\xff\0h\0\xe9"s), "hé");
  EXPECT_EQ(decode_text("h\0i\0"s), "hi");
  EXPECT_EQ(decode_text("\xff\xfe\x3d\xd8h\0i"s), "\ufffdh");  // half a pair, and half a unit
  EXPECT_EQ(decode_text(std::string(100, 'a') + "\xe2\x98☃\x80"), std::string(100, 'a') + "â\u0098☃\u0080");
}

TEST(Text, AnyBytesDecodeToUtf8) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& bytes) {
    const std::string text = decode_text(std::string(bytes.begin(), bytes.end()));
    for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(utf8_character_length(rest))) {
      RC_ASSERT(utf8_character_length(rest) > 0U);
    }
  }));
}

TEST(Text, RefusesOverlongAndSurrogateCharacters) {
  for (const char* bytes : {"\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x98"}) {
    EXPECT_EQ(utf8_character_length(bytes), 0U);
  }
}

TEST(Text, ChoosesTheArticle) {
  EXPECT_EQ(with_article("undocumented function"), "an undocumented function");
  EXPECT_EQ(with_article("binary file"), "a binary file");
}

TEST(Text, PrintableTextCannotDriveATerminal) {
  EXPECT_EQ(printable("a\x1b[2Jé\n\xff"), "a\\x1b[2Jé\\x0a\\xff");
  EXPECT_EQ(printable("abcdef", 3), "abc...");
}

}  // namespace
}  // namespace cognate
