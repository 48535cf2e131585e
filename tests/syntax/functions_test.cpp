#include "syntax/functions.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace cognate::syntax {
namespace {

std::vector<std::string> functions_of(std::string_view source) {
  const Tree tree = std::get<Tree>(Tree::parse_file(source, default_language()));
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
