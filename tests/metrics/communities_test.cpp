#include "metrics/communities.h"

#include <gtest/gtest.h>

#include <set>

#include "base/random.h"

namespace cognate::metrics {
namespace {

constexpr int32_t kPlanted = 12;
constexpr int32_t kPlantedSize = 30;
constexpr int64_t kLinks = 10;

/// Item i is in the group i % kPlanted, and one of its links leads anywhere.
std::vector<int32_t> planted_graph(Random random) {
  std::vector<int32_t> nearest;
  for (int32_t item = 0; item < kPlanted * kPlantedSize; ++item) {
    nearest.push_back(static_cast<int32_t>(random.below(kPlanted * kPlantedSize)));
    for (int64_t link = 1; link < kLinks; ++link)
      nearest.push_back(item % kPlanted + kPlanted * static_cast<int32_t>(random.below(kPlantedSize)));
  }
  return nearest;
}

size_t count_groups(const std::vector<int32_t>& groups) { return std::set(groups.begin(), groups.end()).size(); }

TEST(Communities, AreThoseThatWerePlanted) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const std::vector<int32_t> groups = find_communities(planted_graph(Random(seed)), kLinks, 1);
    ASSERT_EQ(count_groups(groups), size_t{kPlanted});
    for (size_t item = 0; item < groups.size(); ++item) ASSERT_EQ(groups[item], groups[item % kPlanted]);
  }
}

TEST(Communities, ShrinkWithTheResolution) {
  const std::vector<int32_t> graph = planted_graph(Random(0));
  EXPECT_EQ(count_groups(find_communities(graph, kLinks, 0.01)), 1U);
  EXPECT_GT(count_groups(find_communities(graph, kLinks, 30)), 2U * kPlanted);
}

}  // namespace
}  // namespace cognate::metrics
