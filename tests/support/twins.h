#pragma once

#include <ATen/ATen.h>
#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

namespace cognate::test {

inline at::Tensor input(at::IntArrayRef shape, double scale = 1) { return (at::randn(shape) * scale).requires_grad_(); }

inline void expect_close(const at::Tensor& fast, const at::Tensor& plain, double tolerance = 5e-5) {
  ASSERT_EQ(fast.sizes(), plain.sizes());
  EXPECT_LE((fast.cpu() - plain.cpu()).abs().max().item<double>(), tolerance * (1 + plain.abs().max().item<double>()));
}

/// In values, and in the gradients of `inputs`.
inline void expect_twins(const at::Tensor& fast, const at::Tensor& plain, const std::vector<at::Tensor>& inputs,
                         double tolerance = 5e-5) {
  expect_close(fast, plain, tolerance);
  const at::Tensor upstream = at::randn_like(plain);
  const auto fast_gradients = torch::autograd::grad({fast}, inputs, {upstream.to(fast.options())});
  const auto plain_gradients = torch::autograd::grad({plain}, inputs, {upstream});
  for (size_t i = 0; i < inputs.size(); ++i) expect_close(fast_gradients[i], plain_gradients[i], tolerance);
}

}  // namespace cognate::test
