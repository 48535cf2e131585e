#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/mask.h"

namespace cognate::kernels {

/// Dropout whose mask is a function of each row's key, the site and the column. No mask is stored, and a token meets
/// the same one however the batch is split. Only attention on a GPU differs: LibTorch's kernels draw their own masks,
/// from `seed` and the site. Those repeat for the same micro-batch, but differ for another split.
struct Dropout {
  at::Tensor row_keys;  // [rows] int32, on the device of the rows; undefined turns dropout off
  double rate = 0;
  uint32_t site = 0;
  uint64_t seed = 0;

  bool active() const { return row_keys.defined() && rate > 0; }
  /// An independent mask for the same rows.
  Dropout at(uint32_t place) const { return {row_keys, rate, Mask::hash(site + 1) + place, seed}; }
  /// The same masks for some of the rows.
  Dropout of_rows(const at::Tensor& rows) const {
    return {row_keys.defined() ? row_keys.index_select(0, rows) : row_keys, rate, site, seed};
  }
  Mask mask() const;
  /// Makes the next draws on `device` those of this site.
  void seed_generator(at::Device device) const;
  /// The plain twin of the mask: [rows, columns], 1 / (1 - rate) where kept and 0 elsewhere.
  at::Tensor factors(int64_t columns) const;
};

// All take [rows, width] of any floating type; a sum has the wider of the two.
at::Tensor dropout(const at::Tensor& x, const Dropout& noise);
at::Tensor dropout_add(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise);
/// Overwrites `x`.
at::Tensor relu_dropout(const at::Tensor& x, const Dropout& noise);

}  // namespace cognate::kernels
