#include <gtest/gtest.h>

#include <algorithm>

#include "base/files.h"
#include "infer/chunk_embedder.h"
#include "tokenize/trainer.h"

namespace cognate::infer {
namespace {

TEST(Chunks, CoverTheTextInOrderAndOverlap) {
  const std::string text = read_file("data/source/collections.js", 1 << 20);
  tokenize::TokenizerTrainer trainer(500);
  trainer.add(text);
  const tokenize::Tokenizer tokenizer = trainer.train();
  for (int64_t trial = 0; trial < 300; ++trial) {
    Random random = Random(1).with(trial);
    const std::string part = text.substr(0, random.below(1500));
    const auto limit = static_cast<int64_t>(3 + random.below(120));
    const data::Tokens whole = tokenizer.encode(part, 1 << 20).ids;
    const std::vector<data::Tokens> chunks = cut_into_chunks({{}, tokenizer, limit}, part, limit);
    ASSERT_EQ(chunks.size() == 1, std::ssize(whole) <= limit);

    // Each chunk must be found in the whole, no later than a quarter of the limit before the end of the one before.
    int64_t covered = 1;
    for (const data::Tokens& chunk : chunks) {
      ASSERT_LE(std::ssize(chunk), limit);
      ASSERT_EQ(std::pair(chunk.front(), chunk.back()), std::pair(whole.front(), whole.back()));
      const auto pieces = std::span(chunk).subspan(1, chunk.size() - 2);
      int64_t start =
          std::min(covered == 1 ? 1 : covered - (limit - 2) / 4, std::ssize(whole) - 1 - std::ssize(pieces));
      while (start > 0 && !std::ranges::equal(pieces, std::span(whole).subspan(start, pieces.size()))) --start;
      ASSERT_GT(start, 0) << "trial " << trial;
      covered = start + std::ssize(pieces);
    }
    EXPECT_EQ(covered, std::ssize(whole) - 1);
  }
}

}  // namespace
}  // namespace cognate::infer
