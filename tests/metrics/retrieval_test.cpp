#include "metrics/retrieval.h"

#include <gmock/gmock.h>

#include <cmath>

#include "metrics/tfidf.h"

namespace cognate::metrics {
namespace {

TEST(Retrieval, CountsPartnersAndNotTies) {
  const std::vector<std::vector<float>> similarity{{9, 2, 1, 1}, {2, 9, 2, 1}, {3, 1, 9, 2}, {0, 0, 1, 9}};
  EXPECT_EQ(partner_top1(4, [&](size_t item) { return similarity[item]; }), 0.5);
  EXPECT_EQ(partner_top1(4, [](size_t) { return std::vector<float>(4, NAN); }), 0);
}

TEST(TfIdf, SplitsSubtokens) {
  EXPECT_THAT(subtokens("parseXMLDoc(max_len, 42)"),
              testing::ElementsAre("parse", "xml", "doc", "(", "max", "len", ",", "42", ")"));
}

TEST(TfIdf, FollowsTheFormula) {
  const std::vector<std::string> documents{"a a b", "a c", "d"};
  const double common = 1 + std::log(4.0 / 3);
  const double rare = 1 + std::log(4.0 / 2);
  const double twice = (1 + std::log(2)) * common;
  const std::vector<float> row = TfIdf(documents).similarities(0);
  EXPECT_NEAR(row[0], 1, 1e-6);
  EXPECT_NEAR(row[1], twice * common / std::hypot(twice, rare) / std::hypot(common, rare), 1e-6);
  EXPECT_EQ(row[2], 0);
}

}  // namespace
}  // namespace cognate::metrics
