#include "nn/sequences.h"

#include <ATen/ATen.h>

#include <numeric>

#include <algorithm>
#include "kernels/device.h"

namespace cognate::nn {

Sequences::Sequences(const data::PackedBatch& batch, const Compute& how, const std::optional<Random>& dropout_seed)
    : compute(how),
      offsets(batch.offsets),
      host_ids(batch.ids),
      host_rows(batch.rows),
      starts(at::tensor(offsets)),
      ids(at::tensor(batch.ids)),
      positions(at::empty_like(ids)),
      rows(at::tensor(batch.rows)) {
  auto* position = positions.data_ptr<int32_t>();
  for (size_t i = 0; i < batch.rows.size(); ++i) std::iota(position + offsets[i], position + offsets[i + 1], 0);
  if (dropout_seed) {
    dropout.row_keys = at::empty_like(ids);
    dropout.seed = dropout_seed->with("micro-batch").with(batch.rows.front()).next();
    auto* keys = dropout.row_keys.data_ptr<int32_t>();
    for (size_t i = 0; i < batch.rows.size(); ++i) {
      Random stream = dropout_seed->with(batch.rows[i]);
      for (int64_t at = offsets[i]; at < offsets[i + 1]; ++at) keys[at] = static_cast<int32_t>(stream.next());
    }
  }
  for (at::Tensor* tensor : {&starts, &ids, &positions, &rows}) *tensor = kernels::upload(*tensor, compute.device);
  if (dropout_seed) dropout.row_keys = kernels::upload(dropout.row_keys, compute.device);
}

std::vector<int64_t> Sequences::lengths() const {
  std::vector<int64_t> result(offsets.size() - 1);
  for (size_t i = 0; i < result.size(); ++i) result[i] = offsets[i + 1] - offsets[i];
  return result;
}

std::pair<Sequences, at::Tensor> Sequences::pooled_part() const {
  Sequences part = *this;
  part.unpooled.clear();
  std::vector<int64_t> kept;
  for (size_t i = 0; i < unpooled.size(); ++i) {
    for (int64_t token = std::min(offsets[i] + unpooled[i], offsets[i + 1] - 1); token < offsets[i + 1]; ++token)
      kept.push_back(token);
    part.offsets[i + 1] = std::ssize(kept);
  }
  const at::Tensor places = kernels::upload(at::tensor(kept), compute.device);
  part.starts = kernels::upload(at::tensor(part.offsets), compute.device);
  part.ids = ids.index_select(0, places);
  part.positions = positions.index_select(0, places);
  return {std::move(part), places};
}

MicroBatches::MicroBatches(std::vector<std::span<const int32_t>> sequences, const Compute& compute,
                           std::vector<int64_t> rows, std::optional<Random> dropout_seed,
                           std::span<const int64_t> sizes)
    : sequences_(std::move(sequences)),
      compute_(compute),
      rows_(std::move(rows)),
      dropout_seed_(dropout_seed),
      parts_(sizes.empty() ? data::cut_by_tokens(sequences_, compute.micro_batch_tokens, compute.counts_padding)
                           : data::cut_by_sizes(sizes, compute.micro_batch_tokens, compute.counts_padding)) {}

Sequences MicroBatches::operator[](size_t index) const {
  data::PackedBatch batch = data::pack(sequences_, parts_[index]);
  if (!rows_.empty()) {
    for (int64_t& row : batch.rows) row = rows_[row];
  }
  Sequences input(batch, compute_, dropout_seed_);
  if (unpooled_) std::ranges::transform(batch.rows, std::back_inserter(input.unpooled), unpooled_);
  return input;
}

}  // namespace cognate::nn
