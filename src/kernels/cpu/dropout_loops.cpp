#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/dropout_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {

void dropout(const float* x, const float* residual, float* out, int64_t begin, int64_t end, int64_t width,
             const Mask& shared_mask, bool relu) {
  const Mask mask = shared_mask;  // a copy that stores cannot alias stays in registers
  for (int64_t row = begin; row < end; ++row) {
    const uint32_t seed = mask.row_seed(row);
    for (int64_t column = 0; column < width; column += kLanes) {
      const int64_t at = row * width + column;
      const int64_t left = width - column;
      Vector value = load(x + at, left);
      if (relu) value = hn::IfThenZeroElse(hn::Lt(value, splat(0)), value);
      value = hn::Mul(value, keep_factors(mask, seed, column));
      store(residual == nullptr ? value : hn::Add(value, load(residual + at, left)), out + at, left);
    }
  }
}

void relu_backward(const float* grad, const float* y, float* out, int64_t size, float scale) {
  for (int64_t at = 0; at < size; at += kLanes) {
    const int64_t left = size - at;
    store(hn::IfThenElseZero(hn::Gt(load(y + at, left), splat(0)), hn::Mul(load(grad + at, left), splat(scale))),
          out + at, left);
  }
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(dropout);
HWY_EXPORT(relu_backward);

void dropout(const float* x, const float* residual, float* out, int64_t begin, int64_t end, int64_t width,
             const Mask& mask, bool relu) {
  HWY_DYNAMIC_DISPATCH(dropout)(x, residual, out, begin, end, width, mask, relu);
}

void relu_backward(const float* grad, const float* y, float* out, int64_t size, float scale) {
  HWY_DYNAMIC_DISPATCH(relu_backward)(grad, y, out, size, scale);
}

}  // namespace cognate::kernels::cpu
#endif
