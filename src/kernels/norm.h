#pragma once

#include "kernels/dropout.h"

namespace cognate::kernels {

/// The states between two blocks, [rows, width].
struct Hidden {
  explicit Hidden(const at::Tensor& only) : fp32(only), for_matmul(only) {}
  Hidden(at::Tensor in_fp32, at::Tensor rounded) : fp32(std::move(in_fp32)), for_matmul(std::move(rounded)) {}

  at::Tensor fp32;  // for the next residual
  /// The same. Where a kernel could round it to autocast's type on the way, it has, which spares the product a cast.
  at::Tensor for_matmul;
};

/// layer_norm(dropout(x) + residual) for [rows, width]; one pass on a GPU, and on the CPU in fp32.
Hidden dropout_add_norm(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise, const at::Tensor& weight,
                        const at::Tensor& bias, double eps);

/// A norm with no bias of each row of x [rows, width], in fp32: layer_norm if it `centres`, and else rms_norm.
at::Tensor normalize(const at::Tensor& x, const at::Tensor& weight, bool centres, double eps);

}  // namespace cognate::kernels
