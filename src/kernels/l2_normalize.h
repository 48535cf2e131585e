#pragma once

#include <ATen/TensorOperators.h>

namespace cognate::kernels {

/// Each row at length 1. A row of zeros stays so.
inline at::Tensor l2_normalize(const at::Tensor& vectors) {
  return vectors / vectors.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12);
}

}  // namespace cognate::kernels
