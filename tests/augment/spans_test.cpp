#include "augment/spans.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

namespace cognate::augment {
namespace {

constexpr std::string_view kNestedLoops = R"(int count(int n) {
  int found = 0;
  for (int i = 2; i < n; ++i) {
    bool prime = true;
    for (int j = 2; j < i; ++j) {
      if (i % j == 0) { prime = false; }
    }
    if (prime) { ++found; }
  }
  printf("%d", found);
  return found;
})";

TEST(Spans, AreDifferentPartsThatCutNoWord) {
  std::set<std::string> seen;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const auto spans = cut_two_spans(kNestedLoops, "cpp", Random(seed));
    EXPECT_NE(spans[0], spans[1]);
    for (const std::string& span : spans) {
      EXPECT_NE(kNestedLoops.find(span), std::string_view::npos);
      EXPECT_LE(span.size(), kNestedLoops.size() * 6 / 10);
      // Only the parent's own brackets can be left open.
      EXPECT_LE(std::abs(std::ranges::count(span, '{') - std::ranges::count(span, '}')), 1) << span;
      EXPECT_THAT(span, testing::Not(testing::ContainsRegex("^(ound|rime)|(foun|prim)$")));
      seen.insert(span);
    }
  }
  EXPECT_GT(seen.size(), 8U);
}

TEST(Spans, AreLinesWithoutAGrammar) {
  for (const std::string& span : cut_two_spans("one\ntwo\nsix\nten\nfor\nyes\n", "lisp", Random(1))) {
    EXPECT_THAT(span, testing::MatchesRegex("([a-z]{3}\n){1,3}"));
  }
}

TEST(Spans, OfWhatCannotBeCutAreTheWhole) {
  for (const char* language : {"", "python", "lisp"}) {
    EXPECT_THAT(cut_two_spans("", language, Random(0)), testing::Each(""));
    EXPECT_THAT(cut_two_spans("x", language, Random(0)), testing::Each("x"));
  }
}

}  // namespace
}  // namespace cognate::augment
