// Weights, duplicates and held-out splits.

#include <set>

#include "data/data_options.h"
#include "support/corpus.h"

namespace cognate::data {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Mix : public Corpus {
 protected:
  /// The distinct values of a field on the training side and on the held-out side, which must share none.
  std::pair<size_t, size_t> sides(const DataOptions& options, std::string_view field) {
    std::set<std::string> kept;
    for (CorpusReader reader = options.read_training_corpus(); const auto record = reader.next();) {
      kept.emplace(record->text(field));
    }
    std::set<std::string> held;
    for (const std::string& value : column(options.read_held_out(100'000), field)) {
      EXPECT_FALSE(kept.contains(value)) << value;
      held.insert(value);
    }
    return {kept.size(), held.size()};
  }
};

TEST_F(Mix, KeepsEachInputWithinOneExampleOfItsShare) {
  const std::vector<std::string> inputs{scratch.write("a.jsonl", numbered_rows(300, 'a')),
                                        scratch.write("b.jsonl", numbered_rows(7, 'b') + "broken\n")};
  const std::vector<std::string> mixed = column(records(inputs, {.weights = {3, 1}}), "code");
  EXPECT_EQ(mixed.size(), 400U);
  EXPECT_EQ(broken, 1);
  int from_a = 0;
  int from_b = 0;
  for (const std::string& code : mixed) {
    EXPECT_EQ(code, code[0] == 'a' ? fmt::format("a({})", from_a++) : fmt::format("b({})", from_b++ % 7));
    EXPECT_NEAR(from_a, 0.75 * (from_a + from_b), 1);
  }
  EXPECT_EQ(records({inputs[0], inputs[0]}, {.weights = {1, 1}}).size(), 600U);
  EXPECT_NE(CorpusReader(inputs, {.weights = {3, 1}}).stamp(), CorpusReader(inputs, {.weights = {2, 1}}).stamp());
}

TEST_F(Mix, DropsDuplicatesAcrossInputs) {
  const std::vector<std::string> inputs{
      scratch.write("a.jsonl", "[\"a  b\"]\n{\"code\": \" a\\n\\tb\\n\"}\n[\"ab\"]\n[\"x\", \"y\"]\n"),
      scratch.write("b.jsonl", "[\"y\", \"x\"]\n[\"y\"]\n")};
  EXPECT_THAT(column(records(inputs, {.drop_duplicates = true}), "variants"), ElementsAre("a  b", "ab", "x", "y"));
  // Enough for the table to grow twice.
  const fs::path twice = scratch.write("twice.jsonl", numbered_rows(10'000) + numbered_rows(10'001));
  EXPECT_EQ(programs(twice, {.drop_duplicates = true}).size(), 10'001U);
}

TEST_F(Mix, RepeatsForAWeightAreNotDuplicates) {
  const std::string large = scratch.write("a.jsonl", numbered_rows(50, 'a'));
  const std::string small =
      scratch.write("b.jsonl", numbered_rows(1, 'b') + numbered_rows(2, 'b') + numbered_rows(1, 'a'));
  const ReadOptions options{.drop_duplicates = true, .weights = {1, 1}};
  const std::vector<std::string> mixed = column(records({large, small}, options), "code");
  EXPECT_EQ(std::ranges::count(mixed, "a(0)"), 1);
  EXPECT_NEAR(std::ranges::count(mixed, "b(0)"), 25, 1);
  EXPECT_NEAR(std::ranges::count(mixed, "b(1)"), 25, 1);
  const std::string copy = scratch.write("copy.jsonl", numbered_rows(1, 'a'));
  EXPECT_THAT(test::refusal([&] { records({large, copy}, options); }), HasSubstr("copy.jsonl: no example is left"));
}

TEST_F(Mix, HoldsOutRowsByFileOrRepository) {
  std::string text;
  for (int i = 0; i < 1000; ++i) {
    text += fmt::format(R"j({{"repo": "r{}", "path": "p{}", "code": "f({})"}})j", i % 50, i % 200, i) + "\n";
  }
  DataOptions options;
  options.train = {scratch.write("a.jsonl", text)};
  options.valid_fraction = 0.3;
  const auto [kept_files, held_files] = sides(options, "path");
  EXPECT_EQ(kept_files + held_files, 200U);
  EXPECT_NEAR(held_files, 60, 20);
  options.split_by = "repository";
  const auto [kept, held] = sides(options, "repository");
  EXPECT_EQ(kept + held, 50U);
  EXPECT_NEAR(held, 15, 10);
  options.train = {scratch.write("b.jsonl", numbered_rows(5))};
  EXPECT_THAT(test::refusal([&] { sides(options, "code"); }), HasSubstr("b.jsonl:1: the row names no repository"));
}

TEST_F(Mix, HoldsOutTheRepositoriesOfATree) {
  for (int i = 0; i < 60; ++i) {
    // Half are plain folders at the top, and half are clones under one owner.
    const std::string repository = fmt::format("{}r{}", i % 2 == 0 ? "" : "owner/", i);
    if (i % 2 != 0) scratch.write(repository + "/.git/HEAD", "");
    for (const char* file : {"/a.js", "/lib/b.js", "/test/c.js"}) {
      scratch.write(repository + file, fmt::format("function r{}() {{ '{}' }}", i, file));
    }
  }
  DataOptions options;
  options.train = {scratch.path()};
  options.valid_fraction = 0.3;
  options.split_by = "repository";
  const auto [kept, held] = sides(options, "name");
  EXPECT_EQ(kept + held, 60U);
  EXPECT_NEAR(held, 18, 10);
}

TEST_F(Mix, NoDuplicateIsOnBothSides) {
  for (int i = 0; i < 120; ++i) {
    scratch.write(fmt::format("{}/{}.js", i < 100 ? "a" : "b", i),
                  fmt::format("function own{}() {{}}\nfunction shared{}() {{}}", i, i % 30));
  }
  for (const bool weighted : {false, true}) {
    DataOptions options;
    options.train = {scratch.path() / "a", scratch.path() / "b"};
    if (weighted) options.weights = {1, 2};
    options.shuffle = weighted;
    options.valid_fraction = 0.3;
    options.drop_duplicates = true;
    const auto [kept, held] = sides(options, "code");
    EXPECT_EQ(kept + held, 150U);
    EXPECT_GT(held, 20U);
  }
}

}  // namespace
}  // namespace cognate::data
