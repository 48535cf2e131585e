#include "models/sequences.h"

#include <ATen/ATen.h>

#include <numeric>

namespace cognate::models {

Sequences::Sequences(const data::PackedBatch& batch)
    : offsets(batch.offsets), ids(at::tensor(batch.ids)), positions(at::empty_like(ids)), rows(at::tensor(batch.rows)) {
  auto* position = positions.data_ptr<int32_t>();
  for (size_t i = 0; i < batch.rows.size(); ++i) std::iota(position + offsets[i], position + offsets[i + 1], 0);
}

Sequences::Sequences(const data::PackedBatch& batch, const Random& noise) : Sequences(batch) {
  noise_keys = at::empty_like(ids);
  auto* keys = noise_keys.data_ptr<int32_t>();
  for (size_t i = 0; i < batch.rows.size(); ++i) {
    Random stream = noise.with(batch.rows[i]);
    for (int64_t token = offsets[i]; token < offsets[i + 1]; ++token) keys[token] = static_cast<int32_t>(stream.next());
  }
}

std::vector<int64_t> Sequences::lengths() const {
  std::vector<int64_t> result(offsets.size() - 1);
  for (size_t i = 0; i < result.size(); ++i) result[i] = offsets[i + 1] - offsets[i];
  return result;
}

}  // namespace cognate::models
