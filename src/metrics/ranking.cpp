#include "metrics/ranking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace cognate::metrics {
namespace {

float ordered(float score, Relevance relevance) {
  return !std::isnan(score) ? score : relevance == Relevance::kRight ? -INFINITY : INFINITY;
}

}  // namespace

std::vector<int64_t> ranks_of_right(std::span<const float> scores, std::span<const Relevance> relevance, size_t depth) {
  std::vector<float> right;
  for (size_t i = 0; i < scores.size(); ++i) {
    if (relevance[i] == Relevance::kRight) right.push_back(ordered(scores[i], relevance[i]));
  }
  std::ranges::sort(right, std::greater());
  right.resize(std::min(right.size(), depth));
  // First, how many wrong candidates stand just before each right one.
  std::vector<int64_t> ranks(right.size());
  size_t last_place = right.size();
  for (size_t i = 0; i < scores.size() && !right.empty(); ++i) {
    if (scores[i] < right.back() || relevance[i] != Relevance::kWrong) continue;
    ++ranks[std::ranges::lower_bound(right, ordered(scores[i], relevance[i]), std::greater()) - right.begin()];
    if (++last_place <= depth) continue;
    last_place -= ranks.back() + 1;
    ranks.pop_back();
    right.pop_back();
  }
  int64_t place = 0;
  for (int64_t& rank : ranks) rank = place += rank + 1;
  return ranks;
}

double average_precision(std::span<const int64_t> ranks, size_t right, size_t depth) {
  double sum = 0;
  for (size_t hit = 0; hit < ranks.size() && std::cmp_less_equal(ranks[hit], depth); ++hit) {
    sum += static_cast<double>(hit + 1) / static_cast<double>(ranks[hit]);
  }
  return sum / static_cast<double>(right);
}

double reciprocal_rank(std::span<const int64_t> ranks) { return ranks.empty() ? 0 : 1 / static_cast<double>(ranks[0]); }

int64_t hits_in_first(std::span<const int64_t> ranks, int64_t places) {
  return std::ranges::upper_bound(ranks, places) - ranks.begin();
}

double ndcg(std::span<const int64_t> ranks, std::span<const double> grades, std::vector<double> all, int64_t places) {
  std::ranges::sort(all, std::greater());
  double found = 0;
  double ideal = 0;
  for (int64_t i = 0; i < hits_in_first(ranks, places); ++i) found += grades[i] / std::log2(ranks[i] + 1);
  for (int64_t i = 0; i < std::min(places, std::ssize(all)); ++i) ideal += all[i] / std::log2(i + 2);
  return ideal > 0 ? found / ideal : 0;
}

std::vector<size_t> best_candidates(std::span<const float> scores, size_t count, const std::vector<bool>& excluded) {
  std::vector<size_t> order;
  for (size_t i = 0; i < scores.size(); ++i) {
    if (excluded.empty() || !excluded[i]) order.push_back(i);
  }
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(count), {},
                            [&](size_t i) { return std::pair(std::isnan(scores[i]) ? INFINITY : -scores[i], i); });
  order.resize(count);
  return order;
}

}  // namespace cognate::metrics
