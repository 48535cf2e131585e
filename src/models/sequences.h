#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "base/random.h"
#include "data/packing.h"

namespace cognate::models {

/// A packed batch as an encoder takes it.
struct Sequences {
  /// Without dropout.
  explicit Sequences(const data::PackedBatch& batch);
  /// With dropout. A sequence's masks come from `noise` and its row in the list that was packed.
  Sequences(const data::PackedBatch& batch, const Random& noise);

  std::vector<int64_t> lengths() const;

  std::vector<int64_t> offsets;
  at::Tensor ids;         // [tokens] int32
  at::Tensor positions;   // [tokens] int32, from 0 in each sequence
  at::Tensor rows;        // [sequences] int64
  at::Tensor noise_keys;  // [tokens] int32, or undefined
};

}  // namespace cognate::models
