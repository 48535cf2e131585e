#include "data/packing.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace cognate::data {

std::vector<std::vector<int64_t>> cut_by_tokens(TokenLists sequences, int64_t max_tokens, bool as_if_padded) {
  std::vector<int64_t> rows(sequences.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater(), [&](int64_t row) { return sequences[row].size(); });
  std::vector<std::vector<int64_t>> parts;
  int64_t room = 0;
  for (const int64_t row : rows) {
    const auto size = [&] { return std::ssize(sequences[as_if_padded ? parts.back().front() : row]); };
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
    batch.offsets.push_back(std::ssize(batch.ids));
  }
  return batch;
}

}  // namespace cognate::data
