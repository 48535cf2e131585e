// Source trees, globs and the rows of public data sets. test_corpora.py compares .gitignore with git.

#include "support/corpus.h"

namespace cognate::data {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

class SourceTree : public Corpus {
 protected:
  void add(std::initializer_list<std::string> paths) {
    for (const std::string& path : paths) scratch.write(path, "function f() {}");
  }
  std::vector<std::string> files(const std::string& input, const ReadOptions& options = {}) {
    std::vector<std::string> found;
    for (const Record& record : records({(scratch.path() / input).string()}, options)) {
      found.push_back(fs::path(record.file).lexically_relative(scratch.path()));
    }
    return found;
  }
  const std::string minified = "function m(){return[" + std::string(2000, '1') + "]}";
};

TEST_F(SourceTree, SkipsAndCountsWhatIsNotItsOwnSource) {
  add({"a.js", "b.min.js", "built.js", "out/c.js", "lib/node_modules/d.js", "env/e.js", "env/pyvenv.cfg"});
  scratch.write(".gitignore", "built.js\nout/");
  scratch.write("packed.js", minified);
  scratch.write("video.js", std::string(500, '\0'));
  fs::create_directory_symlink(scratch.path(), scratch.path() / "lib/loop");
  fs::create_symlink("self.js", scratch.path() / "self.js");
  EXPECT_THAT(files("", {.strict = true}), ElementsAre("a.js"));
  EXPECT_EQ(describe_skipped(list_input(scratch.path(), 0, {}).skipped),
            "1 broken link, 1 ignored file, 1 ignored folder, 1 linked folder, 2 vendored folders");
  EXPECT_THAT(files("", {.include = {.ignored = true}}), ElementsAre("a.js", "built.js", "out/c.js"));
  EXPECT_THAT(files("", {.include = {.vendored = true}}), ElementsAre("a.js", "env/e.js", "lib/node_modules/d.js"));
  EXPECT_THAT(files("", {.include = {.minified = true}}), ElementsAre("a.js", "b.min.js", "packed.js"));
  // What is named is read.
  for (const char* named : {"built.js", "packed.js", "out", "lib/node_modules"}) EXPECT_EQ(files(named).size(), 1U);
  EXPECT_THAT(refusal(scratch.path() / "video.js"), HasSubstr("binary"));
  EXPECT_THAT(refusal(scratch.path() / "lib"),
              AllOf(HasSubstr("1 vendored folder"), HasSubstr("data.include_vendored")));
}

TEST_F(SourceTree, ReadsAFolderThatIsMinifiedThroughout) {
  scratch.write("a.js", minified);
  scratch.write("b.js", minified);
  EXPECT_THAT(files(""), ElementsAre("a.js", "b.js"));
}

TEST_F(SourceTree, JudgesNamedFilesTogether) {
  const std::string flat = scratch.write("flat.js", "let a;");
  const std::string empty = scratch.write("empty.js", "");
  EXPECT_EQ(
      records({flat, empty, scratch.write("bad.js", "def f():"), scratch.write("a.js", "function f() {}")}).size(), 1U);
  EXPECT_EQ(broken, 0);
  EXPECT_THAT(test::refusal([&] { records({flat, empty}); }), HasSubstr("the corpus is empty"));
}

TEST_F(SourceTree, TakesTheDataOfAFolderWithAFewScripts) {
  scratch.write("get.sh", "curl x");
  scratch.write(".gitignore", "*.jsonl\nparts");
  scratch.write("parts/train.jsonl", numbered_rows(1));
  scratch.write("valid.jsonl", numbered_rows(99));
  scratch.write("licenses.pkl", "}.");
  EXPECT_EQ(files("").size(), 100U);
}

TEST_F(SourceTree, ExpandsGlobs) {
  add({"a.js", "b.mjs", "x/c.js", "x/y/d.js", "x/node_modules/e.js", "[z]/f.js", ".h/g.js", "x/.i.js"});
  scratch.write("rows/part-1", numbered_rows(1));
  scratch.write("rows/other", numbered_rows(1));
  fs::create_directory_symlink(scratch.path(), scratch.path() / "x/loop");
  EXPECT_THAT(files("*.js"), ElementsAre("a.js"));
  EXPECT_THAT(files("?.{js,mjs}"), ElementsAre("a.js", "b.mjs"));
  EXPECT_THAT(files("x/**/*.js"), ElementsAre("x/c.js", "x/y/d.js"));
  EXPECT_THAT(files("[w-x]/"), ElementsAre("x/c.js", "x/y/d.js"));
  EXPECT_THAT(files("x/*/a.js"), ElementsAre("x/loop/a.js"));
  EXPECT_THAT(files("[z]/*.js"), ElementsAre("[z]/f.js"));
  EXPECT_THAT(files("{.h,x}/*.js"), ElementsAre(".h/g.js", "x/c.js"));
  EXPECT_THAT(files("**/.*.js"), ElementsAre("x/.i.js"));
  EXPECT_THAT(files("rows/part-*"), ElementsAre("rows/part-1"));
  EXPECT_THAT(refusal(scratch.path() / "*.rb"), HasSubstr("the pattern matches no"));
  std::string braces;
  for (int i = 0; i < 40; ++i) braces += "{a,b}";
  EXPECT_THAT(refusal(scratch.path() / braces), HasSubstr("over 1000 patterns"));
}

TEST_F(SourceTree, CutsALanguageWithoutAGrammarAtBlankLines) {
  std::string body;
  for (int i = 0; i < 8; ++i) body += "  step\n";
  const std::string first = "def a\n" + body + "\n  more\nend";
  const std::string second = "def b\n" + body + "end";
  const auto found = records({scratch.write("a.ex", "\n" + first + "\n\n" + second + "\n")});
  EXPECT_THAT(column(found, "code"), ElementsAre(first, second));
  EXPECT_THAT(column(found, "language"), ElementsAre("elixir", "elixir"));
  EXPECT_EQ(found.back().line, 15);
}

TEST_F(Corpus, KeepsTheFieldsOfEachDataSet) {
  const auto fields = [&](const std::string& name, const std::string& row) {
    std::map<std::string, std::string> flat;
    const Record first = records({scratch.write(name, row)}).at(0);
    for (const auto& [field, values] : first.fields) flat[field] = values.at(0);
    return flat;
  };
  EXPECT_THAT(fields("a.jsonl", R"({"repo": "r", "path": "p", "func_name": "f", "language": "Ruby", "code": "a\nb",)"
                                R"( "code_tokens": ["a"], "docstring": "Does.", "docstring_tokens": ["Does"]})"),
              ElementsAre(Pair("code", "a\nb"), Pair("docstring", "Does."), Pair("language", "ruby"), Pair("name", "f"),
                          Pair("path", "p"), Pair("repository", "r")));
  EXPECT_THAT(
      fields("php_valid.jsonl", R"({"idx": 7, "code": "", "code_tokens": ["a", "b"], "docstring_tokens": ["c", "d"]})"),
      ElementsAre(Pair("code", "a b"), Pair("docstring", "c d"), Pair("index", "7"), Pair("language", "php")));
  EXPECT_THAT(
      fields("train.jsonl", R"({"label": "65", "index": "1", "code": "int main() {}"})"),
      ElementsAre(Pair("code", "int main() {}"), Pair("index", "1"), Pair("label", "65"), Pair("language", "cpp")));
  EXPECT_THAT(fields("javascript.001.json", R"({"repo_name": "r", "content": "let a;\nfunction f() {}"})"),
              ElementsAre(Pair("code", "function f() {}"), Pair("language", "javascript"), Pair("name", "f"),
                          Pair("repository", "r")));
  EXPECT_THAT(fields("c.jsonl", R"({"code": "a"})"), ElementsAre(Pair("code", "a")));
}

TEST_F(Corpus, TakesALabelledRowForCppOnlyIfItDefinesMainAsCDoes) {
  const auto language_of = [&](const std::string& code) {
    const std::string row = R"({"label": 1, "index": 1, "code": ")" + code + R"("})";
    return column(records({scratch.write("a.jsonl", row)}), "language").at(0);
  };
  for (const char* code : {"int main() {}", "void main (void) // a\\n{}", "main()\\n{ }"})
    EXPECT_EQ(language_of(code), "cpp");
  for (const char* code : {"def f(domain): pass", "def main(): pass\\nmain()", "function main() {}", "func main() {}",
                           "static void main(String[] a) {}"}) {
    EXPECT_EQ(language_of(code), "") << code;
  }
}

TEST_F(Corpus, GivesOneExampleForEachWholeRowOrFails) {
  const std::string text = R"({"content": "function a() {}\r\nfunction b() {}"})"
                           "\n"
                           R"({"content": "let a", "path": "a.min.js"})"
                           "\n";
  const ReadOptions options{.strict = true, .whole_rows = true};
  EXPECT_THAT(programs(scratch.write("a.jsonl", text), options),
              ElementsAre("function a() {}\r\nfunction b() {}", "let a"));
  const fs::path with_empty = scratch.write("b.jsonl", text + R"({"content": ""})");
  EXPECT_THAT(refusal(with_empty, options), HasSubstr("b.jsonl:3"));
  EXPECT_THAT(programs(with_empty, {.strict = true}), ElementsAre("function a() {}", "function b() {}"));
}

}  // namespace
}  // namespace cognate::data
