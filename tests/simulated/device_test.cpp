// The simulated device catches what it is meant to. kernels/cuda_paths_test.cpp has what it shares with a real card.

#include <gmock/gmock.h>

#include "simulated/card.h"
#include "support/twins.h"

namespace cognate::simulated {
namespace {

const at::Device kGpu(at::kCUDA, 0);

template <typename Call>
void expect_refusal(const char* words, const Call& call) {
  EXPECT_THAT(call, testing::ThrowsMessage<c10::Error>(testing::HasSubstr(words)));
}

at::Tensor heads(at::IntArrayRef shape, at::ScalarType type = at::kHalf) { return at::randn(shape).to(kGpu, type); }

at::Tensor efficient(const at::Tensor& x, const std::optional<at::Tensor>& bias = {},
                     std::optional<int64_t> window = {}) {
  return std::get<0>(at::_efficient_attention_forward(x, x, x, bias, {}, {}, {}, {}, 0, 0, false, {}, {}, window));
}

at::Tensor flash(const at::Tensor& x, int64_t longest) {
  const at::Tensor offsets = at::tensor({0, static_cast<int>(x.size(0))}).to(kGpu);
  return std::get<0>(at::_flash_attention_forward(x, x, x, offsets, offsets, longest, longest, 0, false, false));
}

TEST(SimulatedDevice, RefusesMixedDevicesAndTypes) {
  const at::Tensor x = at::ones({2, 2}, kGpu);
  expect_refusal("same GPU", [&] { return x + at::ones({2, 2}); });
  expect_refusal("same GPU", [&] { return x.index_select(0, at::tensor({0})); });
  expect_refusal("differ", [&] { return x.to(at::kHalf).mm(x); });
  EXPECT_EQ((x * at::scalar_tensor(3)).sum().item<float>(), 12);
  EXPECT_NE(reinterpret_cast<uintptr_t>(x.const_data_ptr()) & kDeviceBit, 0);
}

TEST(SimulatedDevice, CountsOperationsAndWaits) {
  take_statistics();
  const at::Tensor x = kernels::upload(at::arange(6.0), kGpu).view({2, 3}).t().exp();
  EXPECT_THAT(take_statistics(),
              testing::IsSupersetOf({testing::Pair("device_operations", 2), testing::Pair("synchronisations", 0)}));
  EXPECT_EQ(x.index({x.gt(at::ones({2}).to(kGpu))}).cpu().numel(), 5);
  EXPECT_EQ(x[0][0].item<float>(), 1);
  EXPECT_EQ(take_statistics().at("synchronisations"), 4);

  const at::Tensor late = x.to(at::kCPU, at::kFloat, /*non_blocking=*/true);
  EXPECT_NE(late[0][0].item<float>(), 1);
  kernels::wait_for_device(kGpu);
  EXPECT_EQ(late[0][0].item<float>(), 1);
}

TEST(SimulatedDevice, RunsOutOfMemory) {
  release_cache();
  limit_memory(reserved_bytes() + 6000);
  at::Tensor held = at::empty({1000}, kGpu);
  EXPECT_THROW(held.clone(), c10::OutOfMemoryError);
  held.reset();
  EXPECT_NO_THROW(at::empty({1000}, kGpu));
  limit_memory(INT64_MAX);
}

TEST(SimulatedDevice, AttentionHasTheRealLimits) {
  const int capability = settings().capability;
  const at::Tensor x = heads({2, 12, 2, 8});
  expect_refusal("should match", [&] { return efficient(x, heads({2, 2, 12, 12}, at::kFloat)); });
  expect_refusal("wrong shape", [&] { return efficient(x, heads({2, 1, 1, 12})); });
  expect_refusal("causal", [&] { return efficient(x, {}, 3); });
  expect_refusal("contiguous", [&] { return efficient(x.transpose(1, 3)); });
  if (capability >= kernels::kVolta) {
    expect_refusal("aligned", [&] { return efficient(x, heads({2, 2, 12, 12})); });
    expect_refusal("aligned", [&] { return efficient(heads({2, 12, 2, 6})); });
  }
  if (capability < kernels::kAmpere) {
    expect_refusal("no kernel", [&] { return efficient(x.to(at::kBFloat16)); });
    expect_refusal("Ampere", [&] { return flash(x[0], 12); });
    return;
  }
  expect_refusal("fp16", [&] { return flash(x[0].to(at::kFloat), 12); });
  expect_refusal("longer", [&] { return flash(x[0], 11); });
  for (const int64_t width : {12, 264}) expect_refusal("head width", [&] { return flash(heads({4, 1, width}), 4); });
}

}  // namespace
}  // namespace cognate::simulated
