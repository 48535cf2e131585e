#include "syntax/functions.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace cognate::syntax {
namespace {

std::vector<std::string> functions_of(std::string_view source, const char* file = "a.js") {
  const Tree tree = std::get<Tree>(parse_for_functions(source, *language_of_file(file)));
  std::vector<std::string> found;
  for (const Function& function : extract_functions(tree)) {
    found.push_back(std::to_string(function.line) + ":" + std::string(function.name));
  }
  return found;
}

ParseFailure failure_of(std::string_view source) {
  return std::get<ParseFailure>(Tree::parse_file(source, default_language()));
}

TEST(Functions, FindsEveryFormWithItsNameAndLine) {
  EXPECT_THAT(functions_of("function a() {}\n"
                           "const b = (x) => x.map(y => y);\n"
                           "class K { c() {} static d = () => 1; }\n"
                           "exports.e = function* () { run(function () {\n"
                           "  function f() {} }); };\n"
                           "x = { g: async function () {} };"),
              testing::ElementsAre("1:a", "2:b", "3:c", "3:d", "4:e", "4:", "5:f", "6:g"));
}

TEST(Functions, AreFoundInEveryLanguage) {
  using testing::ElementsAre;
  EXPECT_THAT(functions_of("declare function d(): void;\nclass K { a<T>(x: T) {}\n b = (): void => {} }", "a.ts"),
              ElementsAre("2:a", "3:b"));
  EXPECT_THAT(functions_of("const A = () => <b>x</b>;", "a.tsx"), ElementsAre("1:A"));
  EXPECT_THAT(functions_of("class K:\n  @d\n  async def a(self):\n    def b(): pass\nc = lambda: 0\n", "a.py"),
              ElementsAre("3:a", "4:b"));
  EXPECT_THAT(functions_of("abstract class K { K() {}\n abstract int b();\n int a() { return 0; } }", "K.java"),
              ElementsAre("1:K", "3:a"));
  EXPECT_THAT(functions_of("package p\nfunc a() {}\nfunc (k K) b() {}\n", "a.go"), ElementsAre("2:a", "3:b"));
  EXPECT_THAT(functions_of("int d();\nchar *a(int class) {}\nint (*b(void))(int) {}", "a.c"),
              ElementsAre("2:a", "3:b"));
  EXPECT_THAT(functions_of("struct K { K() = default;\n int& a() {} };\ntemplate <class T> void K::b() {}", "a.h"),
              ElementsAre("2:a", "3:b"));
}

TEST(Functions, AreRecoveredAroundMacros) {
  EXPECT_THAT(functions_of("int a() { return 0; }\nint b() { EACH(int, x) y = ; }\nint c() { return 1; }\n", "a.c"),
              testing::ElementsAre("1:a", "3:c"));
}

TEST(Functions, AreRecoveredAroundBytesThatAreNoToken) {
  EXPECT_THAT(functions_of("int a() { return 0; }\n\x01 @ `\nint b() { return 1; }\n", "a.c"),
              testing::Contains("1:a"));
}

TEST(Tree, GuessesTheLanguageOfCodeThatNamesNone) {
  const auto guess = [](const char* code) { return std::get<Tree>(Tree::parse_any(code)).language().name; };
  EXPECT_EQ(guess("function f(a) { printf(a); }"), "javascript");
  EXPECT_EQ(guess("function f(a: number) { return a; }"), "typescript");
  EXPECT_EQ(guess("def f(a):\n  return a"), "python");
  EXPECT_EQ(guess("public int f(int a) { return a; }"), "java");
  EXPECT_EQ(guess("func f(a int) int { return a }"), "go");
  EXPECT_EQ(guess("int f(int a) { return a; }"), "cpp");
}

TEST(Functions, NestingCannotMultiplyTheCorpus) {
  std::string source;
  for (int i = 0; i < 100; ++i) source = "function f() {" + source.append("}");
  EXPECT_EQ(std::ssize(functions_of(source)), kMaxFunctionNesting);
}

TEST(Tree, ParsesFragmentsThatAreNoProgram) {
  for (const char* code :
       {"function (a) { return a; }", "get size() { return 1; }", "static async *#f() {}", "a: () => 1"}) {
    EXPECT_TRUE(std::holds_alternative<Tree>(Tree::parse_fragment(code, default_language()))) << code;
  }
}

TEST(Tree, AFragmentMayNotCloseItsWrapper) {
  EXPECT_TRUE(std::holds_alternative<ParseFailure>(Tree::parse_fragment("a() {} }); b({", default_language())));
}

TEST(Tree, SaysWhereAndWhyItRefuses) {
  EXPECT_EQ(failure_of("let a = 1;\nlet b = 2;\nlet c = (;\n").line, 3);
  EXPECT_EQ(failure_of(std::string(100'000, '[') + std::string(100'000, ']')).reason, "nested over 2000 deep");
  EXPECT_EQ(failure_of(std::string(kMaxSourceBytes + 1, ' ')).reason, "over 8 MiB");
  Random random(0);
  std::string noise(1 << 20, ' ');
  for (char& byte : noise) byte = static_cast<char>(random.next());
  EXPECT_THAT(failure_of(noise).reason, testing::HasSubstr("not valid javascript"));
  EXPECT_THAT(functions_of("function after() {}"), testing::ElementsAre("1:after"));
}

}  // namespace
}  // namespace cognate::syntax
