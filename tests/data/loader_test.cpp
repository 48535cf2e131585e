#include "data/sampling/loader.h"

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

TEST_F(Stream, ALazyStoreCopiesWhatIsAskedFor) {
  write_corpus(100'000);
  for (const bool to_the_end : {false, true}) {  // if not, it must stop even so
    const RecordStore store = open();
    store.set_lazy(true);
    if (store.size()) GTEST_SKIP() << "it had finished already";
    EXPECT_EQ(store.wait_for(20'000), 20'000);
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    EXPECT_FALSE(store.size());
    if (!to_the_end) continue;
    store.set_lazy(false);
    while (!store.size()) std::this_thread::yield();
    EXPECT_EQ(store.size(), 100'000);
  }
}

TEST_F(Stream, ADamagedCacheIsNoticed) {
  write_corpus(5);
  open().wait_for(100);
  scratch.write("cache/records", std::string(fs::file_size(cache / "records"), '\xff'));
  EXPECT_THAT(test::refusal([&] { open().at(0); }), testing::HasSubstr("delete this folder"));
}

TEST_F(Stream, AnotherStoreFollowsTheCopyAsItIsMade) {
  write_corpus(30'000);
  const RecordStore store = open();
  const RecordStore follower(cache);
  fs::remove_all(cache);
  EXPECT_EQ(follower.wait_for(UINT64_MAX), 30'000U);
  EXPECT_EQ(follower.at(29'999).programs().front(), "f29999");
  EXPECT_EQ(follower.digest(30'000), store.digest(store.wait_for(UINT64_MAX)));
}

/// Two views of one token for every two bytes.
Example prepare(const Record& record, Random random) {
  const Tokens view(std::min<size_t>(100, 2 + record.programs().front().size() / 2));
  return {record.id ^ random.next(), {view, view}, {{"made", 1}}};
}

class Batches : public Stream {
 protected:
  static constexpr uint64_t kRecords = 50;

  static std::string rows() {
    std::string text;
    for (uint64_t i = 0; i < kRecords; ++i) text += fmt::format("[\"{}\"]\n", std::string(2 + i * i / 8, 'x'));
    return text;
  }

  const RecordStore store{CorpusReader({scratch.write("rows.jsonl", rows()).string()}, {}), cache};
  const ExampleOrder order{store, 0, true};
  const LengthEstimate lengths{store, prepare, 100};
};

TEST_F(Batches, DependOnNeitherWorkersNorRanksNorWhereTheLoaderStarts) {
  const Batching batching(order, lengths, {.examples = 3});
  const auto draws = [&](uint64_t start, int64_t workers, int ranks) {
    std::vector<uint64_t> all(151 - start);
    int64_t made = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      Loader loader(batching, prepare, {0, {start}, 151, workers, rank, ranks});
      for (uint64_t position = start; position < 151; position += 3) {
        const Batch batch = loader.next();
        for (size_t i = 0; i < batch.rows.size(); ++i)
          all[position - start + batch.rows[i]] = batch.examples[i].identity;
        made += count_of(batch.tally, "made");
      }
    }
    EXPECT_EQ(made, std::ssize(all));
    return all;
  };
  const std::vector<uint64_t> expected = draws(0, 0, 1);
  EXPECT_EQ(std::set(expected.begin(), expected.end()).size(), 151U);
  EXPECT_EQ(draws(0, 8, 1), expected);
  EXPECT_EQ(draws(0, 2, 4), expected);
  EXPECT_EQ(draws(12, 1, 2), std::vector(expected.begin() + 12, expected.end()));
}

TEST_F(Batches, LengthsAreEstimatedFromTheStoredRecord) {
  for (uint64_t id = 0; id < kRecords; ++id) {
    EXPECT_NEAR(lengths.tokens(id), 2 * prepare(store.at(id), Random(0)).views[0].size(), 2);
  }
}

TEST_F(Batches, TheStepsToTheEndAreKnownFromAnyPlace) {
  EXPECT_TRUE(rc::check([&](bool by_tokens) {
    const auto size = *rc::gen::inRange<int64_t>(1, by_tokens ? 3000 : 70);
    const auto epochs = *rc::gen::inRange<int64_t>(1, 4);
    const Batching batching(order, lengths, by_tokens ? BatchSize{.tokens = size} : BatchSize{.examples = size});
    Cursor cursor;
    for (int64_t left = batching.steps_to_finish(epochs, cursor); left > 0; --left) {
      RC_ASSERT(batching.steps_to_finish(epochs, cursor) == left);
      RC_ASSERT(!batching.take(cursor, epochs * kRecords).empty());
    }
    RC_ASSERT(cursor.position == epochs * kRecords);
  }));
}

TEST(BalancedShare, GivesEachItemToOneRankAndNoRankMuchMore) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& sizes) {
    const std::vector<double> work(sizes.begin(), sizes.end());
    const int ranks = *rc::gen::inRange(1, 9);
    std::multiset<int64_t> given;
    std::vector<double> loads(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      for (const int64_t item : balanced_share(work, rank, ranks)) {
        given.insert(item);
        loads[rank] += work[item];
      }
    }
    RC_ASSERT(given.size() == work.size() && std::set(given.begin(), given.end()).size() == work.size());
    RC_ASSERT(std::ranges::max(loads) - std::ranges::min(loads) <= (work.empty() ? 0 : std::ranges::max(work)));
  }));
}

TEST(Packing, KeepsEverySequenceOnceWithinTheBudget) {
  EXPECT_TRUE(rc::check([](std::vector<Tokens> sequences) {
    for (Tokens& ids : sequences) {
      for (int32_t& id : ids) id = without_language(id);
      if (!ids.empty()) set_language(ids, *rc::gen::inRange(0, 3));
    }
    const auto budget = *rc::gen::inRange<int64_t>(1, 200);
    std::vector<Tokens> unpacked(sequences.size());
    size_t count = 0;
    const std::vector<std::span<const int32_t>> lists(sequences.begin(), sequences.end());
    const bool padded = *rc::gen::arbitrary<bool>();
    for (const std::vector<int64_t>& rows : cut_by_tokens(lists, budget, padded)) {
      const PackedBatch batch = pack(lists, rows);
      RC_ASSERT((padded ? batch.offsets[1] * std::ssize(rows) : std::ssize(batch.ids)) <= budget ||
                batch.rows.size() == 1U);
      for (size_t i = 0; i < batch.rows.size(); ++i, ++count) {
        unpacked[batch.rows[i]].assign(batch.ids.begin() + batch.offsets[i], batch.ids.begin() + batch.offsets[i + 1]);
        if (batch.languages.empty() || unpacked[batch.rows[i]].empty()) continue;
        set_language(unpacked[batch.rows[i]], batch.languages[batch.offsets[i + 1] - 1]);
      }
    }
    RC_ASSERT(count == sequences.size() && unpacked == sequences);
  }));
}

}  // namespace
}  // namespace cognate::data
