#pragma once

// What the host passes to each of Cognate's own GPU kernels. All matrices are dense. A `void*` points to elements of
// the type that the kernel is compiled for.

#include "kernels/mask.h"

namespace cognate::kernels::cuda {

constexpr int kWarpSize = 32;

/// out = dropout(relu ? max(x, 0) : x). `out` may be `x`.
struct DropoutArguments {
  static constexpr const char* kName = "DropoutArguments";
  const void* x;
  void* out;
  int64_t rows, width;
  Mask mask;
  bool relu;
};

/// out = y > 0 ? grad * scale : 0.
struct ReluBackwardArguments {
  static constexpr const char* kName = "ReluBackwardArguments";
  const void* grad;
  const void* y;
  void* out;
  int64_t size;
  float scale;
};

/// out = layer_norm(dropout(x) + residual). A warp takes one row.
struct NormArguments {
  static constexpr const char* kName = "NormArguments";
  const void* x;
  const float* residual;
  const float* weight;
  const float* bias;
  float* out;
  void* rounded;   // `out` again; may be null
  float* normal;   // before the weight and the bias; may be null
  float* factors;  // [rows]: 1 / the standard deviation
  int64_t rows, width;
  Mask mask;
  float eps;
};

/// The rows are dealt out to `warps`, each of which sums its own gradients of the weight and the bias.
struct NormBackwardArguments {
  static constexpr const char* kName = "NormBackwardArguments";
  const float* grad;  // one of these two may be null
  const void* grad_rounded;
  const float* weight;
  const float* normal;
  const float* factors;
  void* grad_x;
  float* grad_residual;
  float* sums;  // [warps, 2, width]
  int64_t rows, width, warps;
  Mask mask;
};

/// out[i] = the mean of the rows [starts[i], starts[i + 1]) of x.
struct MeanArguments {
  static constexpr const char* kName = "MeanArguments";
  const float* x;
  const int64_t* starts;
  float* out;
  int64_t sequences, width;
};

}  // namespace cognate::kernels::cuda
