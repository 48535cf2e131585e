#include <numbers>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/lstm_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

/// Values that fade along a long sequence would become denormal numbers, which are many times slower to multiply.
HWY_INLINE Vector flush(Vector x) { return hn::IfThenZeroElse(hn::Lt(hn::Abs(x), splat(1e-24F)), x); }

HWY_INLINE Vector sigmoid(Vector x) {
  const Vector limit = splat(20);
  const Vector bounded = hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySign(limit, x), x);  // keeps NaN
  return hn::Div(splat(1), hn::Add(splat(1), power_of_two(hn::Mul(bounded, splat(-std::numbers::log2e_v<float>)))));
}

HWY_INLINE Vector tanh(Vector x) { return hn::MulSub(splat(2), sigmoid(hn::Add(x, x)), splat(1)); }

// The derivatives, from the functions' values.
HWY_INLINE Vector sigmoid_slope(Vector y) { return hn::NegMulAdd(y, y, y); }
HWY_INLINE Vector tanh_slope(Vector y) { return hn::NegMulAdd(y, y, splat(1)); }

}  // namespace

void lstm_cell(float* gates, const float* carried, const float* previous_cell, float* cell, float* hidden,
               int64_t width) {
  for (int64_t at = 0; at < width; at += kLanes) {
    const int64_t left = width - at;
    const auto gate = [&](int64_t i) HWY_ATTR {
      return hn::Add(load(gates + i * width + at, left), load(carried + i * width + at, left));
    };
    const Vector input = sigmoid(gate(0));
    const Vector forget = sigmoid(gate(1));
    const Vector candidate = tanh(gate(2));
    const Vector output = sigmoid(gate(3));
    const Vector previous = previous_cell == nullptr ? splat(0) : load(previous_cell + at, left);
    const Vector state = flush(hn::MulAdd(forget, previous, hn::Mul(input, candidate)));
    store(input, gates + at, left);
    store(forget, gates + width + at, left);
    store(candidate, gates + 2 * width + at, left);
    store(output, gates + 3 * width + at, left);
    store(state, cell + at, left);
    store(hn::Mul(output, tanh(state)), hidden + at, left);
  }
}

void lstm_cell_backward(const float* gates, const float* previous_cell, const float* cell, const float* grad_hidden,
                        const float* carried, float* grad_cell, float* grad_gates, int64_t width) {
  for (int64_t at = 0; at < width; at += kLanes) {
    const int64_t left = width - at;
    const Vector input = load(gates + at, left);
    const Vector forget = load(gates + width + at, left);
    const Vector candidate = load(gates + 2 * width + at, left);
    const Vector output = load(gates + 3 * width + at, left);
    const Vector previous = previous_cell == nullptr ? splat(0) : load(previous_cell + at, left);
    const Vector squashed = tanh(load(cell + at, left));
    const Vector grad = flush(hn::Add(load(grad_hidden + at, left), load(carried + at, left)));
    const Vector grad_state =
        flush(hn::MulAdd(hn::Mul(grad, output), tanh_slope(squashed), load(grad_cell + at, left)));
    store(flush(hn::Mul(hn::Mul(grad_state, candidate), sigmoid_slope(input))), grad_gates + at, left);
    store(flush(hn::Mul(hn::Mul(grad_state, previous), sigmoid_slope(forget))), grad_gates + width + at, left);
    store(flush(hn::Mul(hn::Mul(grad_state, input), tanh_slope(candidate))), grad_gates + 2 * width + at, left);
    store(flush(hn::Mul(hn::Mul(grad, squashed), sigmoid_slope(output))), grad_gates + 3 * width + at, left);
    store(hn::Mul(grad_state, forget), grad_cell + at, left);
  }
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(lstm_cell);
HWY_EXPORT(lstm_cell_backward);

void lstm_cell(float* gates, const float* carried, const float* previous_cell, float* cell, float* hidden,
               int64_t width) {
  HWY_DYNAMIC_DISPATCH(lstm_cell)(gates, carried, previous_cell, cell, hidden, width);
}

void lstm_cell_backward(const float* gates, const float* previous_cell, const float* cell, const float* grad_hidden,
                        const float* carried, float* grad_cell, float* grad_gates, int64_t width) {
  HWY_DYNAMIC_DISPATCH(lstm_cell_backward)(gates, previous_cell, cell, grad_hidden, carried, grad_cell, grad_gates,
                                           width);
}

}  // namespace cognate::kernels::cpu
#endif
