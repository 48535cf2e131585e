#include <numbers>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/activation_loops.cpp"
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

HWY_INLINE Vector gelu_of(Vector x) {
  const Vector t = distance(x);
  return hn::NegMulAdd(t, tail(t), hn::IfThenZeroElse(hn::Lt(x, splat(0)), x));
}

HWY_INLINE Vector gelu_slope(Vector x) {
  const Vector t = distance(x);
  const Vector bell = power_of_two(hn::Mul(hn::Mul(t, t), splat(-std::numbers::log2e_v<float> / 2)));
  const Vector below_zero =
      hn::NegMulAdd(hn::Mul(t, splat(std::numbers::inv_sqrtpi / std::numbers::sqrt2)), bell, tail(t));
  return hn::IfThenElse(hn::Lt(x, splat(0)), below_zero, hn::Sub(splat(1), below_zero));
}

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector exponent = hn::Min(hn::Mul(x, splat(-std::numbers::log2e_v<float>)), splat(60));
  return hn::Div(splat(1), hn::Add(splat(1), power_of_two(exponent)));
}

HWY_INLINE Vector silu_of(Vector x) { return hn::Mul(x, sigmoid(x)); }

HWY_INLINE Vector silu_slope(Vector x) {
  const Vector share = sigmoid(x);
  return hn::Mul(share, hn::MulAdd(x, hn::Sub(splat(1), share), splat(1)));
}

}  // namespace

void gelu(const float* x, float* out, int64_t size) {
  for_each_vector(size, [&](int64_t at, auto left) HWY_ATTR { store(gelu_of(load(x + at, left)), out + at, left); });
}

void gelu_backward(const float* grad, const float* x, float* out, int64_t size) {
  for_each_vector(size, [&](int64_t at, auto left) HWY_ATTR {
    store(hn::Mul(gelu_slope(load(x + at, left)), load(grad + at, left)), out + at, left);
  });
}

void gate(const Gate& input, Matrix out, int64_t begin, int64_t end) {
  const Gate own = input;  // which no store can change
  for (int64_t row = begin; row < end; ++row) {
    for_each_vector(own.width, [&](int64_t at, auto left) HWY_ATTR {
      const Vector x = load(own.gates.from(row, at).data, left);
      store(hn::Mul(own.is_silu ? silu_of(x) : gelu_of(x), load(own.values.from(row, at).data, left)),
            out.from(row, at).data, left);
    });
  }
}

void gate_backward(const Gate& input, Matrix grad, Matrix grad_gates, Matrix grad_values, int64_t begin, int64_t end) {
  const Gate own = input;
  for (int64_t row = begin; row < end; ++row) {
    for_each_vector(own.width, [&](int64_t at, auto left) HWY_ATTR {
      const Vector x = load(own.gates.from(row, at).data, left);
      const Vector upstream = load(grad.from(row, at).data, left);
      const Vector grad_opened = hn::Mul(upstream, load(own.values.from(row, at).data, left));
      store(hn::Mul(grad_opened, own.is_silu ? silu_slope(x) : gelu_slope(x)), grad_gates.from(row, at).data, left);
      store(hn::Mul(upstream, own.is_silu ? silu_of(x) : gelu_of(x)), grad_values.from(row, at).data, left);
    });
  }
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(gelu);
HWY_EXPORT(gelu_backward);
HWY_EXPORT(gate);
HWY_EXPORT(gate_backward);

void gate(const Gate& input, Matrix out, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(gate)(input, out, begin, end);
}

void gate_backward(const Gate& input, Matrix grad, Matrix grad_gates, Matrix grad_values, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(gate_backward)(input, grad, grad_gates, grad_values, begin, end);
}

void gelu(const float* x, float* out, int64_t size) { HWY_DYNAMIC_DISPATCH(gelu)(x, out, size); }

void gelu_backward(const float* grad, const float* x, float* out, int64_t size) {
  HWY_DYNAMIC_DISPATCH(gelu_backward)(grad, x, out, size);
}

}  // namespace cognate::kernels::cpu
#endif
