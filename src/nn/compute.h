#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <cstdint>

namespace cognate::nn {

/// Where and how a model runs. None of it changes a result beyond rounding.
struct Compute {
  at::Device device = at::kCPU;
  at::ScalarType precision = at::kFloat;  // of matrix multiplications; weights and outputs are fp32
  int64_t micro_batch_tokens = 2048;
  int64_t recomputed_layers = 0;  // the first ones
  /// cuDNN computes no padding, but reserves memory as if it did.
  bool counts_padding = false;
  /// These two tell a memory estimate which attention kernel a GPU will run.
  int gpu_capability = 0;
  bool allows_flash_attention = true;
  /// States that are not finite are an InputError. Training has its own way with them.
  bool refuses_overflow = false;

  bool is_mixed() const { return precision != at::kFloat; }
  /// The size of a number that goes into or comes out of a matrix multiplication.
  int64_t matmul_bytes() const { return is_mixed() ? 2 : 4; }
};

}  // namespace cognate::nn
