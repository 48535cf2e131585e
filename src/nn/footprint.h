#pragma once

// Memory estimates, in bytes for each token of a micro-batch. The CPU's are tested against the allocator's counts. A
// GPU's follow from what LibTorch's operations keep for the backward pass.

#include <cstdint>

namespace cognate::nn {

constexpr int64_t kFloatBytes = 4;

/// What one block holds.
struct BlockBytes {
  int64_t kept = 0;     // from its forward pass to its backward pass
  int64_t scratch = 0;  // on top, at the worst moment of its backward pass
};

/// What a forward and backward pass through a stack of layers holds.
struct Footprint {
  int64_t layers = 1;
  int64_t kept = 0;      // by a layer, from its forward pass to its backward pass
  int64_t boundary = 0;  // by a recomputed layer instead: its input
  int64_t scratch = 0;   // on top, at the worst moment of a layer's backward pass
  int64_t outside = 0;   // once for the whole stack, such as by the embedding and the pooling
  int64_t per_pass = 0;  // in all, whatever the tokens

  int64_t per_token(int64_t recomputed) const {
    if (recomputed >= layers) return outside + layers * boundary + kept + scratch;
    return outside + recomputed * boundary + (layers - recomputed) * kept + scratch;
  }
};

}  // namespace cognate::nn
