#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cognate::data {

using Tokens = std::vector<int32_t>;

/// Sequences end to end, without padding.
struct PackedBatch {
  Tokens ids;
  /// Sequence i is ids[offsets[i], offsets[i + 1]).
  std::vector<int64_t> offsets{0};
  /// Where each sequence stood in the list that was packed.
  std::vector<int64_t> rows;
};

/// Packs sequences, longest first, into micro-batches of at most `max_tokens`; a longer sequence gets one to itself.
std::vector<PackedBatch> pack(std::span<const std::span<const int32_t>> sequences, int64_t max_tokens);

}  // namespace cognate::data
