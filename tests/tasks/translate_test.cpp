#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "base/files.h"
#include "tasks/translate/noise.h"
#include "tasks/translate/schedule.h"
#include "tokenize/trainer.h"

namespace cognate::tasks {
namespace {

constexpr int32_t kFirstPiece = 300;
constexpr int32_t kPieces = 50;
constexpr int kTrials = 400;

const tokenize::Tokenizer& noise_tokenizer() {
  static const tokenize::Tokenizer tokenizer = [] {
    tokenize::TokenizerTrainer trainer(500);
    trainer.add(read_file("data/source/collections.js", 1 << 20));
    return trainer.train();
  }();
  return tokenizer;
}

data::Tokens noisy(const NoiseOptions& options, int trial, size_t room = 1000) {
  data::Tokens pieces(kPieces);
  std::iota(pieces.begin(), pieces.end(), kFirstPiece);
  return add_noise(pieces, room, options, noise_tokenizer(), Random(trial));
}

TEST(Noise, ShufflingMovesATokenLessThanItsReach) {
  int64_t farthest = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const data::Tokens ids = noisy({3, 0, 0}, trial);
    ASSERT_TRUE(std::ranges::is_permutation(ids, noisy({0, 0, 0}, trial)));
    for (int64_t i = 0; i < kPieces; ++i) farthest = std::max(farthest, std::abs(ids[i] - kFirstPiece - i));
  }
  EXPECT_EQ(farthest, 2);
}

TEST(Noise, DropsAndMasksAtTheirRates) {
  double kept = 0;
  double masked = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const data::Tokens ids = noisy({0, 0.1, 0.3}, trial);
    kept += static_cast<double>(ids.size());
    masked += static_cast<double>(std::ranges::count(ids, noise_tokenizer().roles().mask));
    ASSERT_EQ(noisy({0, 1, 0}, trial).size(), 1);
  }
  EXPECT_NEAR(kept / (kTrials * kPieces), 0.9, 0.01);
  EXPECT_NEAR(masked / kept, 0.3, 0.015);
}

TEST(Noise, SpansShrinkToOneToken) {
  constexpr double kShown = 35;
  double spans = 0;
  double masks = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const data::Tokens ids = noisy({0, 0, 0.3, "poisson"}, trial);
    spans += static_cast<double>(ids.size()) - kShown;
    masks += static_cast<double>(std::ranges::count(ids, noise_tokenizer().roles().mask));
    ASSERT_EQ(noisy({0, 0, 0.3, "poisson"}, trial, 20).size(), 20);
  }
  EXPECT_NEAR(spans / kTrials, 5.5, 0.3);  // 15 tokens in spans of 3, of which the last is cut short
  EXPECT_NEAR(masks / spans, 0.8, 0.04);
}

TEST(Schedule, IsLinearBetweenItsPoints) {
  const auto parse = [](const std::vector<std::string>& points) { return Schedule::parse(points); };
  const Schedule schedule = parse({"10:1", "30:0.1", "100:0"}).value();
  for (const auto& [step, weight] : {std::pair{0, 1.0}, {10, 1}, {20, 0.55}, {30, 0.1}, {65, 0.05}, {900, 0}})
    EXPECT_NEAR(schedule.at(step), weight, 1e-12);
  EXPECT_EQ(parse({"0.5"}).value().at(7), 0.5);
  for (const char* wrong : {"", "x", "-1", "1:", ":1", "1.5:1", "inf", "1:2:3"}) EXPECT_FALSE(parse({wrong})) << wrong;
  EXPECT_FALSE(parse({"1", "2"}));
  EXPECT_FALSE(parse({}));
}

}  // namespace
}  // namespace cognate::tasks
