#include "data/readers/corpus_reader.h"

#include <gmock/gmock.h>

#include "data/readers/line_reader.h"
#include "support/corpus.h"

namespace cognate::data {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(Corpus, ReadsEachKindOfRow) {
  EXPECT_THAT(rows(R"j({"code": "a", "func_name": "f"}
                      {"function": "nction f() {}", "identifier": "f"}
                      {"function": "on(a) {}", "identifier": "on"}
                      ["b", "c"]
                      {"variants": ["d"]}
                      {"code": "\ud83d\ude00 \ud83d \\ud83d"})j"),
              ElementsAre("a", "function f() {}", "on(a) {}", "b", "c", "d", "😀 \ufffd \\ud83d"));
  EXPECT_EQ(broken, 0);
}

TEST_F(Corpus, ReadsFilesAsPeopleSaveThem) {
  for (const char* text :
       {"\xef\xbb\xbf[\"é\"]\r\n\r\n  \r\n[\"b\"]\r\n", "[\"\xe9\"]\n[\"b\"]", "[\"é\"]\r[\"b\"]\r"}) {
    EXPECT_THAT(rows(text), ElementsAre("é", "b"));
    EXPECT_EQ(broken, 0);
  }
  EXPECT_THAT(programs(scratch.write("a.js",
                                     "\xef\xbb\xbf"
                                     "function f() {\r\n  // \xe9\r\n}\r\n")),
              ElementsAre("function f() {\n  // é\n}"));
}

TEST_F(Corpus, ReadsUtf16AcrossBlocks) {
  for (const std::u16string& padding : {std::u16string(), std::u16string(u" ")}) {
    std::u16string text = u"\ufeff" + padding + u"[\"";
    std::string expected;
    for (int i = 0; i < 50'000; ++i) {
      text += u"😀";
      expected += "😀";
    }
    text += u"\"]\r\n";
    EXPECT_TRUE(rows({reinterpret_cast<const char*>(text.data()), 2 * text.size()}) == std::vector{expected});
  }
}

TEST_F(Corpus, SkipsAndCountsBrokenRowsUnlessStrict) {
  const std::string bad = "{\"code\": 1}\n[1]\n[]\n{\"code\": \" \"}\n{\"co\n7\n" + std::string(5000, '[') + "\n" +
                          std::string(kMaxLineBytes + 1, 'x') + "\n";
  EXPECT_EQ(rows(numbered_rows(5) + bad + numbered_rows(5)).size(), 10U);
  EXPECT_EQ(broken, 8);
  EXPECT_THAT(refusal(scratch.path() / "rows.jsonl", {.strict = true}),
              HasSubstr("rows.jsonl:6: the row has no `code`"));
}

TEST_F(Corpus, RefusesWhatIsEmptyTruncatedOrMostlyBroken) {
  EXPECT_THAT(refusal(scratch.path()), HasSubstr("the corpus is empty"));
  EXPECT_THAT(refusal(scratch.path() / "none"), HasSubstr("No such file"));
  EXPECT_THAT(refusal(scratch.write("blank.jsonl", "\n\n")), HasSubstr("the corpus is empty"));
  EXPECT_THAT(refusal(scratch.write("flat.js", "let a = 1;")), HasSubstr("holds no functions"));
  EXPECT_THAT(refusal(scratch.write("bad.jsonl", "[\"a\"]\n{}\n{}\n")),
              AllOf(HasSubstr("mostly broken: 2 of the 3"), HasSubstr("bad.jsonl:2")));
  for (const char* array : {"[\n  {\n  }\n]", R"([{"code": "a"}])"}) {
    EXPECT_THAT(refusal(scratch.write("array.json", array)), HasSubstr("a JSON array, not JSON Lines"));
  }
  const fs::path packed = write_gzip(numbered_rows(5000));
  EXPECT_EQ(programs(packed).size(), 5000U);
  for (const uintmax_t size : {fs::file_size(packed) - 1, fs::file_size(packed) / 2, uintmax_t{5}}) {
    fs::resize_file(packed, size);
    EXPECT_THAT(refusal(packed), HasSubstr("truncated")) << size;
  }
}

TEST_F(Corpus, WalksAFolderPastFilesThatDoNotParse) {
  scratch.write("b/one.mjs", "function one() {}");
  scratch.write("a.js", "function zero() {}");
  scratch.write("python.js", "def f():\n  print 'a'");
  scratch.write(".git/hidden.js", "function hidden() {}");
  scratch.write("notes.jsonl", "[\"not source\"]");
  fs::create_directory_symlink(scratch.path(), scratch.path() / "loop");
  EXPECT_THAT(programs(scratch.path()), ElementsAre("function zero() {}", "function one() {}"));
  EXPECT_EQ(broken, 0);  // a grammar may lag behind its language
}

TEST_F(Corpus, KeepsFilesWholeIfAsked) {
  const std::string code = "function a() {} function b() {}";
  for (const fs::path& input :
       {scratch.write("a.js", code),
        scratch.write("javascript.001.json", R"({"path": "a.js", "content": ")" + code + "\"}")}) {
    EXPECT_THAT(programs(input), ElementsAre("function a() {}", "function b() {}"));
    EXPECT_THAT(programs(input, {.whole_files = true}), ElementsAre(code));
  }
}

TEST_F(Corpus, NamesTheLanguageOfRowsThatNameNone) {
  const fs::path input = scratch.write("rows.jsonl", "{\"code\": \"a\"}\n{\"code\": \"b\", \"language\": \"go\"}");
  CorpusReader reader({input.string()}, {.language = "python"});
  EXPECT_EQ(reader.next()->text("language"), "python");
  EXPECT_EQ(reader.next()->text("language"), "go");
}

TEST_F(Corpus, InterleavesTheShardsOfAFolder) {
  scratch.write("1.jsonl", "[\"a\"]\n[\"a\"]\n");
  scratch.write("2.jsonl", "[\"b\"]\n[\"b\"]\n");
  EXPECT_THAT(programs(scratch.path(), {.interleave = true}),
              testing::AnyOf(ElementsAre("a", "b", "a", "b"), ElementsAre("b", "a", "b", "a")));
}

TEST_F(Corpus, HoldsOutWholeFilesOrRows) {
  for (int i = 0; i < 100; ++i)
    scratch.write(fmt::format("src/{}.js", i), fmt::format("function f{0}() {{}}\nfunction f{0}() {{}}", i));
  for (const fs::path& input :
       {scratch.path() / "src", scratch.write("rows.jsonl", numbered_rows(100) + numbered_rows(100))}) {
    const auto kept = programs(input, {.held_out_share = 0.3});
    const auto held = programs(input, {.held_out_share = 0.3, .held_out = true});
    EXPECT_EQ(kept.size() + held.size(), 200U);
    EXPECT_NEAR(held.size(), 60, 30);
    for (const std::string& program : held) EXPECT_THAT(kept, testing::Not(testing::Contains(program)));
  }
}

}  // namespace
}  // namespace cognate::data
