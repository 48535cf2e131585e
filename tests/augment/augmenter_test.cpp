#include "augment/augmenter.h"

#include <gmock/gmock.h>

#include <set>

#include "augment/preview.h"

namespace cognate::augment {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

AugmentOptions only(const std::vector<std::string>& names) {
  AugmentOptions options;
  options.select(names);
  return options;
}

std::string transformed(const std::string& name, std::string_view code, std::string_view language = "javascript",
                        uint64_t seed = 0) {
  Tally tally;
  std::vector<std::string> texts;
  const AugmentOptions options = only({name});
  Augmenter(code, language, options)
      .add_variant(texts, Random(seed), std::vector<std::string>{"taken", "spare"}, tally);
  return texts.front();
}

/// Pairs of code and what the transform makes of it. With no second, it must decline.
struct Case {
  std::string_view code;
  std::string_view expected{};
};

void expect_cases(const std::string& name, std::string_view language, std::initializer_list<Case> cases) {
  for (const auto& [code, expected] : cases) {
    EXPECT_EQ(Augmenter(code, language, {}).fault(), "") << code;
    EXPECT_EQ(transformed(name, code, language), expected.empty() ? code : expected);
  }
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

TEST(Transforms, HidingTakesTheNameTheDocstringAndTheParameters) {
  expect_cases("hide_name", "javascript",
               {{"function f(taken) { f(a.f()); }", "function spare(taken) { spare(a.f()); }"}});
  expect_cases("hide_name", "python", {{"def f(self, taken): self.f()", "def spare(self, taken): self.spare()"}});
  expect_cases("hide_name", "java",
               {{"int f(int taken) { return f(0); }", "int spare(int taken) { return spare(0); }"}});
  expect_cases("hide_name", "cpp", {{"int main() {}"}, {"int f() {}\nint g() {}"}});
  expect_cases("hide_name", "cpp",
               {{"int A::f(int taken) { A::f(B::f()); }", "int A::spare(int taken) { A::spare(B::f()); }"}});
  expect_cases("hide_name", "go",
               {{"func (taken *T) f() { taken.f(a.f()) }", "func (taken *T) spare() { taken.spare(a.f()) }"}});
  expect_cases("hide_name", "javascript", {{"f(taken)\n{ g(this.f); }", "spare(taken)\n{ g(this.spare); }"}});
  expect_cases("hide_name", "python",
               {{"\xef\xbb\xbf"
                 "def f(taken): f()",
                 "def spare(taken): spare()"}});
  expect_cases("hide_parameters", "python", {{"def f(self, a): taken(a=a)", "def f(self, spare): taken(a=spare)"}});
  expect_cases(
      "hide_docstring", "python",
      {{"def f():\n  '''Doc.'''\n  g('a')", "def f():\n  g('a')"}, {"def f():\n  'Doc.'", "def f():\n  pass"}});
  expect_cases("hide_docstring", "java", {{"/** Doc. */\nvoid f() { /* a */ }", "void f() { /* a */ }"}});
}

TEST(Transforms, DeadCodeStaysAfterDirectives) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    EXPECT_THAT(transformed("insert_dead_code", "function f() {\n  'use strict';\n  g();\n}", "js", seed),
                MatchesRegex("function f\\(\\) \\{\n  'use strict';\n  .+\n  g\\(\\);\n\\}"));
  }
}

TEST(Transforms, ARemovedCommentLeavesItsLineBreak) {
  expect_cases("remove_comments", "javascript",
               {{"f = () => {\n  // a\n  g(); /*\n*/ typeof/**/b; // c\n}", "f = () => {\n  g();\ntypeof b;\n}"}});
  expect_cases("remove_comments", "python", {{"#!/bin/python\n# a\nb = 1  # c\n", "#!/bin/python\nb = 1\n"}});
  expect_cases("remove_comments", "go", {{"//go:noinline\nfunc f() {}"}});
}

TEST(Transforms, EliminationKeepsWhatIsHoisted) {
  expect_cases("eliminate_dead_code", "javascript",
               {{"() => { var a = 1; if (0) b(); else c(); return d; e(); }", "() => { { c(); } return d; }"},
                {"() => { if (false) { var a; } return a; function b() {} }"},
                {"() => { var a = b(); }"}});
  expect_cases("eliminate_dead_code", "python",
               {{"def f():\n  if True:\n    a()\n    b()\n  c()", "def f():\n  a()\n  b()\n  c()"},
                {"def f():\n  if False:\n    yield"},
                {"def f():\n  return a\n  a = 0"}});
  expect_cases("eliminate_dead_code", "java", {{"void f() { if (true) return; g(); }"}});
}

TEST(Transforms, FoldingStaysWithinExactIntegers) {
  expect_cases(
      "fold_constants", "javascript",
      {{"() => { const n = 4; f(n * (2 + 1), 1 < 2, 'a' + \"b\"); }", "() => { const n = 4; f(12, true, 'ab'); }"},
       {"f(1 / 3, 1 << 31, 0 * -1, 010 + 1, a + 1 + 2, 1n + 2n)"},
       {"() => { 'use ' + 'strict'; }"}});
  expect_cases("fold_constants", "python", {{"f(7 // 2, 4 / 2)", "f(3, 4 / 2)"}});
  expect_cases("fold_constants", "java", {{"int a = 65536 * 65536 + 'a' + 1L;"}});
}

TEST(Transforms, LoopsAreExchanged) {
  expect_cases("exchange_loops", "javascript",
               {{"for (var i = 0; i < n; i++) { f(i); }", "var i = 0; while (i < n) { f(i); i++; }"},
                {"while (a) b()", "for (; a;) b()"},
                {"for (;; i++) { if (a) continue; }"},
                {"for (let i = 0;;) f(() => i);"}});
  expect_cases("exchange_loops", "java", {{"void f() { for (int i = 0;; i++) { return; } }"}});
  expect_cases("exchange_loops", "python",
               {{"while a < b:\n  c()", "while True:\n  if not (a < b):\n    break\n  c()"},
                {"def f(range):\n  for i in range(3): g(i)"}});
}

TEST(Transforms, InversionRespectsNaNAndOverloading) {
  expect_cases("invert_branches", "javascript",
               {{"if (a < b) c(); else if (d) e();", "if (!(a < b)) { if (d) e(); } else c();"},
                {"f(a === b ? 1 : 2)", "f(a !== b ? 2 : 1)"}});
  expect_cases("invert_branches", "python", {{"f(1 if a == b else 2)", "f(2 if not a == b else 1)"}});
  expect_cases("invert_branches", "java",
               {{"int f(int a) { return a < 0 ? 1 : 2; }", "int f(int a) { return a >= 0 ? 2 : 1; }"},
                {"int f(float a) { return a < 0 ? 1 : 2; }", "int f(float a) { return !(a < 0) ? 2 : 1; }"}});
}

TEST(Transforms, SwappingNeedsAKnownOrder) {
  expect_cases("swap_operands", "javascript",
               {{"f(a.b <= 1)", "f(1 >= a.b)"}, {"(a, b) => a < b || a + 1 || g() === h() || a === (a = b)"}});
  expect_cases("swap_operands", "python",
               {{"f(a != 1)", "f(1 != a)"},
                {"len(a) < 1", "1 > len(a)"},
                {"def f(a, b): return a * 2, a < 1, a == b, 1 < a < 2"}});
}

TEST(Transforms, OnlyIndependentStatementsAreReordered) {
  expect_cases("reorder_statements", "javascript",
               {{"() => { var a = 0\n g()\n return a }", "() => { g();\n var a = 0;\n return a }"},
                {"() => { var a = 0; var b = a; }"},
                {"() => { var a = 0; g(); function g() { a++; } }"},
                {"() => { try { var a = 0; g(); } finally { h(a); } }"}});
}

TEST(Transforms, CompressionAndBeautification) {
  expect_cases("compress", "javascript",
               {{"function f(a) {\n  var b;\n  var c = true;\n  g(a['k']);\n  if (!b) { h(); }\n  if (c) return 1;\n  "
                 "return 2;\n}",
                 "function f(a){var b,c=!0;g(a.k),b||h();return c?1:2;}"}});
  expect_cases("compress", "python", {{"def f(a):\n    b = 1\n    g(a,\n      b)", "def f(a):\n b=1;g(a,b)"}});
  expect_cases(
      "beautify", "java",
      {{"void f(int[]a){if(a[0]>1)g(-1);}", "void f(int[]a) {\n    if (a[0] > 1) {\n        g(-1);\n    }\n}"}});
  expect_cases("beautify", "python", {{"if a:b=c[1:2];d(e=-1)", "if a:\n    b = c[1:2]\n    d(e=-1)"}});
  expect_cases("upconvert_types", "python", {{"f(True, a.b)", "f(1, a.b)"}});
}

TEST(Transforms, ReformattingHasSeveralStyles) {
  std::set<std::string> styles;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    styles.insert(transformed("reformat", "function f(a){ if(a) {\n\n g( a+ +1,'x',` ${ a } `) } }", "js", seed));
  }
  EXPECT_THAT(styles, testing::Contains("function f(a) {\n  if (a) {\n    g(a + +1, \"x\", ` ${ a } `)\n  }\n}"));
  EXPECT_THAT(styles, testing::Contains("function f(a){if(a){g(a+ +1,'x',` ${ a } `)}}"));
}

TEST(Transforms, SubsamplingDropsAboutATenthOfTheLines) {
  std::string code;
  for (int line = 0; line < 2000; ++line) code += "line " + std::to_string(line) + "\n";
  const std::string kept = transformed("subsample_lines", code, "ruby");
  EXPECT_NEAR(std::ranges::count(kept, '\n'), 1800, 50);
  EXPECT_THAT(kept, AllOf(testing::StartsWith("line 0\n"), testing::EndsWith("line 1999\n")));
}

TEST(Augmenter, CountsWhatFiredAndWhatDeclined) {
  const AugmentOptions options = only({"rename_variables"});
  Tally tally;
  for (const char* code : {"(a) => a", "() => 1", "def f(a): ("}) {
    std::vector<std::string> texts;
    Augmenter(code, "javascript", options).add_variant(texts, Random(0), {}, tally);
  }
  EXPECT_EQ(describe_transform_counts(options, tally), "rename_variables 1/3");
}

TEST(Augmenter, WithEveryTransformOffTheCodeIsUnchanged) {
  expect_cases("reformat=0", "javascript", {{"\t static f(a) { /* é */ return `x${a}`;\r\n}\n\n"}});
  expect_cases("reformat=0", "python", {{"\ndef f(a):  # b\r\n\treturn a + \\\r\n  f'{a!r:>3}\\n'\r\n  # c"}});
  expect_cases("reformat=0", "c", {{"#if A // b\n#define C \\\n 1\n#endif\nint d;"}});
}

TEST(Preview, WrapsLinesAndHidesControlCharacters) {
  EXPECT_EQ(side_by_side("é\n0123456789ab", "\x1b[1m", 23), "é          | ?[1m\n012345678  |\n9ab        |\n");
}

}  // namespace
}  // namespace cognate::augment
