#include "data/packing.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace cognate::data {

std::vector<PackedBatch> pack(std::span<const std::span<const int32_t>> sequences, int64_t max_tokens) {
  std::vector<int64_t> rows(sequences.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, std::greater(), [&](int64_t row) { return sequences[row].size(); });
  std::vector<PackedBatch> batches;
  for (const int64_t row : rows) {
    const std::span<const int32_t> sequence = sequences[row];
    if (batches.empty() || std::ssize(batches.back().ids) + std::ssize(sequence) > max_tokens) batches.emplace_back();
    PackedBatch& batch = batches.back();
    batch.ids.insert(batch.ids.end(), sequence.begin(), sequence.end());
    batch.offsets.push_back(std::ssize(batch.ids));
    batch.rows.push_back(row);
  }
  return batches;
}

}  // namespace cognate::data
