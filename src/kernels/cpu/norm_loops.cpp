#include <cmath>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/norm_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {

void add_norm(const Norm& norm, const float* x, const float* residual, const float* bias, float eps, float* out,
              int64_t begin, int64_t end) {
  const int64_t width = norm.width;
  const Mask mask = norm.mask;
  const float* weight = norm.weight;
  const Vector share = splat(1 / static_cast<float>(width));
  for (int64_t row = begin; row < end; ++row) {
    const uint32_t seed = mask.row_seed(row);
    const int64_t first = row * width;
    float* line = norm.normal + first;
    Vector sum = splat(0);
    for_each_vector(width, [&](int64_t at, auto left) HWY_ATTR {
      const Vector value = hn::MulAdd(load(x + first + at, left), keep_factors(mask, seed, at),
                                      residual == nullptr ? splat(0) : load(residual + first + at, left));
      sum = hn::Add(sum, value);
      store(value, line + at, left);
    });
    const Vector mean = norm.centres ? hn::Mul(hn::SumOfLanes(kFloats, sum), share) : splat(0);
    Vector squares = splat(0);
    for_each_vector(width, [&](int64_t at, auto left) HWY_ATTR {
      Vector centred = hn::Sub(load(line + at, left), mean);
      if (left < kLanes) centred = hn::IfThenElseZero(hn::FirstN(kFloats, left), centred);
      squares = hn::MulAdd(centred, centred, squares);
    });
    norm.factors[row] = 1 / std::sqrt(hn::ReduceSum(kFloats, squares) / static_cast<float>(width) + eps);
    const Vector factor = splat(norm.factors[row]);
    for_each_vector(width, [&](int64_t at, auto left) HWY_ATTR {
      const Vector normal = hn::Mul(hn::Sub(load(line + at, left), mean), factor);
      store(normal, line + at, left);
      store(hn::MulAdd(normal, load(weight + at, left), bias == nullptr ? splat(0) : load(bias + at, left)),
            out + first + at, left);
    });
  }
}

void add_norm_backward(const Norm& norm, const float* grad, float* grad_x, float* grad_residual, float* sums,
                       int64_t begin, int64_t end) {
  const int64_t width = norm.width;
  const Mask mask = norm.mask;
  const float* weight = norm.weight;
  const Vector share = splat(1 / static_cast<float>(width));
  for (int64_t row = begin; row < end; ++row) {
    const int64_t first = row * width;
    const float* line = norm.normal + first;
    Vector mean = splat(0);
    Vector along = splat(0);
    for_each_vector(width, [&](int64_t at, auto left) HWY_ATTR {
      const Vector upstream = load(grad + first + at, left);
      const Vector normal = load(line + at, left);
      store(hn::MulAdd(upstream, normal, load(sums + at, left)), sums + at, left);
      store(hn::Add(upstream, load(sums + width + at, left)), sums + width + at, left);
      const Vector scaled = hn::Mul(upstream, load(weight + at, left));
      mean = hn::Add(mean, scaled);
      along = hn::MulAdd(scaled, normal, along);
    });
    mean = norm.centres ? hn::Mul(hn::SumOfLanes(kFloats, mean), share) : splat(0);
    along = hn::Mul(hn::SumOfLanes(kFloats, along), share);
    const Vector factor = splat(norm.factors[row]);
    const uint32_t seed = mask.row_seed(row);
    for_each_vector(width, [&](int64_t at, auto left) HWY_ATTR {
      const Vector centred = hn::MulSub(load(grad + first + at, left), load(weight + at, left), mean);
      const Vector value = hn::Mul(hn::NegMulAdd(load(line + at, left), along, centred), factor);
      store(value, grad_residual + first + at, left);
      store(hn::Mul(value, keep_factors(mask, seed, at)), grad_x + first + at, left);
    });
  }
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(add_norm);
HWY_EXPORT(add_norm_backward);

void add_norm(const Norm& norm, const float* x, const float* residual, const float* bias, float eps, float* out,
              int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(add_norm)(norm, x, residual, bias, eps, out, begin, end);
}

void add_norm_backward(const Norm& norm, const float* grad, float* grad_x, float* grad_residual, float* sums,
                       int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(add_norm_backward)(norm, grad, grad_x, grad_residual, sums, begin, end);
}

}  // namespace cognate::kernels::cpu
#endif
