#pragma once

#include <ATen/ATen.h>
#include <gtest/gtest.h>

#include "kernels/device.h"

namespace cognate::test {

/// A test that is written once, for the CPU and for a GPU.
class OnEachDevice : public testing::TestWithParam<at::DeviceType> {
 protected:
  void SetUp() override {
    at::manual_seed(0);
    if (!on_gpu()) return;
    if (kernels::gpu_count() == 0) GTEST_SKIP() << "no GPU";
    kernels::open_gpu(device());
    at::globalContext().setAllowTF32CuDNN(false);
  }

  static bool on_gpu() { return GetParam() == at::kCUDA; }
  static at::Device device() { return on_gpu() ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU); }
  /// Gradients flow back through it.
  static at::Tensor there(const at::Tensor& x) { return x.defined() ? x.to(device()) : x; }
  static std::vector<at::ScalarType> precisions() {
    return kernels::gpu_precisions(on_gpu() ? kernels::gpu_capability(device()) : kernels::kAmpere);
  }
  static double tolerance(at::ScalarType type) { return type == at::kFloat ? 1e-4 : type == at::kHalf ? 5e-3 : 4e-2; }
};

}  // namespace cognate::test

#define COGNATE_ON_GPU(suite) \
  INSTANTIATE_TEST_SUITE_P(Devices, suite, testing::Values(at::kCUDA), [](const auto&) { return "CUDA"; })

#define COGNATE_ON_EACH_DEVICE(suite)                                            \
  INSTANTIATE_TEST_SUITE_P(Devices, suite, testing::Values(at::kCPU, at::kCUDA), \
                           [](const auto& kind) { return c10::DeviceTypeName(kind.param); })
