#pragma once

#include "kernels/attention.h"

namespace cognate::kernels::cuda {

enum class AttentionKernel { kFlash, kEfficient };

/// Flash attention needs an Ampere or later card, a 16-bit type, and LibTorch's own switch for it on. The
/// memory-efficient kernel takes the rest.
AttentionKernel choose_attention_kernel(int capability, at::ScalarType type, int64_t head_width);

/// `kernels::attention`, by one of LibTorch's CUDA kernels. It never waits for the device.
at::Tensor attention(const at::Tensor& q, const at::Tensor& k, const at::Tensor& v, const AttentionLayout& layout,
                     const Dropout& noise, AttentionKernel kernel);

}  // namespace cognate::kernels::cuda
