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
  if (!batch.languages.empty()) languages = kernels::upload(at::tensor(batch.languages), compute.device);
  if (dropout_seed) dropout.row_keys = kernels::upload(dropout.row_keys, compute.device);
}

std::vector<int64_t> Sequences::lengths() const {
  std::vector<int64_t> result(offsets.size() - 1);
  for (size_t i = 0; i < result.size(); ++i) result[i] = offsets[i + 1] - offsets[i];
  return result;
}

namespace {

/// `range_of(i)` gives the first token that sequence i keeps, and the end.
template <typename Range>
std::pair<Sequences, at::Tensor> part_of(const Sequences& whole, const Range& range_of) {
  Sequences part = whole;
  part.unpooled.clear();
  part.host_ids.clear();
  std::vector<int64_t> kept;
  for (size_t i = 0; i + 1 < whole.offsets.size(); ++i) {
    for (auto [token, end] = range_of(i); token < end; ++token) {
      kept.push_back(token);
      part.host_ids.push_back(whole.host_ids[token]);
    }
    part.offsets[i + 1] = std::ssize(kept);
  }
  const at::Tensor places = kernels::upload(at::tensor(kept), whole.compute.device);
  part.starts = kernels::upload(at::tensor(part.offsets), whole.compute.device);
  part.ids = whole.ids.index_select(0, places);
  part.positions = whole.positions.index_select(0, places);
  if (whole.languages.defined()) part.languages = whole.languages.index_select(0, places);
  part.dropout = whole.dropout.of_rows(places);
  return {std::move(part), places};
}

}  // namespace

std::pair<Sequences, at::Tensor> Sequences::pooled_part() const {
  return part_of(*this, [&](size_t i) {
    return std::pair(std::min(offsets[i] + unpooled[i], offsets[i + 1] - 1), offsets[i + 1]);
  });
}

std::pair<Sequences, at::Tensor> Sequences::openings(int64_t count) const {
  return part_of(*this, [&](size_t i) { return std::pair(offsets[i], std::min(offsets[i] + count, offsets[i + 1])); });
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
