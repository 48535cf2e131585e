#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <vector>

#include <functional>
#include "base/random.h"
#include "data/sampling/packing.h"
#include "kernels/dropout.h"
#include "nn/compute.h"

namespace cognate::nn {

/// A packed batch as an encoder takes it, on the encoder's device.
struct Sequences {
  /// With `dropout_seed` dropout is on, and a sequence's masks come from that and its row.
  Sequences(const data::PackedBatch& batch, const Compute& how,
            const std::optional<Random>& dropout_seed = std::nullopt);

  std::vector<int64_t> lengths() const;
  /// For pooling: the same without the `unpooled` tokens, and the places of the others. A last token always stays.
  std::pair<Sequences, at::Tensor> pooled_part() const;
  /// The first `count` tokens of each sequence, and their places.
  std::pair<Sequences, at::Tensor> openings(int64_t count) const;

  Compute compute;
  std::vector<int64_t> offsets;
  std::vector<int32_t> host_ids;  // as `ids` and `rows`, for work that must not wait for the device
  std::vector<int64_t> host_rows;
  at::Tensor starts;         // [sequences + 1] int64: the offsets
  at::Tensor ids;            // [tokens] int32
  at::Tensor positions;      // [tokens] int32, from 0 in each sequence
  at::Tensor languages;      // [tokens] int32; undefined if all have the first
  at::Tensor rows;           // [sequences] int64
  kernels::Dropout dropout;  // with no rate yet
  /// How many tokens at the start of each sequence the pooling leaves out; empty for none.
  std::vector<int64_t> unpooled;
};

/// Sequences cut into micro-batches, each of which is packed when it is asked for. It refers to the tokens.
class MicroBatches {
 public:
  /// `rows` numbers the sequences, as in the logical batch; if it is empty, they are numbered from 0.
  /// `sizes` are what the sequences count for in the cut, if not their lengths.
  MicroBatches(std::vector<std::span<const int32_t>> sequences, const Compute& compute, std::vector<int64_t> rows = {},
               std::optional<Random> dropout_seed = std::nullopt, std::span<const int64_t> sizes = {});

  /// `count` gives `Sequences::unpooled` for a row.
  void leave_unpooled(std::function<int64_t(int64_t row)> count) { unpooled_ = std::move(count); }

  size_t size() const { return parts_.size(); }
  Sequences operator[](size_t index) const;

 private:
  std::vector<std::span<const int32_t>> sequences_;
  Compute compute_;
  std::vector<int64_t> rows_;
  std::optional<Random> dropout_seed_;
  std::vector<std::vector<int64_t>> parts_;
  std::function<int64_t(int64_t row)> unpooled_;
};

}  // namespace cognate::nn
