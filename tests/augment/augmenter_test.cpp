#include "augment/augmenter.h"

#include <gmock/gmock.h>

#include <set>

namespace cognate::augment {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

AugmentOptions only(std::string_view name) {
  AugmentOptions options;
  for (size_t i = 0; i < kTransforms.size(); ++i) options.probabilities[i] = kTransforms[i].name == name ? 1 : 0;
  return options;
}

std::string transformed(std::string_view name, std::string_view code, uint64_t seed = 0) {
  Tally tally;
  const AugmentOptions options = only(name);
  return Augmenter(code, &syntax::default_language(), options)
      .variant(Random(seed), std::vector<std::string>{"taken", "spare"}, tally);
}

TEST(Transforms, RenamingSpellsOutShorthandProperties) {
  EXPECT_THAT(transformed("rename_variables", "({key}) => ({key}?.key)"),
              AllOf(MatchesRegex(R"(\(\{key: \w+\}\) => \(\{key: \w+\}\?\.key\))"), Not(HasSubstr("key: key"))));
}

TEST(Transforms, ManglingAvoidsNamesInUse) {
  const std::string code = "(first) => [first,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z]";
  EXPECT_THAT(transformed("mangle_identifiers", code), testing::StartsWith("(a) => [a,b,"));
}

TEST(Transforms, BorrowingTakesOnlyNamesThatAreFree) {
  EXPECT_EQ(transformed("borrow_names", "(a) => taken(a)"), "(spare) => taken(spare)");
  EXPECT_THAT(transformed("borrow_names", "(a) => taken(spare)"), MatchesRegex(R"(\(\w\w+\) => taken\(spare\))"));
}

TEST(Transforms, DeadCodeStaysAfterDirectives) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    EXPECT_THAT(transformed("insert_dead_code", "function f() {\n  'use strict';\n  g();\n}", seed),
                MatchesRegex("function f\\(\\) \\{\n  'use strict';\n  [^\n]+\n  g\\(\\);\n\\}"));
  }
}

TEST(Transforms, ARemovedCommentLeavesItsLineBreak) {
  EXPECT_EQ(transformed("remove_comments", "f = () => {\n  // a\n  return /*\n*/ typeof/**/b; // c\n}"),
            "f = () => {\n  return\ntypeof b;\n}");
}

TEST(Transforms, ReformattingHasSeveralStyles) {
  std::set<std::string> styles;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    styles.insert(transformed("reformat", "function f(a){ if(a) {\n\n g( a+ +1,'x',` ${ a } `) } }", seed));
  }
  EXPECT_THAT(styles, testing::Contains("function f(a) {\n  if (a) {\n    g(a + +1, \"x\", ` ${ a } `)\n  }\n}"));
  EXPECT_THAT(styles, testing::Contains("function f(a){if(a){g(a+ +1,'x',` ${ a } `)}}"));
}

TEST(Transforms, SubsamplingDropsAboutATenthOfTheLines) {
  std::string code;
  for (int line = 0; line < 2000; ++line) code += "line " + std::to_string(line) + "\n";
  const std::string kept = transformed("subsample_lines", code);
  EXPECT_NEAR(std::ranges::count(kept, '\n'), 1800, 50);
  EXPECT_THAT(kept, AllOf(testing::StartsWith("line 0\n"), testing::EndsWith("line 1999\n")));
}

TEST(Augmenter, CountsWhatFiredAndWhatDeclined) {
  const AugmentOptions options = only("rename_variables");
  Tally tally;
  for (const char* code : {"(a) => a", "() => 1", "def f(a): ("}) {
    Augmenter(code, &syntax::default_language(), options).variant(Random(0), {}, tally);
  }
  EXPECT_EQ(describe_transform_counts(options, tally), "rename_variables 1/3");
}

TEST(Augmenter, WithEveryTransformOffTheCodeIsUnchanged) {
  const std::string code = "\t static f(a) { /* é */ return `x${a}`;\r\n}\n\n";
  EXPECT_EQ(transformed("", code), code);
}

}  // namespace
}  // namespace cognate::augment
