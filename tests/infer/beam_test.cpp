#include "infer/beam.h"

#include <ATen/ATen.h>
#include <gtest/gtest.h>

#include "base/files.h"
#include "infer/consensus.h"
#include "tokenize/trainer.h"

namespace cognate::infer {
namespace {

/// A search with a decoder whose choices are written down.
class ScriptedBeam : public testing::Test {
 protected:
  /// In each step, the pieces from the likeliest down. "$" is the end marker.
  using Script = std::vector<std::vector<std::string>>;

  static const tokenize::Tokenizer& tokenizer() {
    static const tokenize::Tokenizer trained = [] {
      tokenize::TokenizerTrainer trainer(500);
      trainer.add(read_file("data/source/collections.js", 1 << 20));
      return trainer.train();
    }();
    return trained;
  }

  static data::Tokens pieces(std::string_view text) {
    const data::Tokens ids = tokenizer().encode(text, 64).ids;
    return {ids.begin() + 1, ids.end() - 1};
  }

  static models::Writing::Next choices(const std::vector<std::string>& ranked) {
    float end = -50;
    std::vector<float> scores;
    std::vector<int64_t> ids;
    for (size_t rank = 0; rank < ranked.size(); ++rank) {
      if (ranked[rank] == "$") {
        end = -static_cast<float>(rank);
        continue;
      }
      scores.push_back(-static_cast<float>(rank));
      ids.push_back(pieces(ranked[rank]).at(0));
    }
    return {at::full({1}, end), at::tensor(scores).unsqueeze(0), at::tensor(ids).unsqueeze(0)};
  }

  static std::string greedy(const Script& script, std::string_view placeholder = "", int64_t block_repeats = 0) {
    const SearchSettings settings{.beam = 1, .length_penalty = 0, .max_length = 16, .block_repeats = block_repeats};
    Spelling spelling(tokenizer());
    const data::Tokens given = pieces(placeholder);
    Beam beam(settings, spelling, settings.max_length, /*may_be_empty=*/false, given);
    std::vector<int64_t> parents;
    data::Tokens ids;
    for (size_t i = 0; i < given.size(); ++i) beam.advance(choices({"z"}), 0, parents, ids);
    for (size_t step = 0; beam.rows() > 0; ++step)
      beam.advance(choices(step < script.size() ? script[step] : std::vector<std::string>{"$", "z"}), 0, parents, ids);
    return tokenizer().decode(beam.best().ids);
  }
};

TEST_F(ScriptedBeam, AnAnswerDoesNotLengthenItsPlaceholder) {
  EXPECT_EQ(greedy({{"3", " "}, {"a"}, {"3"}}, "VAR_1"), " a3");
  EXPECT_EQ(greedy({{"3", " "}, {"a"}}), "3a");
  EXPECT_EQ(greedy({{"3"}}, "VAR_1"), "3");
}

TEST_F(ScriptedBeam, SpacesAloneAreNoOutput) {
  EXPECT_EQ(greedy({{"$", " "}, {"$", "a"}}), " a");
  EXPECT_EQ(greedy(Script(20, {" ", "a"})), std::string(13, ' ') + "a");
}

TEST_F(ScriptedBeam, OnlyASpaceMayComeAgain) {
  EXPECT_EQ(greedy({{" "}, {" ", "a"}, {"a", " "}, {"a", "b"}}, "", 1), " a b");
}

TEST(Consensus, CountsWordsHoweverTheyAreJoined) {
  const std::vector<Candidate> candidates{{"zyzzyva", 0}, {"getItem", -0.5}, {"get_item_count", -0.5}, {"count", -0.5}};
  EXPECT_EQ(find_consensus(candidates), 2);
  EXPECT_EQ(find_consensus(std::span(candidates).first(2)), 0);
}

}  // namespace
}  // namespace cognate::infer
