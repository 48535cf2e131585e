#include "data/loader.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "support/refusal.h"
#include "support/scratch.h"

namespace cognate::data {
namespace {

class Stream : public testing::Test {
 protected:
  void write_corpus(uint64_t count, char letter = 'f') {
    std::string text;
    for (uint64_t i = 0; i < count; ++i) text += fmt::format("[\"{}{}\"]\n", letter, i);
    corpus = scratch.write("rows.jsonl", text);
  }
  RecordStore open() const { return {CorpusReader({corpus.string()}, {}), cache}; }

  test::Scratch scratch;
  fs::path corpus;
  fs::path cache = scratch.path() / "cache";
};

TEST(Permute, IsAPermutationOfAnySize) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const auto size = *rc::gen::inRange<uint64_t>(1, 1100);
    std::set<uint64_t> values;
    for (uint64_t i = 0; i < size; ++i) values.insert(permute(i, size, Random(seed)));
    RC_ASSERT(values.size() == size && *values.rbegin() == size - 1);
  }));
}

TEST_F(Stream, EachEpochHoldsEachRecordOnceAndLaterOnesShuffleGlobally) {
  constexpr uint64_t kSize = 2 * ExampleOrder::kFirstWindow + 1234;
  write_corpus(kSize);
  const RecordStore store = open();
  const ExampleOrder order(store, 0, true);
  std::array<std::vector<uint64_t>, 3> epochs;
  for (uint64_t position = 0; position < 3 * kSize; ++position) {
    const auto [epoch, id] = order.at(position);
    ASSERT_EQ(epoch, position / kSize);
    epochs[epoch].push_back(id);
  }
  const auto highest_early = [](const auto& ids) { return *std::max_element(ids.begin(), ids.begin() + 1000); };
  EXPECT_LT(highest_early(epochs[0]), ExampleOrder::kFirstWindow);
  EXPECT_GT(highest_early(epochs[1]), 2 * ExampleOrder::kFirstWindow);
  EXPECT_TRUE(epochs[1] != epochs[2]);
  EXPECT_NE(ExampleOrder(store, 1, true).at(0).id, epochs[0][0]);
  for (const auto& ids : epochs) {
    const std::set distinct(ids.begin(), ids.end());
    EXPECT_TRUE(distinct.size() == kSize && *distinct.rbegin() == kSize - 1 && !std::ranges::is_sorted(ids));
  }
}

TEST_F(Stream, TheCacheIsReusedUntilTheCorpusChanges) {
  write_corpus(50);
  const auto read = [&] {
    const RecordStore store = open();
    const uint64_t count = store.wait_for(100);
    return std::pair(store.at(7).programs().front(), store.digest(count));
  };
  const auto first = read();
  EXPECT_EQ(first.first, "f7");
  const auto long_ago = fs::last_write_time(cache / "records") - std::chrono::hours(1);
  fs::last_write_time(cache / "records", long_ago);
  EXPECT_EQ(read(), first);
  EXPECT_EQ(fs::last_write_time(cache / "records"), long_ago);
  fs::remove_all(cache);
  EXPECT_EQ(read(), first);

  const auto modified = fs::last_write_time(corpus);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // past a tick of the file system's clock
  write_corpus(50, 'g');
  fs::last_write_time(corpus, modified);
  EXPECT_EQ(read().first, "g7");
  EXPECT_NE(read().second, first.second);
}

TEST_F(Stream, ADamagedCacheIsNoticed) {
  write_corpus(5);
  open().wait_for(100);
  scratch.write("cache/records", std::string(fs::file_size(cache / "records"), '\xff'));
  EXPECT_THAT(test::refusal([&] { open().at(0); }), testing::HasSubstr("delete this folder"));
}

TEST_F(Stream, BatchesDependOnNeitherWorkersNorWhereTheLoaderStarts) {
  write_corpus(10);
  const RecordStore store = open();
  const ExampleOrder order(store, 0, true);
  const auto draws = [&](uint64_t start, int64_t workers) {
    const auto prepare = [](const Record& record, Random random) { return Example{record.id ^ random.next(), {}, {}}; };
    Loader loader(order, prepare, {.seed = 0, .start = start, .end = 31, .batch_size = 3, .workers = workers});
    std::vector<uint64_t> all;
    for (uint64_t position = start; position < 31; position += 3) {
      for (const Example& example : loader.next().examples) all.push_back(example.identity);
    }
    return all;
  };
  const std::vector<uint64_t> expected = draws(0, 0);
  EXPECT_EQ(std::set(expected.begin(), expected.end()).size(), 31U);
  EXPECT_EQ(draws(0, 8), expected);
  EXPECT_EQ(draws(12, 1), std::vector(expected.begin() + 12, expected.end()));
}

TEST(Packing, KeepsEverySequenceOnceWithinTheBudget) {
  EXPECT_TRUE(rc::check([](const std::vector<Tokens>& sequences) {
    const auto budget = *rc::gen::inRange<int64_t>(1, 200);
    std::vector<Tokens> unpacked(sequences.size());
    size_t count = 0;
    for (const PackedBatch& batch :
         pack(std::vector<std::span<const int32_t>>(sequences.begin(), sequences.end()), budget)) {
      RC_ASSERT(std::ssize(batch.ids) <= budget || batch.rows.size() == 1U);
      for (size_t i = 0; i < batch.rows.size(); ++i, ++count) {
        unpacked[batch.rows[i]].assign(batch.ids.begin() + batch.offsets[i], batch.ids.begin() + batch.offsets[i + 1]);
      }
    }
    RC_ASSERT(count == sequences.size() && unpacked == sequences);
  }));
}

}  // namespace
}  // namespace cognate::data
