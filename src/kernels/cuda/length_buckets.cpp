#include "kernels/cuda/length_buckets.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace cognate::kernels::cuda {
namespace {

int64_t padded(int64_t length) {
  constexpr int64_t kStep = LengthBuckets::kLengthStep;
  return std::max(kStep, (length + kStep - 1) / kStep * kStep);
}

// Costs are in units of one score.
constexpr double kCallCost = 50'000;
constexpr double kTokenCost = 256;  // its copies and its memory

double padded_cost(int64_t sequences, int64_t length) {
  return static_cast<double>(sequences * length) * (static_cast<double>(length) + kTokenCost);
}

/// The lengths to pad to, shortest first. `counts` has the number of sequences of each length. It takes no more buckets
/// than bring the cost near that of no padding, so splitting a batch by length adds few calls.
std::vector<int64_t> choose_lengths(const std::map<int64_t, int64_t>& counts) {
  constexpr double kNearEnough = 1.3;
  double unpadded = kCallCost;
  for (const auto& [length, sequences] : counts) unpadded += padded_cost(sequences, length);
  struct Choice {
    double cost = INFINITY;
    std::vector<int64_t> lengths;
  };
  const std::vector<std::pair<int64_t, int64_t>> sorted(counts.begin(), counts.end());
  std::vector<Choice> best(sorted.size() + 1);  // for the first so many lengths
  best[0].cost = 0;
  // Each round allows one more bucket. Going down, it builds only on the round before.
  for (size_t round = 0; round < LengthBuckets::kMostBuckets && best.back().cost > kNearEnough * unpadded; ++round) {
    for (size_t end = sorted.size(); end > 0; --end) {
      const int64_t length = sorted[end - 1].first;
      int64_t sequences = 0;
      for (size_t first = end; first-- > 0;) {
        sequences += sorted[first].second;
        const double cost = best[first].cost + kCallCost + padded_cost(sequences, length);
        if (cost >= best[end].cost) continue;
        best[end] = {cost, best[first].lengths};
        best[end].lengths.push_back(length);
      }
    }
  }
  return best.back().lengths;
}

}  // namespace

LengthBuckets::LengthBuckets(const AttentionLayout& layout)
    : query_places(layout.query_offsets.back()), key_places(layout.key_offsets.back()) {
  const auto queries_of = [&](size_t i) { return layout.query_offsets[i + 1] - layout.query_offsets[i]; };
  const auto keys_of = [&](size_t i) { return layout.key_offsets[i + 1] - layout.key_offsets[i]; };
  const size_t sequences = layout.key_offsets.size() - 1;
  std::map<int64_t, int64_t> counts;
  for (size_t i = 0; i < sequences; ++i) ++counts[padded(keys_of(i))];
  const std::vector<int64_t> lengths = choose_lengths(counts);
  std::vector<std::vector<size_t>> members(lengths.size());
  for (size_t i = 0; i < sequences; ++i) {
    members[std::ranges::lower_bound(lengths, keys_of(i)) - lengths.begin()].push_back(i);
  }

  int64_t next_query = 0;
  int64_t next_key = 0;
  for (size_t b = 0; b < lengths.size(); ++b) {
    const int64_t queries =
        layout.causal ? lengths[b] : padded(queries_of(std::ranges::max(members[b], {}, queries_of)));
    buckets.push_back({std::ssize(members[b]), queries, lengths[b]});
    query_rows.push_back(std::ssize(members[b]) * queries);
    key_rows.push_back(std::ssize(members[b]) * lengths[b]);
    for (const size_t i : members[b]) {
      std::iota(query_places.begin() + layout.query_offsets[i], query_places.begin() + layout.query_offsets[i + 1],
                next_query + (layout.causal ? keys_of(i) - queries_of(i) : 0));
      std::iota(key_places.begin() + layout.key_offsets[i], key_places.begin() + layout.key_offsets[i + 1], next_key);
      next_query += queries;
      next_key += lengths[b];
    }
  }
}

}  // namespace cognate::kernels::cuda
