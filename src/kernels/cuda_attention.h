#pragma once

#include "kernels/attention.h"

namespace cognate::kernels {

enum class AttentionKernel { kFlash, kEfficient };

/// Flash attention needs an Ampere or later card and a 16-bit type. The memory-efficient kernel takes the rest.
AttentionKernel best_attention_kernel(int capability, at::ScalarType type, int64_t head_width);

/// `attention`, by one of LibTorch's variable-length CUDA kernels. It never waits for the device.
at::Tensor cuda_attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                          const Dropout& noise, AttentionKernel kernel);

}  // namespace cognate::kernels
