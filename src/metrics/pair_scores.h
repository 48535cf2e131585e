#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/random.h"

namespace cognate::metrics {

/// How well one threshold on a score tells right pairs from wrong ones. As in scikit-learn, a threshold never parts
/// equal scores, so a tie is worth what a guess is.
struct Separation {
  double auroc = 0;
  double average_precision = 0;
  double best_f1 = 0;
  double best_f2 = 0;
};

/// Gathers the scores of pairs in bounded memory: beyond `most` of a kind, it keeps an even sample of half as many or
/// more.
class PairScores {
 public:
  explicit PairScores(size_t most = 1 << 25) : most_(most) {}

  /// Spares it from keeping wrong pairs that it would drop later. Only before the first `add`.
  void expect_wrong(uint64_t pairs) { kinds_[0].mean_gap = 1 + pairs / (most_ + 1); }

  void add(float score, bool right) {
    Kind& kind = kinds_[right ? 1 : 0];
    if (++kind.seen == kind.next_kept) keep(kind, score, right);
  }
  /// Needs pairs of both kinds.
  bool can_separate() const { return !kinds_[0].scores.empty() && !kinds_[1].scores.empty(); }
  Separation separation();

 private:
  struct Kind {
    std::vector<float> scores;
    uint64_t seen = 0;
    uint64_t next_kept = 1;
    uint64_t mean_gap = 1;  // between the pairs that are kept
  };

  void keep(Kind& kind, float score, bool right);

  size_t most_;
  std::array<Kind, 2> kinds_;  // wrong, right
  Random random_{0};
};

}  // namespace cognate::metrics
