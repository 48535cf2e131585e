#include "metrics/ranking.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "metrics/overlap.h"
#include "metrics/pair_scores.h"

namespace cognate::metrics {
namespace {

using enum Relevance;
using testing::ElementsAre;

TEST(Ranking, TiesAndNanRankAgainstTheRightCandidates) {
  const std::vector relevance{kRight, kWrong, kIgnored, kRight, kWrong};
  EXPECT_THAT(ranks_of_right(std::vector<float>{5, 4, 9, 3, 1}, relevance), ElementsAre(1, 3));
  EXPECT_THAT(ranks_of_right(std::vector<float>(5, 1), relevance), ElementsAre(3, 4));
  EXPECT_THAT(ranks_of_right(std::vector<float>{NAN, NAN, 0, 2, 1}, relevance), ElementsAre(2, 4));
}

TEST(Ranking, RanksAreThePlacesInASortedList) {
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    std::vector<float> scores(random.below(30));
    std::vector<Relevance> relevance;
    std::vector<std::pair<float, Relevance>> sorted;
    for (float& score : scores) {
      score = static_cast<float>(random.below(6));
      relevance.push_back(static_cast<Relevance>(random.below(3)));
      if (relevance.back() != kIgnored) sorted.emplace_back(-score, relevance.back());
    }
    std::ranges::sort(sorted);
    const size_t depth = random.chance(0.3) ? SIZE_MAX : random.below(12);
    std::vector<int64_t> places;
    for (size_t i = 0; i < std::min(depth, sorted.size()); ++i) {
      if (sorted[i].second == kRight) places.push_back(static_cast<int64_t>(i) + 1);
    }
    EXPECT_EQ(ranks_of_right(scores, relevance, depth), places) << seed;
  }
}

TEST(Ranking, AnswersOfEqualScoreKeepTheirOrder) {
  EXPECT_THAT(best_candidates(std::vector<float>{1, NAN, 2, 1, 2}, 9), ElementsAre(2, 4, 0, 3, 1));
  EXPECT_THAT(best_candidates(std::vector<float>{1, 3, 2, 1}, 2, {false, true, false, false}), ElementsAre(2, 0));
}

TEST(Ranking, AveragePrecisionStopsAtItsDepth) {
  const std::vector<int64_t> ranks{1, 3, 10};
  EXPECT_DOUBLE_EQ(average_precision(ranks, 3, 3), (1 + 2.0 / 3) / 3);
  EXPECT_DOUBLE_EQ(average_precision(ranks, 3), (1 + 2.0 / 3 + 0.3) / 3);
}

TEST(PairScores, ASampleGivesNearlyTheSame) {
  PairScores all;
  PairScores some(5000);
  Random random(0);
  for (int i = 0; i < 200'000; ++i) {
    const bool right = random.chance(0.1);
    const auto score = static_cast<float>(random.uniform() + (right ? 0.4 : 0));
    all.add(score, right);
    some.add(score, right);
  }
  EXPECT_NEAR(all.separation().auroc, 1 - 0.6 * 0.6 / 2, 0.005);
  EXPECT_NEAR(some.separation().auroc, all.separation().auroc, 0.02);
  EXPECT_NEAR(some.separation().average_precision, all.separation().average_precision, 0.02);
}

TEST(Overlap, SplitsNamesAndCountsPartsAsMultisets) {
  EXPECT_THAT(name_parts("_parseXMLDoc2_äÖ x"), ElementsAre("parse", "xml", "doc2", "ä", "ö", "x"));
  const Overlap overlap = subtoken_overlap("getGetName", "get_user_id_name");
  EXPECT_DOUBLE_EQ(overlap.precision, 2.0 / 3);
  EXPECT_DOUBLE_EQ(overlap.recall, 0.5);
  EXPECT_DOUBLE_EQ(overlap.f1, 4.0 / 7);
  EXPECT_EQ(subtoken_overlap("", "name").f1, 0);
}

}  // namespace
}  // namespace cognate::metrics
