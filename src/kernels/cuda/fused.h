#pragma once

// Cognate's own GPU kernels as differentiable functions. The headers one folder up say what each gives.

#include "kernels/norm.h"

namespace cognate::kernels::cuda {

at::Tensor dropout(const at::Tensor& x, const Dropout& noise);
/// Overwrites `x`, if that is dense.
at::Tensor relu_dropout(const at::Tensor& x, const Dropout& noise);
Hidden dropout_add_norm(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise, const at::Tensor& weight,
                        const at::Tensor& bias, double eps);
/// x [rows, width] in fp32, and `starts` [sequences + 1] in int64.
at::Tensor mean_rows(const at::Tensor& x, const at::Tensor& starts);

}  // namespace cognate::kernels::cuda
