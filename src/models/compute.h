#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <cstdint>

namespace cognate::models {

/// Where and how a model runs. None of it changes a result beyond rounding.
struct Compute {
  at::Device device = at::kCPU;
  at::ScalarType precision = at::kFloat;  // of matrix products; weights and outputs are fp32
  int64_t micro_batch_tokens = 2048;
  int64_t recomputed_layers = 0;  // the first ones

  /// cuDNN computes no padding, but reserves memory as if it did.
  bool counts_padding = false;
  /// For the footprint: a GPU's attention with dropout works on padded copies, where flash attention does not run.
  bool pads_attention = false;
  /// States that are not finite are an InputError. Training has its own way with them.
  bool refuses_overflow = false;

  bool is_mixed() const { return precision != at::kFloat; }
};

/// The bytes that a forward and backward pass holds for each token of a micro-batch.
struct Footprint {
  int64_t layers = 0;
  int64_t kept = 0;      // by a layer, from its forward pass to its backward pass
  int64_t boundary = 0;  // by a recomputed layer instead: its input
  int64_t scratch = 0;   // on top, at the worst moment of a layer's backward pass
  int64_t outside = 0;   // by the embedding and the pooling
  int64_t per_pass = 0;  // in all, whatever the tokens

  int64_t per_token(int64_t recomputed) const {
    if (recomputed >= layers) return outside + layers * boundary + kept + scratch;
    return outside + recomputed * boundary + (layers - recomputed) * kept + scratch;
  }
};

}  // namespace cognate::models
