#include "base/random.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace cognate {
namespace {

TEST(Random, ADerivedStreamIgnoresEarlierDraws) {
  Random used(1);
  used.next();
  EXPECT_EQ(used.with("a").next(), Random(1).with("a").next());
}

TEST(Random, KeysInAnotherOrderGiveAnotherStream) {
  std::set<uint64_t> firsts;
  for (uint64_t a = 0; a < 30; ++a) {
    for (uint64_t b = 0; b < 30; ++b) {
      for (uint64_t c = 0; c < 30; ++c) firsts.insert(Random(a).with(b).with(c).next());
    }
  }
  EXPECT_EQ(firsts.size(), 27'000U);
}

TEST(Random, NeighbouringStreamsAreUniform) {
  std::array<int, 10> counts{};
  for (uint64_t i = 0; i < 100'000; ++i) ++counts[static_cast<size_t>(Random(0).with(i).uniform() * 10)];
  for (const int count : counts) EXPECT_NEAR(count, 10'000, 400);
}

}  // namespace
}  // namespace cognate
