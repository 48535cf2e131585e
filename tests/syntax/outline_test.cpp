#include "syntax/outline/outline.h"

#include <gmock/gmock.h>

#include "base/files.h"
#include "base/random.h"
#include "syntax/comment_runs.h"
#include "syntax/functions.h"
#include "syntax/outline/components.h"

namespace cognate::syntax {
namespace {

Outline outlined(std::string_view source, const fs::path& file) {
  return std::get<Outline>(outline(source, *language_of_file(file)));
}

/// "2-4:A.f 5-5:g": the lines and the qualified name of each function.
std::string places_in(std::string_view source, const char* file) {
  std::string places;
  for (const OutlinedFunction& function : outlined(source, file).functions) {
    const auto last = function.line + std::ranges::count(function.code, '\n');
    places += (places.empty() ? "" : " ") + std::to_string(function.line) + "-" + std::to_string(last) + ":";
    places += function.qualified_name;
  }
  return places;
}

/// No grammar takes this at the end of a file.
constexpr std::string_view kBadEnding = "\n) ) ]\n";

/// All that is known of the last function, which must not depend on whether the file parses.
std::vector<std::string> last_described(const std::string& source, const char* file) {
  const auto describe = [&](const std::string& text) {
    const OutlinedFunction last = outlined(text, file).functions.back();
    std::vector<std::string> parts{last.qualified_name, last.owner, last.doc, last.header};
    parts.insert(parts.end(), last.decorators.begin(), last.decorators.end());
    return parts;
  };
  EXPECT_EQ(describe(source), describe(source + std::string(kBadEnding)));
  return describe(source);
}

TEST(Outline, DescribesPython) {
  using testing::ElementsAre;
  EXPECT_THAT(
      last_described("class A:\n class B:\n  @c.d(1)\n  @e\n  def f(self):\n   '''One\\tline.\n\n   Two.\n   '''\n",
                     "a.py"),
      ElementsAre("A.B.f", "B", "One\tline.\n\nTwo.", "@c.d(1)\n  @e\n  ", "@c.d(1)", "@e"));
  EXPECT_THAT(last_described("x = 1  # Of x.\n# Of f,\n# truly.\ndef f(): pass", "a.py"),
              ElementsAre("f", "", "Of f,\ntruly.", "# Of f,\n# truly.\n"));
  EXPECT_THAT(last_described("class A:\n def f(self):\n  # Apart.\n\n  def g(): r'\\d'", "a.py"),
              ElementsAre("A.f.g", "", "\\d", ""));
}

TEST(Outline, DescribesScripts) {
  using testing::ElementsAre;
  EXPECT_THAT(last_described("a();\n/**\n * Adds.\n * @param b x\n */\nexport const f = (b) => b;", "a.js"),
              ElementsAre("f", "", "Adds.\n@param b x", "/**\n * Adds.\n * @param b x\n */\nexport const f = "));
  EXPECT_THAT(last_described("namespace N { class K {\n/** Gets. */\n@Get('/')\nasync m() {} } }", "a.ts"),
              ElementsAre("N.K.m", "K", "Gets.", "/** Gets. */\n@Get('/')\n", "@Get('/')"));
  EXPECT_THAT(last_described("// eslint-disable-next-line\nQueue.prototype.pop = function () {};", "a.js"),
              ElementsAre("Queue.pop", "Queue", "", ""));
  EXPECT_THAT(last_described("const api = {\n  // Lists.\n  list: () => [] };", "a.js"),
              ElementsAre("api.list", "api", "Lists.", "// Lists.\n  list: "));
}

TEST(Outline, DescribesStaticLanguages) {
  using testing::ElementsAre;
  EXPECT_THAT(
      last_described("class A { enum B { X;\n/** Says {@code x}. */\n@Override public String f() { return x; } } }",
                     "A.java"),
      ElementsAre("A.B.f", "B", "Says {@code x}.", "/** Says {@code x}. */\n", "@Override"));
  EXPECT_THAT(last_described("package p\n// Pop takes one.\n//\n//go:noinline\nfunc (s *Stack[T]) Pop() {}\n", "a.go"),
              ElementsAre("Stack.Pop", "Stack", "Pop takes one.", "// Pop takes one.\n//\n//go:noinline\n"));
  EXPECT_THAT(last_described(
                  "namespace n {\n/// Counts.\ntemplate <class T>\n[[nodiscard]] int A<T>::f() { return 1; } }", "a.h"),
              ElementsAre("n::A::f", "A", "Counts.", "/// Counts.\ntemplate <class T>\n", "[[nodiscard]]"));
  EXPECT_THAT(last_described("/* Licence. */\n\nnamespace a::b { void f() {} }", "a.cpp"),
              ElementsAre("a::b::f", "", "", ""));
}

TEST(Outline, SeesThroughMacros) {
  EXPECT_EQ(places_in("class DLL_PUBLIC Pool final : public Base<int> {\n Q_OBJECT\n public:\n"
                      " Pool() : a_{1}, b_(2) {}\n ~Pool() NOEXCEPT {}\n int size() const LOCKS(mu_) { return 1; }\n"
                      " bool operator<(Pool o) { return 0; }\n};",
                      "a.h"),
            "4-4:Pool::Pool 5-5:Pool::~Pool 6-6:Pool::size 7-7:Pool::operator<");
  EXPECT_EQ(places_in("LIB_BEGIN_NAMESPACE\n\nLIB_INLINE void log::flush()\n{\n TRY { go(); } CATCH_ALL\n}\n"
                      "API(int) open(char *p) { EACH(x, p) { use(x); } }\nLIB_END_NAMESPACE",
                      "a.cpp"),
            "3-6:log::flush 7-7:open");
  EXPECT_EQ(
      places_in("local int\nadd(a, b)\n int a; char FAR *b;\n{\n return a;\n}\nint (*pick(void))(int) { $ @; }", "a.c"),
      "1-6:add 7-7:pick");
}

TEST(Outline, FollowsOneBranchOfUnbalancedConditionals) {
  EXPECT_EQ(places_in("int f(int a) {\n#ifdef X\n if (a) {\n#else\n if (!a) {\n#endif\n g(); }\n}\n"
                      "#if 0\nit's gone {\n#elif Y\nint g() { return 1; }\n#else\nint g() { return 2; }\n#endif\n",
                      "a.c"),
            "1-8:f 12-12:g 14-14:g");
  EXPECT_EQ(places_in("#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f(void);\nstatic int g(void) { return 1; }\n"
                      "#ifdef __cplusplus\n}\n#endif\n",
                      "a.h"),
            "5-5:g");
}

TEST(Outline, ReadsSyntaxThatTheGrammarsLack) {
  EXPECT_EQ(
      places_in(
          "type F = (a: string) => void;\nclass A {\n cb: ?(x: T) => T;\n m<T>(a: ?T): {| b: T |} { return a; }\n}\n"
          "const g = (h: () => number): number => h();",
          "a.js"),
      "4-4:A.m 6-6:g");
  EXPECT_EQ(
      places_in("const A = () => <p>Q & A, isn't it :)</p>;\nfunction B() {\n return <a href=\"?a&b\">http://c</a>;\n}",
                "a.jsx"),
      "1-1:A 2-4:B");
  EXPECT_EQ(
      places_in("export type * as t from 'a';\nclass Box<in out T> {\n get(): import('b').C<T> { return /[}]/; }\n}",
                "a.ts"),
      "3-3:Box.get");
  EXPECT_EQ(places_in("record R(int a) {\n R { a++; }\n void f(String @A ... b) { new T() {\n  void g() {} }; }\n}",
                      "R.java"),
            "2-2:R.R 3-4:R.f 4-4:R.f.g");
  EXPECT_EQ(
      places_in("package p\nfunc a() *int {\n return new(1 + 2)\n}\nfunc (T) b() struct{} { return `}` }\n", "a.go"),
      "2-4:a 5-5:T.b");
  EXPECT_EQ(
      places_in(
          "%load_ext x\n!echo it's (\ndef f[T = int](a):\n  b = !ls\n  %time g(a)\n  return b\nf?\ndef h(): f'{1:=^9}'",
          "a.py"),
      "3-6:f 8-8:h");
}

TEST(Outline, EndsSwallowedFunctionsByTheirIndentation) {
  EXPECT_THAT(places_in("impl A {\n  fn a() {\n    g(([;\n  }\n  pub fn b<T>(x: T) {\n    h(x);\n  }\n}\n", "a.rs"),
              testing::MatchesRegex("2-4:.*a 5-7:.*b"));
}

TEST(Outline, CountsWhatItLeavesOut) {
  using testing::Pair;
  const Outline cut = outlined("class A {\n  void a() {\n    if (x) {\n  }\n  void b() {}\n  void c() {\n", "A.java");
  EXPECT_EQ(cut.functions.size(), 2);
  EXPECT_THAT(cut.left_out, testing::ElementsAre(Pair("unclosed function", 1)));
  std::string nested = "g(x => x);";
  for (int i = 0; i < kMaxFunctionNesting + 3; ++i) nested = "function f() {" + nested.append("}");
  EXPECT_THAT(outlined(nested + "function h() { g(y => y); }", "a.js").left_out,
              testing::ElementsAre(Pair("deeply nested function", 4), Pair("one-line callback", 1)));
  EXPECT_EQ(std::get<ParseFailure>(outline(std::string(kMaxSourceBytes + 1, ' '), default_language())).reason,
            "over 8 MiB");
}

TEST(Outline, MakesNoFunctionsOfGarbage) {
  Random random(0);
  std::string noise(1 << 14, ' ');
  for (char& byte : noise) byte = static_cast<char>(random.next());
  const std::string prose = "The function (see above) is a def of {sorts}, and func is short for it (maybe) {or not}.";
  for (const char* file : {"a.js", "a.ts", "a.py", "a.go", "a.c", "a.cpp", "A.java"}) {
    EXPECT_EQ(places_in(noise, file), "") << file;
    EXPECT_EQ(places_in(prose, file), "") << file;
  }
}

/// The tree is the judge of the scan, and of a file that parses the outline has all that `extract_functions` gives.
TEST(Outline, OfTheProjectsOwnSourceDoesNotDependOnErrors) {
  int compared = 0;
  for (const char* folder : {"src/syntax", "src/data", "benchmarks", "data/source"}) {
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
      const Language* language = language_of_file(file);
      if (language == nullptr || language->lexis == Lexis::kUnknown) continue;
      const std::string source = read_file(file, kMaxSourceBytes);
      const auto parsed = Tree::parse_file(source, *language);
      if (!std::holds_alternative<Tree>(parsed)) continue;
      for (const Outline& found : {outlined(source, file), outlined(source + std::string(kBadEnding), file)}) {
        for (const Function& function : extract_functions(std::get<Tree>(parsed))) {
          const auto is_same = [&](const OutlinedFunction& one) {
            return one.code == function.code && one.name == function.name && one.line == function.line;
          };
          EXPECT_TRUE(std::ranges::any_of(found.functions, is_same)) << file << ":" << function.line;
          ++compared;
        }
      }
    }
  }
  EXPECT_GT(compared, 1000);
}

TEST(CommentRuns, ReachTheParserAsOneCommentAndTheTreeAsMany) {
  constexpr int kComments = 10'000;
  for (const auto& [name, start, comment, end] :
       {std::array{"python", "def f():\n  a = 1\n", "  # c\n\n", "  return a"},
        std::array{"js", "function f() { a\n", "/* c */\n", ".b }"}}) {
    std::string source = start;
    for (int i = 0; i < kComments; ++i) source += comment;
    source += end;
    std::string shown = source;
    EXPECT_EQ(join_comment_runs(shown, *language_named(name)).size(), 1);
    EXPECT_LT(std::ranges::count(shown, '\n'), 5);
    const Tree tree = std::get<Tree>(Tree::parse_file(source, *language_named(name)));
    int found = 0;
    for (NodeId node = 0; node < tree.size(); ++node)
      found += tree.has(node, kComment) && tree.text(node).size() < 8 ? 1 : 0;
    EXPECT_EQ(found, kComments);
    EXPECT_EQ(extract_functions(tree).at(0).code, source);
  }
}

TEST(CommentRuns, AreNotMadeOfText) {
  std::string source = "x = <p>\n";
  for (size_t i = 0; i < 2 * kShortestJoinedRun; ++i) source += "// {a}\n";
  const Tree tree = std::get<Tree>(Tree::parse_file(source + "</p>", default_language()));
  size_t names = 0;
  for (NodeId node = 0; node < tree.size(); ++node) names += tree.has(node, kName) && tree.text(node) == "a" ? 1 : 0;
  EXPECT_EQ(names, 2 * kShortestJoinedRun);
}

TEST(Components, GiveTheirScriptsWithLanguageAndLine) {
  std::vector<std::string> found;
  for (const Script& script : scripts_of_component(
           "<!-- <script>gone()</script> -->\n<script context=\"module\">a()</script>\n"
           "<template><p title=\"<script>\" :x=\"a > b\">{{ '<script>' }} 1 < 2</p></template>\n"
           "<script setup\n generic=\"T extends Foo<X>\" lang='ts'>\nb('<!--')\n</script>\n<script src=\"c.js\" />\n"
           "<script type=\"application/ld+json\">{}</script><style>/* <script> */</style><SCRIPT "
           "lang=tsx>d()</SCRIPT>")) {
    found.push_back(std::to_string(script.first_line) + " " + std::string(script.language->name) + " " + script.text);
  }
  EXPECT_THAT(found, testing::ElementsAre("2 javascript a()", "5 typescript \nb('<!--')\n", "9 tsx d()"));
}

}  // namespace
}  // namespace cognate::syntax
