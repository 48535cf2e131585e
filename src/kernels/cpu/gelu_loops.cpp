#include <numbers>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/gelu_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Beyond 6 the normal distribution's tail is too small to matter.
HWY_INLINE Vector distance(Vector x) { return hn::Min(hn::Abs(x), splat(6)); }

/// The mass of that tail beyond `t`, from a minimax fit to its logarithm.
HWY_INLINE Vector tail(Vector t) {
  return power_of_two(polynomial(t, 2.38762392e-05F, -0.000689436923F, 0.00782372497F, -0.0530278833F, -0.45904143F,
                                 -1.15112186F, -1.0F));
}

}  // namespace

void gelu(const float* x, float* out, int64_t size) {
  for_each_vector(size, [&](int64_t at, auto left) HWY_ATTR {
    const Vector value = load(x + at, left);
    const Vector t = distance(value);
    store(hn::NegMulAdd(t, tail(t), hn::IfThenZeroElse(hn::Lt(value, splat(0)), value)), out + at, left);
  });
}

void gelu_backward(const float* grad, const float* x, float* out, int64_t size) {
  for_each_vector(size, [&](int64_t at, auto left) HWY_ATTR {
    const Vector value = load(x + at, left);
    const Vector t = distance(value);
    const Vector bell = power_of_two(hn::Mul(hn::Mul(t, t), splat(-std::numbers::log2e_v<float> / 2)));
    const Vector below_zero =
        hn::NegMulAdd(hn::Mul(t, splat(std::numbers::inv_sqrtpi / std::numbers::sqrt2)), bell, tail(t));
    const Vector slope = hn::IfThenElse(hn::Lt(value, splat(0)), below_zero, hn::Sub(splat(1), below_zero));
    store(hn::Mul(slope, load(grad + at, left)), out + at, left);
  });
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(gelu);
HWY_EXPORT(gelu_backward);

void gelu(const float* x, float* out, int64_t size) { HWY_DYNAMIC_DISPATCH(gelu)(x, out, size); }

void gelu_backward(const float* grad, const float* x, float* out, int64_t size) {
  HWY_DYNAMIC_DISPATCH(gelu_backward)(grad, x, out, size);
}

}  // namespace cognate::kernels::cpu
#endif
