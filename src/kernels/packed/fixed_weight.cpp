#include "kernels/packed/fixed_weight.h"

#include <cfloat>

#include "kernels/matmul.h"
#include "kernels/packed/int8_limits.h"

namespace cognate::kernels {
namespace {

at::Tensor round_to_int8(const at::Tensor& rows, bool of_weights) {
  const int64_t width = rows.size(1);
  // [rows, blocks, pairs of a half, halves, 2]
  const at::Tensor blocks =
      at::constant_pad_nd(rows, {0, -width & (int8::kBlock - 1)}).unflatten(1, {-1, int8::kBlock / 4, 2, 2});
  const at::Tensor norms = blocks.square().sum({2, 4}, /*keepdim=*/true).sqrt();
  at::Tensor steps = at::maximum(blocks.abs().amax({2, 4}, /*keepdim=*/true) / int8::kLargest,
                                 norms / (of_weights ? int8::kWeightNorm : int8::kTokenNorm));
  if (of_weights) steps = at::maximum(steps, blocks.sum(4, /*keepdim=*/true).abs() / int8::kLargest);
  steps = of_weights ? steps.amax({1, 2, 3}, /*keepdim=*/true) : steps.amax(3, /*keepdim=*/true);
  return ((blocks / steps.clamp_min(FLT_MIN)).round() * steps).flatten(1).slice(1, 0, width);
}

}  // namespace

at::Tensor round_tokens_to_int8(const at::Tensor& x) { return round_to_int8(x, /*of_weights=*/false); }

at::Tensor round_weights_to_int8(const at::Tensor& weight) { return round_to_int8(weight, /*of_weights=*/true); }

FixedWeight::FixedWeight(const at::Tensor& weight, bool int8)
    : weight_(weight.is_cpu() ? weight.contiguous() : round_weights_to_int8(weight.detach())), int8_(int8) {
  TORCH_CHECK(int8 || weight.is_cpu(), "a GPU multiplies by fp32 weights as they are");
}

at::Tensor FixedWeight::operator()(const at::Tensor& x, const at::Tensor& bias) const {
  if (!x.is_cpu()) return kernels::linear(round_tokens_to_int8(x), weight_, bias);
  // One query is answered sooner without a packed copy. The result is the same to the bit.
  constexpr int64_t kUsesWithoutCopy = 2;
  if (!int8_ && uses_++ < kUsesWithoutCopy) return tiled_product(fastest_multiplier(), x, weight_.t(), bias);
  std::call_once(packing_,
                 [&] { packed_.emplace(weight_.t(), int8_ ? cpu::int8_multiplier() : fastest_multiplier()); });
  return packed_.value().multiply(x, bias);
}

}  // namespace cognate::kernels
