#pragma once

#include "kernels/dropout.h"

namespace cognate::kernels {

/// layer_norm(dropout(x) + residual) for [rows, width]; one pass on the CPU in fp32.
at::Tensor dropout_add_norm(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise,
                            const at::Tensor& weight, const at::Tensor& bias, double eps);

}  // namespace cognate::kernels
