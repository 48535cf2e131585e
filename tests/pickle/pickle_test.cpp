#include "pickle/pickle.h"

#include <gmock/gmock.h>

#include "support/refusal.h"
#include "support/scratch.h"

namespace cognate::pickle {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

std::string repeat(const std::string& part, int count) {
  std::string text;
  while (count-- > 0) text += part;
  return text;
}

std::string refusal(const std::string& bytes, Limits limits = {}) {
  MemorySource source(bytes);
  return test::refusal([&] { const Document document(source, "a.pickle", limits); });
}

std::string list_refusal(const std::string& bytes, Limits limits = {}) {
  const test::Scratch scratch;
  MemorySource source(bytes);
  return test::refusal([&] {
    for (ListReader reader(source, "a.pickle", scratch.path(), limits); reader.next() != nullptr;) {
      EXPECT_TRUE(fs::is_empty(scratch.path()));
    }
  });
}

TEST(Pickle, StopsAfterItsLastByte) {
  const std::string bytes = "\x80\x02}X\x01\0\0\0kcos\nsystem\nU\x02ls\x85Rs.raw"s;
  MemorySource source(bytes);
  const Document document(source, "");
  EXPECT_EQ(bytes.substr(source.position()), "raw");
  EXPECT_TRUE(document.root().find("k")->is_call_of("os.system"));
  EXPECT_EQ(document.root().find("k")->arguments->items.at(0)->text, "ls");
  EXPECT_EQ(document.root().find("other"), nullptr);
  for (size_t size = 0; size < source.position(); ++size) {
    EXPECT_THAT(refusal(bytes.substr(0, size)), HasSubstr("cut short"));
  }
}

TEST(Pickle, RefusesWhatIsMalformed) {
  for (const auto& [bytes, reason] : std::vector<std::pair<std::string, std::string>>{
           {"<html>", "a.pickle: cannot read the pickle at byte 0: 0x3c is not an instruction"},
           {"\x80\x06N.", "protocol is 6"},
           {".", "one value"},
           {"NN.", "one value"},
           {"](a.", "lacks its operand"},
           {"]Ne.", "lacks its mark"},
           {"NNa.", "adds to None"},
           {"}(Nu.", "a key has no value"},
           {"NNR.", "arguments are None"},
           {"(o.", "no class"},
           {"NN\x93.", "no name"},
           {"h\x05.", "never stored"},
           {"Np-1\n.", "out of range"},
           {"Nr\xff\xff\xff\xff.", "numbers a value"},
           {"I1x\n.", "not an integer"},
           {"F\n.", "not a number"},
           {"S'a\\'\n.", "not a quoted string"},
           {"V\\u12\n.", "number of a character"},
           {"\x97.", "buffers"},
           {"X\xff\xff\xff\x1f..", "cut short"},
           {"\x8e\xff\xff\xff\xff\xff\xff\xff\xff..", "over 1024 MiB"},
           {"\x8b\0\x04\0\0"s + std::string(1024, 'x') + ".", "over 4096 bits"},
       }) {
    EXPECT_THAT(refusal(bytes), HasSubstr(reason));
  }
}

TEST(Pickle, RefusesCyclesDeepNestingAndBombs) {
  const auto nested = [](int depth) { return repeat("]", depth) + repeat("a", depth - 1) + "."; };
  for (const auto& refuse : {refusal, list_refusal}) {
    EXPECT_EQ(refuse(nested(1000), {}), "(accepted)");
    EXPECT_THAT(refuse(nested(1001), {}), HasSubstr("nested over 1000 deep"));
    EXPECT_THAT(refuse(nested(100'000), {}), HasSubstr("nested over 1000 deep"));
    // Each element wraps the one before, so that no single one is written deep.
    EXPECT_THAT(refuse("]Nq\x01" + repeat("ah\x01\x85q\x01", 2000) + "a.", {}), HasSubstr("nested over"));
    EXPECT_THAT(refuse("]2a.", {}), HasSubstr("contains itself"));
    EXPECT_THAT(refuse("]q\x01Nah\x01"s + "a.", {}), HasSubstr("contains itself"));
    EXPECT_THAT(refuse("]N" + repeat("2\x86", 100) + "a.", {}), HasSubstr("shared values stand for"));
    EXPECT_THAT(refuse("]" + repeat("(", 100'000), {.bytes = 1 << 20}), HasSubstr("over 1 MiB of memory"));
  }
}

TEST(Pickle, StreamsAListThatIsLargerThanItsMemory) {
  const std::string bytes = "]" + repeat("(U\xff" + std::string(255, 'x') + "\x94h\0e"s, 5000) + ".";
  EXPECT_THAT(refusal(bytes, {.bytes = 1 << 14}), HasSubstr("memory"));
  EXPECT_EQ(list_refusal(bytes, {.bytes = 1 << 14}), "(accepted)");
}

TEST(Pickle, StreamsOnlyAListWhoseElementsAreFinished) {
  EXPECT_EQ(list_refusal("]."), "(accepted)");
  EXPECT_THAT(list_refusal("}."), HasSubstr("it holds a dict, not a list"));
  EXPECT_THAT(list_refusal("]NaN\x86."), HasSubstr("it holds a tuple"));
  EXPECT_THAT(list_refusal("]Na0]."), HasSubstr("replaces its list"));
  EXPECT_THAT(list_refusal("]]q\x01"s + "ah\x01Naa."), HasSubstr("after finishing it"));
}

}  // namespace
}  // namespace cognate::pickle
