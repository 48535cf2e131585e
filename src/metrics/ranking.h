#pragma once

// Scores of one query's ranking. Where scores are equal the wrong candidates come first, so ties never flatter.

#include <cstdint>
#include <span>
#include <vector>

namespace cognate::metrics {

enum class Relevance : uint8_t { kWrong, kRight, kIgnored };

/// The place of each right candidate among those that are not ignored, from 1 and in order. NaN ranks as badly as it
/// can: last for a right candidate, and first for a wrong one.
/// Places beyond `depth` are left out, which is faster.
std::vector<int64_t> ranks_of_right(std::span<const float> scores, std::span<const Relevance> relevance,
                                    size_t depth = SIZE_MAX);

/// These take such `ranks`, of which there may be fewer than `right` candidates if the ranking was cut short.
/// The sum of the precision at each hit in the first `depth` places, over `right`. With a depth of `right` it is AP@R.
double average_precision(std::span<const int64_t> ranks, size_t right, size_t depth = SIZE_MAX);
double reciprocal_rank(std::span<const int64_t> ranks);
int64_t hits_in_first(std::span<const int64_t> ranks, int64_t places);
/// As trec_eval's `ndcg_cut`, in which a grade is the gain. `grades` go with the ranks; `all` are the query's.
double ndcg(std::span<const int64_t> ranks, std::span<const double> grades, std::vector<double> all, int64_t places);

/// The first `count` candidates that are not `excluded`, which is empty or has an entry for each. It needs no answer:
/// of equal scores, the earlier candidate comes first.
std::vector<size_t> best_candidates(std::span<const float> scores, size_t count,
                                    const std::vector<bool>& excluded = {});

}  // namespace cognate::metrics
