#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cognate::data {

using Tokens = std::vector<int32_t>;
using TokenLists = std::span<const std::span<const int32_t>>;

/// Sequences end to end, without padding.
struct PackedBatch {
  Tokens ids;
  /// Sequence i is ids[offsets[i], offsets[i + 1]).
  std::vector<int64_t> offsets{0};
  /// Where each sequence stood in the list that was packed.
  std::vector<int64_t> rows;
};

/// The rows of each micro-batch, longest first, with at most `max_tokens` in each; a longer sequence gets one to
/// itself.
/// With `as_if_padded`, each sequence counts as long as the longest of its micro-batch.
std::vector<std::vector<int64_t>> cut_by_tokens(TokenLists sequences, int64_t max_tokens, bool as_if_padded = false);

/// The same from their sizes alone.
std::vector<std::vector<int64_t>> cut_by_sizes(std::span<const int64_t> sizes, int64_t max_tokens, bool as_if_padded);

PackedBatch pack(TokenLists sequences, const std::vector<int64_t>& rows);

}  // namespace cognate::data
