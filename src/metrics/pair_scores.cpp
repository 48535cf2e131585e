#include "metrics/pair_scores.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace cognate::metrics {

void PairScores::keep(Kind& kind, float score, bool right) {
  if (kind.scores.size() == most_) {
    std::erase_if(kind.scores, [&](float /*score*/) { return random_.chance(0.5); });
    kind.mean_gap *= 2;
  }
  kind.scores.push_back(!std::isnan(score) ? score : right ? -INFINITY : INFINITY);
  kind.next_kept += kind.mean_gap == 1 ? 1 : 1 + random_.below(2 * kind.mean_gap - 1);
}

Separation PairScores::separation() {
  for (Kind& kind : kinds_) hwy::VQSort(kind.scores.data(), kind.scores.size(), hwy::SortDescending());
  const auto& [wrong, right] = kinds_;
  const auto share = [](size_t count, const Kind& kind) {
    return static_cast<double>(count) / static_cast<double>(kind.scores.size());
  };
  Separation result;
  size_t wrong_above = 0;
  for (size_t found = 0; found < right.scores.size();) {
    const float threshold = right.scores[found];
    const size_t found_before = found;
    while (found < right.scores.size() && right.scores[found] == threshold) ++found;
    while (wrong_above < wrong.scores.size() && wrong.scores[wrong_above] > threshold) ++wrong_above;
    size_t wrong_taken = wrong_above;
    while (wrong_taken < wrong.scores.size() && wrong.scores[wrong_taken] == threshold) ++wrong_taken;

    const double recall = share(found, right);
    const double hits = recall * static_cast<double>(right.seen);
    const double precision = hits / (hits + share(wrong_taken, wrong) * static_cast<double>(wrong.seen));
    const double gain = share(found - found_before, right);
    result.auroc += gain * (1 - share(wrong_above + wrong_taken, wrong) / 2);
    result.average_precision += gain * precision;
    result.best_f1 = std::max(result.best_f1, 2 * precision * recall / (precision + recall));
    result.best_f2 = std::max(result.best_f2, 5 * precision * recall / (4 * precision + recall));
  }
  return result;
}

}  // namespace cognate::metrics
