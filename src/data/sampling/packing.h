#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cognate::data {

using Tokens = std::vector<int32_t>;
using TokenLists = std::span<const std::span<const int32_t>>;

/// For the models that have a row for each language: the high bits of a sequence's first id say which is the
/// sequence's. `pack` takes them off.
constexpr int kLanguageShift = 24;
constexpr int32_t kMostLanguages = 128;
inline int32_t without_language(int32_t id) { return id & ((1 << kLanguageShift) - 1); }
inline int32_t language_of(std::span<const int32_t> ids) { return ids.empty() ? 0 : ids.front() >> kLanguageShift; }
inline void set_language(Tokens& ids, int32_t language) {
  ids.front() = without_language(ids.front()) | language << kLanguageShift;
}

/// Sequences end to end, without padding.
struct PackedBatch {
  Tokens ids;
  /// Sequence i is ids[offsets[i], offsets[i + 1]).
  std::vector<int64_t> offsets{0};
  /// Where each sequence stood in the list that was packed.
  std::vector<int64_t> rows;
  /// Of each token; empty if all have the first.
  Tokens languages{};
};

/// The rows of each micro-batch, longest first, with at most `max_tokens` in each; a longer sequence gets one to
/// itself.
/// With `as_if_padded`, each sequence counts as long as the longest of its micro-batch.
std::vector<std::vector<int64_t>> cut_by_tokens(TokenLists sequences, int64_t max_tokens, bool as_if_padded = false);

/// The same from their sizes alone.
std::vector<std::vector<int64_t>> cut_by_sizes(std::span<const int64_t> sizes, int64_t max_tokens, bool as_if_padded);

PackedBatch pack(TokenLists sequences, const std::vector<int64_t>& rows);

}  // namespace cognate::data
