// What the transforms write for Rust, C#, Ruby and PHP. test_more_languages.py runs their output.

#include <gmock/gmock.h>

#include "augment/augmenter.h"
#include "augment/obfuscation.h"

namespace cognate::augment::more_languages {
namespace {

std::string after(const std::string& transform, std::string_view language, std::string_view code) {
  AugmentOptions options;
  options.select({transform});
  Tally tally;
  const Augmenter augmenter(code, language, options);
  EXPECT_EQ(augmenter.fault(), "") << code;
  return augmenter.with_variants(1, Random(0), std::vector<std::string>{"other"}, tally).back();
}

TEST(MoreTransforms, CommentsGoUnlessTheProgramReadsThem) {
  EXPECT_EQ(after("remove_comments", "rust", "/// A\nfn f() {} // b\n/// Help\n#[derive(Parser)]\nstruct S;"),
            "fn f() {}\n/// Help\n#[derive(Parser)]\nstruct S;");
  EXPECT_EQ(after("remove_comments", "csharp", "/// A\nvoid F() { // b\n#pragma warning disable\n}"),
            "void F() {\n#pragma warning disable\n}");
  EXPECT_EQ(after("remove_comments", "ruby", "# frozen_string_literal: true\ndef f # a\n=begin\nb\n=end\n  '#'\nend"),
            "# frozen_string_literal: true\ndef f\n  '#'\nend");
  EXPECT_EQ(after("remove_comments", "php", "<?php\n/** A */\nf(); # b\n/** @Route */\nfunction f() {} ?> <b> // c"),
            "<?php\nf();\n/** @Route */\nfunction f() {} ?> <b> // c");
  EXPECT_EQ(after("remove_comments", "php", "<?php f() ?> // is output"), "<?php f() ?> // is output");
}

TEST(MoreTransforms, HidesDocComments) {
  EXPECT_EQ(after("hide_docstring", "rust", "/// A\n#[pyfunction]\nfn f() { /* b */ }"),
            "#[pyfunction]\nfn f() { /* b */ }");
  EXPECT_EQ(after("hide_docstring", "csharp", "/// A\nvoid F() { /* b */ }"), "void F() { /* b */ }");
  EXPECT_EQ(after("hide_docstring", "ruby", "class A\n  # A\n  def f; end\nend"), "class A\n  def f; end\nend");
  EXPECT_EQ(after("hide_docstring", "php", "/** @Route */\npublic function f() {}"), "public function f() {}");
}

TEST(MoreTransforms, HidesTheNamesOfFunctionsAndParameters) {
  EXPECT_EQ(after("hide_name", "rust", "#[inline]\nfn f(&self) { self.f() }"),
            "#[inline]\nfn other(&self) { self.other() }");
  EXPECT_EQ(after("hide_name", "csharp", "int F() => F();"), "int other() => other();");
  EXPECT_EQ(after("hide_name", "ruby", "def f(a) = f(a)"), "def other(a) = other(a)");
  EXPECT_EQ(after("hide_name", "php", "public function f($f) { $this->f($f); }"),
            "public function other($f) { $this->other($f); }");
  EXPECT_EQ(after("hide_parameters", "csharp", "int F(int a) => a;"), "int F(int other) => other;");
  EXPECT_EQ(after("hide_parameters", "php", "function f($a) { return $a; }"), "function f($other) { return $other; }");
}

TEST(MoreTransforms, APhpVariableTakesNoNameThatIsInUse) {
  EXPECT_THAT(after("borrow_names", "php", "function f($other) { $a = 1; }"),
              testing::Not(testing::HasSubstr("{ $other")));
}

TEST(MoreTransforms, AnErrorDoesNotTurnPhpTextIntoCode) {
  AugmentOptions options;
  options.select({"mangle_identifiers", "remove_comments"});
  for (const char* code : {"public function f() { g(1; return '<?php function h() { $a = 1; /* b */ } ?>'; }",
                           "<p>function h() { $a = 1; /* b */ }</p><?php function readonly() {}"}) {
    Tally tally;
    EXPECT_EQ(Augmenter(code, "php", options).with_variants(1, Random(0), {}, tally).back(), code);
  }
}

TEST(MoreTransforms, BeautifyingIndentsRubyByItsKeywords) {
  EXPECT_EQ(after("beautify", "ruby", "def f(a,b)\nif a>b\ng a do\nb if a\nend\nelse\n=begin\n=end\ng -b\nend\nend"),
            "def f(a, b)\n  if a > b\n    g a do\n      b if a\n    end\n  else\n=begin\n=end\n    g -b\n  end\nend");
}

TEST(MoreTransforms, DeobfuscationFindsTheirNames) {
  const auto hidden = [](std::string_view language, std::string_view code) {
    return obfuscate(code, language, 1, Random(0)).code;
  };
  EXPECT_EQ(hidden("rust", "fn f(a: u8) -> u8 { g(a) }"), "fn FUNC_0(VAR_0: u8) -> u8 { g(VAR_0) }");
  EXPECT_EQ(hidden("csharp", "class A { int F(int a) => a; }"), "class CLASS_0 { int FUNC_0(int VAR_0) => VAR_0; }");
  EXPECT_EQ(hidden("ruby", "def f(a) = g(a)"), "def FUNC_0(VAR_0) = g(VAR_0)");
  EXPECT_EQ(hidden("php", "public function f($a) { g($a); }"), "public function FUNC_0($VAR_0) { g($VAR_0); }");
  EXPECT_EQ(find_function_name("public function f($a) {}", "php"), "f");
}

}  // namespace
}  // namespace cognate::augment::more_languages
