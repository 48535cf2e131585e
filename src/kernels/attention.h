#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <vector>

#include "kernels/dropout.h"

namespace cognate::kernels {

namespace cuda {
struct UploadedLayout;
std::shared_ptr<UploadedLayout> nothing_uploaded();
}  // namespace cuda

/// Queries [query_offsets[i], query_offsets[i + 1]) attend to the keys of sequence i, which must have some.
struct AttentionLayout {
  std::vector<int64_t> query_offsets;
  std::vector<int64_t> key_offsets;
  int64_t heads;
  /// The last query sees every key, and each one before it sees one key fewer.
  bool causal = false;
  /// If it is above 0, a query sees only the keys this near to it. The two offsets must be equal, and it is not causal.
  int64_t window = 0;
  /// What a GPU needs of the above. The first call makes it, and copies of the layout share it, so that all layers of a
  /// pass do. A layout must therefore not change once it has been used.
  std::shared_ptr<cuda::UploadedLayout> uploaded = cuda::nothing_uploaded();
};

/// Scaled dot-product attention over packed sequences, with dropout on the weights, keyed by query.
/// q [queries, width], k and v [keys, width] -> [queries, width], all of one type. If k and v are narrower, they have
/// fewer heads, each for a run of the queries'. On a GPU it takes flash attention where that runs, unless LibTorch's
/// own switch for it is off.
at::Tensor attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                     const Dropout& noise);

/// The same, from stock operations on whole score matrices.
at::Tensor plain_attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                           const Dropout& noise);

}  // namespace cognate::kernels
