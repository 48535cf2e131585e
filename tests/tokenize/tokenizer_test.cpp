#include "tokenize/tokenizer.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <future>

#include "base/files.h"
#include "support/refusal.h"
#include "tokenize/trainer.h"

namespace cognate::tokenize {
namespace {

constexpr int64_t kNoLimit = 60'000;

std::string sample_code() {
  return read_file("data/source/collections.js", 1 << 20) + read_file("data/source/text.js", 1 << 20);
}

Tokenizer trained_on(std::string_view text) {
  TokenizerTrainer trainer(kMinVocabSize);
  trainer.add(text);
  return trainer.train();
}

const Tokenizer& tokenizer() {
  static const Tokenizer shared = trained_on(sample_code());
  return shared;
}

TEST(Tokenizer, LosesNoByte) {
  using std::string_literals::operator""s;
  const std::vector<std::string> parts{" ",   "  ",  "\n",     "\t",     "\r\n",     "\u2581", "😀",     "\xff",
                                       "\0"s, "<s>", "<mask>", "<0x41>", "\xe2\x96", "return", "\ufffd", "\u00a0"};
  EXPECT_TRUE(rc::check([&](const std::vector<uint8_t>& choices, bool sampled) {
    std::string text;
    for (const uint8_t choice : choices)
      text += choice % 3 == 0 ? std::string(1, static_cast<char>(choice)) : parts[choice % 16];
    RC_ASSERT(tokenizer().decode(tokenizer().sample(text, kNoLimit, sampled ? 0.1 : 0, Random(1)).ids) == text);
  }));
}

TEST(Tokenizer, IndentationChangesIdsButCostsOneToken) {
  const auto inside = tokenizer().encode("if a:\n    b\n    c", kNoLimit).ids;
  const auto outside = tokenizer().encode("if a:\n    b\n  c", kNoLimit).ids;
  EXPECT_NE(inside, outside);
  EXPECT_EQ(tokenizer().encode("\n        ", kNoLimit).ids.size(), 3U);
}

TEST(Tokenizer, ExportsPastAPieceFieldThatIsANumber) {
  using std::string_literals::operator""s;
  for (const std::string& field : {"\x08\x00"s, "\x0d\x00\x00\x00\x00"s}) {
    EXPECT_EQ(Tokenizer(tokenizer().serialized() + field, "model").to_json(40), tokenizer().to_json(40));
  }
}

TEST(Tokenizer, TruncatesBetweenItsMarkers) {
  const Encoded whole = tokenizer().encode(sample_code(), kNoLimit);
  const Encoded cut = tokenizer().encode(sample_code(), 10);
  std::vector<int32_t> expected(whole.ids.begin(), whole.ids.begin() + 9);
  expected.push_back(whole.ids.back());
  EXPECT_EQ(cut.ids, expected);
  EXPECT_TRUE(cut.truncated);
  EXPECT_FALSE(tokenizer().encode(sample_code(), std::ssize(whole.ids)).truncated);
}

TEST(Tokenizer, ASampleReplaysOnAnyThread) {
  const auto draw = [](uint64_t seed) { return tokenizer().sample(sample_code(), kNoLimit, 0.1, Random(seed)).ids; };
  const auto first = draw(1);
  EXPECT_NE(draw(2), first);
  EXPECT_EQ(draw(1), first);
  EXPECT_EQ(std::async(std::launch::async, draw, 1).get(), first);
}

TEST(Tokenizer, DecodesHalfACharacter) {
  const auto ids = tokenizer().encode("😀", kNoLimit).ids;
  EXPECT_EQ(tokenizer().decode(std::span(ids).first(3)), "\xf0\x9f");
}

TEST(Tokenizer, RefusesAnotherFile) {
  EXPECT_THAT(test::refusal([] { Tokenizer::load("CMakeLists.txt"); }),
              testing::HasSubstr("not a SentencePiece model"));
}

constexpr std::string_view kMarkers =
    R"("post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]})";

Tokenizer from_json(std::string_view fields) { return {fmt::format("{{{}, {}}}", kMarkers, fields), "test"}; }

TEST(Tokenizer, BpeAndWordPieceSampleOtherSplitsOfTheSameText) {
  for (const Tokenizer& each : {from_json(R"("pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
        "model": {"vocab": {"<s>": 0, "</s>": 1, "a": 2, "aa": 3, "aaaa": 4}, "merges": ["a a", "aa aa"]})"),
                                from_json(R"("model": {"type": "WordPiece", "unk_token": "?",
        "vocab": {"<s>": 0, "</s>": 1, "?": 2, "a": 3, "##a": 4, "##aa": 5, "##aaa": 6}})")}) {
    const std::string text(60, 'a');
    const auto draw = [&](uint64_t seed) { return each.sample(text, kNoLimit, 0.3, Random(seed)).ids; };
    EXPECT_EQ(draw(1), draw(1));
    EXPECT_NE(draw(1), draw(2));
    EXPECT_GT(draw(1).size(), each.encode(text, kNoLimit).ids.size());
    EXPECT_EQ(each.decode(draw(1)), text);
    EXPECT_TRUE(each.encode(text, 5).truncated);
    EXPECT_EQ(each.encode(text, 5).ids.back(), 1);
    EXPECT_EQ(each.encode("\xff\xc3", kNoLimit).ids, each.encode("\ufffd\ufffd", kNoLimit).ids);
  }
}

TEST(TokenizerTrainer, LearnsFromOneMinifiedLine) {
  std::string line = sample_code();
  std::erase(line, '\n');
  const Tokenizer learnt = trained_on(line);
  EXPECT_LT(learnt.encode(line, kNoLimit).ids.size(), line.size() * 3 / 4);
}

TEST(TokenizerTrainer, LearnsFromAlmostNothing) {
  const Tokenizer learnt = trained_on("f");
  EXPECT_EQ(learnt.decode(learnt.encode("g(é)", kNoLimit).ids), "g(é)");
}

}  // namespace
}  // namespace cognate::tokenize
