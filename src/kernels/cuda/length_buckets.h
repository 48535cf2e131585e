#pragma once

#include "kernels/attention.h"

namespace cognate::kernels::cuda {

/// Packed sequences, padded into a few dense batches of similar lengths. The batches lie end to end.
struct LengthBuckets {
  static constexpr size_t kMostBuckets = 6;
  /// Padded lengths are multiples of this, as the rows of an attention bias must be.
  static constexpr int64_t kLengthStep = 8;

  struct Bucket {
    int64_t sequences;
    int64_t queries;  // of each sequence, with padding
    int64_t keys;
  };

  /// Under a causal mask a sequence's queries are moved along until each is level with the last key that it sees.
  explicit LengthBuckets(const AttentionLayout& layout);

  std::vector<Bucket> buckets;
  std::vector<int64_t> query_rows;  // of each bucket
  std::vector<int64_t> key_rows;
  std::vector<int64_t> query_places;  // where each packed row goes
  std::vector<int64_t> key_places;
};

}  // namespace cognate::kernels::cuda
