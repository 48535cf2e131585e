#include <gmock/gmock.h>

#include "base/files.h"
#include "syntax/outline/outline.h"

namespace cognate::syntax {
namespace {

/// `marked` is the code, with «» around what must go. The result must be the same if the language is guessed.
void expect_removed(const char* language, std::string_view description, const std::string& marked) {
  std::string code = marked;
  std::string rest = marked;
  constexpr std::string_view kOpen = "«";
  constexpr std::string_view kClose = "»";
  while (code.find(kOpen) != std::string::npos) {
    code.erase(code.find(kOpen), kOpen.size());
    code.erase(code.find(kClose), kClose.size());
    rest.erase(rest.find(kOpen), rest.find(kClose) + kClose.size() - rest.find(kOpen));
  }
  EXPECT_EQ(without_description(code, language_named(language), description), rest);
  EXPECT_EQ(without_description(code, nullptr, description), rest);
}

TEST(Description, GoesHoweverItIsWritten) {
  expect_removed("python", "Adds one.", "def f(a): «\"Adds one.\"»; return a + 1");
  expect_removed("python", "Total", "def total(a):\n  «'''total'''»\n  return a");
  expect_removed("python", "返回两个数的和", "def f(a):\n  «\"\"\"返回两个数的和。\n\n  参数\"\"\"»\n  return a");
  expect_removed("python", "Splits at\ttabs, café",
                 "def f(a):\n  «\"\"\"Splits at\\ttabs, caf\\u00e9\"\"\"»\n  return a");
  expect_removed("java", "Returns x or null", "«/** Returns {@code x}\n * or <b>null</b>. */\n»int f() { return x; }");
  expect_removed("javascript", "СЧИТАЕТ сумму", "function f(a) { «/* считает Сумму */»return a; }");
  expect_removed("go", "Open opens the file for reading.",
                 "func Open() {\n«\t// Open opens the\n\t// file for reading.\n»\tg() // Other.\n}");
  expect_removed("cpp", "Frees it", "void f() {\n  g();«  // frees it»\n}");
  expect_removed("python", "Reads the file. Then it parses all lines.",
                 "def f():\n«  # Reads the file.\n»  g()\n«  # Then it parses all lines.\n»  h()");
}

TEST(Description, LeavesCodeAndStringsInUse) {
  expect_removed("javascript", "get name", "get name() {\n  return this.n;\n}");
  expect_removed("javascript", "not found", "function f() {\n  throw Error('// not found');\n}");
  expect_removed("python", "select all rows",
                 "def f():\n  q = \"\"\"select all rows\"\"\"\n  return g(q, '# select all rows')");
  expect_removed("python", "select all rows",
                 "def f(:\n  q = \"\"\"select all rows\"\"\"\n  g(\n'''select all rows''')");
  expect_removed("python", "a", "def f():\n  # Takes all.\n  pass");
}

TEST(Description, GoesFromCodeThatDoesNotParse) {
  expect_removed("python", "Adds one", "    def f(self):\n        «'''Adds one'''»\n        %time g(");
  expect_removed("python", "Adds one", "def f ( a ) : «\"\"\"Adds one\"\"\"» b = a + 1 return b");
  expect_removed("java", "Adds one", "int f(int a) { // «Adds one» return a + 1; }");
  expect_removed("java", "Adds one", "«/** Adds one. */ »int f(int a) { return a +; ");
  expect_removed("lua", "Adds one", "function f(a)\n«  -- Adds one\n»  return a + 1\nend");
}

/// The scores of released models depend on this.
TEST(Description, AnOrdinaryDocstringGoesAsInTheFirstRelease) {
  expect_removed("python", "Adds one.", "def f(a):\n  '«Adds one».'\n  return a + 1");
  expect_removed("python", "Adds one.", "def f(a):\n  r«'''Adds one.\n\n  More.'''»\n  return a + 1");
  int documented = 0;
  for (const fs::path& file : fs::directory_iterator("benchmarks")) {
    if (file.extension() != ".py") continue;
    const Language* python = language_of_file(file);
    const auto found = std::get<Outline>(outline(read_file(file, kMaxSourceBytes), *python));
    for (const OutlinedFunction& function : found.functions) {
      if (function.doc.empty() || !function.header.empty()) continue;
      std::string expected = function.code;
      const size_t open = expected.find(R"(""")");
      expected.erase(open, expected.find(R"(""")", open + 3) + 3 - open);
      EXPECT_EQ(without_description(function.code, python, function.doc.substr(0, function.doc.find("\n\n"))),
                expected);
      ++documented;
    }
  }
  EXPECT_GT(documented, 20);
}

}  // namespace
}  // namespace cognate::syntax
