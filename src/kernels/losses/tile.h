#pragma once

#include <ATen/core/Tensor.h>

namespace cognate::kernels {

/// How many logits a loss holds at once: what fits a CPU's cache, or enough to fill a GPU.
constexpr int64_t tile_elements(bool gpu) { return gpu ? 1 << 23 : 1 << 18; }

/// A bound on what a loss holds for one tile: its logits, their masks, and those of the tile before.
constexpr int64_t tile_bytes(bool gpu) { return 12 * tile_elements(gpu); }

}  // namespace cognate::kernels
