#pragma once

#include <ATen/core/Tensor.h>

namespace cognate::kernels {

/// GELU with the error function. It may overwrite an `x` that needs no gradient.
at::Tensor gelu(const at::Tensor& x);

}  // namespace cognate::kernels
