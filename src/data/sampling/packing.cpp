#include "data/sampling/packing.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace cognate::data {

std::vector<std::vector<int64_t>> cut_by_tokens(TokenLists sequences, int64_t max_tokens, bool as_if_padded) {
  std::vector<int64_t> sizes;
  for (const auto sequence : sequences) sizes.push_back(std::ssize(sequence));
  return cut_by_sizes(sizes, max_tokens, as_if_padded);
}

std::vector<std::vector<int64_t>> cut_by_sizes(std::span<const int64_t> sizes, int64_t max_tokens, bool as_if_padded) {
  std::vector<int64_t> rows(sizes.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater(), [&](int64_t row) { return sizes[row]; });
  std::vector<std::vector<int64_t>> parts;
  int64_t room = 0;
  for (const int64_t row : rows) {
    const auto size = [&] { return sizes[as_if_padded ? parts.back().front() : row]; };
    if (parts.empty() || size() > room) {
      parts.emplace_back();
      room = max_tokens;
    }
    parts.back().push_back(row);
    room -= size();
  }
  return parts;
}

PackedBatch pack(TokenLists sequences, const std::vector<int64_t>& rows) {
  PackedBatch batch{.ids = {}, .rows = rows};
  for (const int64_t row : rows) {
    batch.ids.insert(batch.ids.end(), sequences[row].begin(), sequences[row].end());
    if (const int32_t language = language_of(sequences[row]); language > 0) {
      batch.ids[batch.offsets.back()] = without_language(sequences[row].front());
      batch.languages.resize(batch.offsets.back());
      batch.languages.resize(batch.ids.size(), language);
    }
    batch.offsets.push_back(std::ssize(batch.ids));
  }
  if (!batch.languages.empty()) batch.languages.resize(batch.ids.size());
  return batch;
}

}  // namespace cognate::data
