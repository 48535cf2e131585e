#include "data/sampling/arrangement.h"

#include <gtest/gtest.h>
#include <spdlog/fmt/fmt.h>

#include <fstream>
#include <set>

#include "base/scratch_folder.h"

namespace cognate::data {
namespace {

/// Two sources of `rows` pairs each, with texts drawn from `texts`, and eight rows to a file.
RecordStore store_of_pairs(const fs::path& folder, int rows, uint64_t texts, Random random) {
  std::vector<std::string> inputs;
  for (const char* name : {"a.jsonl", "b.jsonl"}) {
    std::ofstream file(inputs.emplace_back(folder / name));
    for (int row = 0; row < rows; ++row) {
      file << fmt::format(R"row({{"docstring": "{}", "code": "f({})", "path": "{}"}})row", random.below(texts), row,
                          row / 8)
           << '\n';
    }
  }
  return {CorpusReader(inputs, {}), folder / "store"};
}

TEST(Arrangement, GivesEachPositionOnceInBatchesOfOneSourceWithoutRepeats) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const ScratchFolder folder;
    const uint64_t texts = seed % 3 == 0 ? UINT64_MAX : 1 + random.below(60);
    const RecordStore store = store_of_pairs(folder.path(), 1 + static_cast<int>(random.below(90)), texts, random);
    const ExampleOrder order(store, seed, /*shuffle=*/true);
    const auto quota = static_cast<int64_t>(1 + random.below(16));
    const Arrangement dealt =
        arrange(order, 10, 400, {true, true, /*by_file=*/seed % 2 == 1}, quota, [](uint64_t) { return 1; });
    std::set<std::pair<uint64_t, uint64_t>> left;
    for (uint64_t position = 10; position < 400; ++position)
      left.emplace(order.at(position).epoch, order.at(position).id);
    for (const Arrangement::Batch& batch : dealt.batches) {
      std::set<uint64_t> sources;
      std::set<std::string> distinct;
      for (const auto [epoch, id] : batch.places) {
        ASSERT_EQ(left.erase({epoch, id}), 1U);
        const Record record = store.at(id);
        sources.insert(record.source);
        distinct.insert({std::string(record.text("docstring")), std::string(record.text("code"))});
      }
      ASSERT_EQ(sources.size(), 1U);
      ASSERT_EQ(distinct.size(), 2 * batch.places.size());
      ASSERT_LE(std::ssize(batch.places), quota);
    }
    EXPECT_EQ(dealt.batches.back().end, 400U);
    EXPECT_TRUE(texts != UINT64_MAX || std::ssize(left) <= quota) << seed;
  }
}

TEST(Arrangement, KeepsTheFunctionsOfAFileTogether) {
  const ScratchFolder folder;
  const RecordStore store = store_of_pairs(folder.path(), 160, UINT64_MAX, Random(0));
  const ExampleOrder order(store, 0, /*shuffle=*/true);
  for (const Arrangement::Batch& batch :
       arrange(order, 0, 320, {true, true, true}, 16, [](uint64_t) { return 1; }).batches) {
    std::set<std::string> files;
    for (const ExampleOrder::Place& place : batch.places) files.emplace(store.at(place.id).text("path"));
    EXPECT_EQ(files.size(), 2U);
  }
}

}  // namespace
}  // namespace cognate::data
