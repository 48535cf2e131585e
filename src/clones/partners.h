#pragma once

#include "clones/memo.h"
#include "clones/texts.h"

namespace cognate::clones {

constexpr size_t kMostPartners = 5;

/// Two texts, by their numbers.
struct Pair {
  size_t one;
  size_t other;  // the later
  float score;
  std::optional<float> overlap{};
};

/// Gives a text its vector, by its number. It is called on any thread.
struct VectorMaker {
  int64_t width;
  /// Scores are ranked in steps of this, and ties by hash, so that the order of comparing them changes nothing.
  double step;
  std::function<void(size_t text, float* to)> write;
};

/// Each text with the kMostPartners others whose vectors have the highest dot product with its own, which is the pair's
/// score. No text is paired with one inside it.
///
/// `memo` keeps the partners. Only texts that are new, or that have lost a partner, are compared with all the others.
std::vector<Pair> find_partners(std::span<const Text> texts, const VectorMaker& vectors, Memo& memo);

}  // namespace cognate::clones
