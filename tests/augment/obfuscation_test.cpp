#include "augment/obfuscation.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <ranges>

namespace cognate::augment {
namespace {

constexpr std::string_view kStack =
    "import os\nclass Stack:\n    def push(self, item):\n        size = len(os.sep + 'item')\n"
    "        return self.push(item=size)\n";

TEST(Obfuscation, ReplacesEveryDeclaredNameEverywhere) {
  EXPECT_EQ(obfuscate(kStack, "python", 1, Random(0)).code,
            "import os\nclass CLASS_0:\n    def FUNC_0(self, VAR_0):\n        VAR_1 = len(os.sep + 'item')\n"
            "        return self.FUNC_0(VAR_0=VAR_1)\n");
  EXPECT_EQ(obfuscate("int add(int a) { return a + other; }", "java", 1, Random(0)).code,
            "int FUNC_0(int VAR_0) { return VAR_0 + other; }");
  EXPECT_EQ(obfuscate("class A { go(VAR_0) { let b = new A(); } }", "javascript", 1, Random(0)).code,
            "class CLASS_0 { FUNC_0(VAR_1) { let VAR_2 = new CLASS_0(); } }");
  EXPECT_EQ(obfuscate("let a; /* a */ a++; // a", "javascript", 1, Random(0)).code, "let VAR_0;  VAR_0++; ");
  EXPECT_THAT(obfuscate("def (:", "python", 1, Random(0)).names, testing::IsEmpty());
}

TEST(Obfuscation, HidesAboutHalfAndAtLeastOneAndCanBeUndone) {
  size_t hidden = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    EXPECT_EQ(obfuscate(kStack, "python", 0, Random(seed)).names.size(), 1);
    auto [code, names, uses] = obfuscate(kStack, "python", 0.5, Random(seed));
    hidden += names.size();
    std::string by_uses = code;
    for (const auto& [name, start] : uses | std::views::reverse)
      by_uses.replace(start, names[name].placeholder.size(), names[name].original);
    EXPECT_EQ(by_uses, kStack);
    for (const auto& [placeholder, name] : names) {
      for (size_t at = 0; (at = code.find(placeholder)) != std::string::npos;)
        code.replace(at, placeholder.size(), name);
    }
    EXPECT_EQ(code, kStack);
  }
  EXPECT_NEAR(static_cast<double>(hidden) / 400, 2 + 1.0 / 16, 0.15);
}

TEST(Obfuscation, FindsThePlaceholdersThatAreNames) {
  const Obfuscation found = find_placeholders("/* VAR_7 */let VAR_1 = f('CLASS_3', `${FUNC_0}`, VAR_1);", "javascript");
  EXPECT_EQ(found.code, "let VAR_1 = f('CLASS_3', `${FUNC_0}`, VAR_1);");
  using testing::FieldsAre;
  EXPECT_THAT(found.names, testing::ElementsAre(FieldsAre("VAR_1", "VAR_1"), FieldsAre("FUNC_0", "FUNC_0")));
  EXPECT_THAT(found.uses, testing::ElementsAre(FieldsAre(0, 4), FieldsAre(1, 28), FieldsAre(0, 38)));
  EXPECT_EQ(find_placeholders("<?php function f($VAR_0) { return $VAR_0; }", "php").uses.size(), 2);
  EXPECT_THAT(find_placeholders("def (: VAR_2 VAR_x", "python").uses, testing::ElementsAre(FieldsAre(0, 7)));
}

TEST(Obfuscation, FindsWhatItHidInEveryLanguage) {
  const std::vector<std::pair<std::string, std::string>> programs{
      {"javascript", "function f(a) { return/**/a + 'VAR_9'; }"},
      {"typescript", "function f(a: string) { return a + 'VAR_9'; }"},
      {"python", "def f(a):\n    return f'{a} VAR_9'\n"},
      {"java", R"(int f(int a) { return g(a, "VAR_9"); })"},
      {"go", "func f(a int) int { return g(a, \"VAR_9\", `VAR_8`) }"},
      {"c", R"(int f(int/**/a) { return g(a, "VAR_9"); })"},
      {"cpp", R"(int f(int a) { return g(a, "VAR_9"); })"},
      {"rust", R"(fn f(a: i32) -> i32 { g(a, "VAR_9") })"},
      {"csharp", R"(int F(int a) { return G(a, "VAR_9"); })"},
      {"ruby", "def total\n  a = 0\n  g(a, 'VAR_9')\nend"},
      {"php", "<?php function f($a) { return g($a, 'VAR_9'); }"},
  };
  for (const auto& [language, code] : programs) {
    const Obfuscation hidden = obfuscate(code, language, 1, Random(0));
    const Obfuscation found = find_placeholders(hidden.code, language);
    EXPECT_EQ(found.code, hidden.code);
    EXPECT_GE(found.uses.size(), 2) << hidden.code;
    EXPECT_TRUE(std::ranges::equal(found.uses, hidden.uses, {}, &Obfuscation::Use::start, &Obfuscation::Use::start))
        << hidden.code;
  }
  EXPECT_EQ(find_placeholders("#define FUNC_0(VAR_0) (VAR_0 + VAR_1)\n", "c").uses.size(), 4);
}

TEST(Obfuscation, FindsAndHidesAFunctionsOwnName) {
  EXPECT_EQ(find_function_name("def load ( self ) : if a : b", ""), "load");
  EXPECT_EQ(find_function_name("public int size ( ) { return 1 ; }", ""), "size");
  EXPECT_EQ(find_function_name("function (a) { function b() {} }", "javascript"), "");
  EXPECT_EQ(without_name("def empty?() empty end", "empty?"), "def x() empty end");
  EXPECT_EQ(without_name("function get(getter) { return map.get(get(1), this.get); }", "get"),
            "function x(getter) { return map.get(x(1), this.x); }");
}

}  // namespace
}  // namespace cognate::augment
