#pragma once

#include <ATen/core/Tensor.h>

#include "kernels/cpu/loops.h"

namespace cognate::kernels {

/// What the products hold besides tensors.
constexpr int64_t kMatmulBufferBytes = 4 << 20;

bool prefers_blas();
/// Of Cognate's own, for large products on this kind of processor.
cpu::Multiplier fastest_multiplier();

/// Whether this processor has AMX, the only units on which bf16 is known to train faster than fp32.
bool has_bf16_tiles();
/// With AVX-512 but not its bf16 instructions, oneDNN sums a bf16 product into an fp32 copy of the whole result.
bool emulates_bf16();

/// start + a b on the CPU, in fp32, with no gradient. `start` is undefined, one row, or a dense matrix that becomes the
/// result. It is `tiled_product` on AMD's processors, for which MKL is not tuned, and BLAS on others.
at::Tensor matmul(const at::Tensor& a, const at::Tensor& b, const at::Tensor& start = {});

/// The result does not depend on the number of threads.
at::Tensor tiled_product(const cpu::Multiplier& multiplier, const at::Tensor& a, const at::Tensor& b,
                         const at::Tensor& start = {});

/// Where a linear layer beside a ReLU meets many zeros, which Cognate's own products skip.
enum class Zeros : uint8_t { kFew, kInInput, kInGradient };

/// x [rows, inputs], weight [outputs, inputs] -> [rows, outputs], on any device and under autocast. The bias may be
/// undefined.
at::Tensor linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias, Zeros zeros = Zeros::kFew);
/// The same with no gradient for the weight, which may have any floating type, or for the bias.
at::Tensor frozen_linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias);

}  // namespace cognate::kernels
